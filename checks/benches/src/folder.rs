//! Games a second of Connect Four, with its referee and both bots in processes of their own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::target::program;

const FOLDER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../examples/games/connect-four"
);
const GAMES: u32 = 20;

pub fn through_play() -> Result<f64> {
    let bot = "python3 house.py --random";
    let mut play = Command::new(program("matchline")?);
    play.current_dir(FOLDER)
        .args(["play", "./", "--jobs", "1", "--games", &GAMES.to_string()])
        .args(["a", bot, "b", bot]);
    let start = Instant::now();
    let output = play.output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(f64::from(GAMES) / start.elapsed().as_secs_f64())
}

/// The same three processes, with blocking calls, no clock and no record.
pub fn bare_loop() -> Result<f64> {
    let start = Instant::now();
    for _ in 0..GAMES {
        let mut referee = Python::start(&["referee.py"])?;
        let mut bots = [
            Python::start(&["house.py", "--random"])?,
            Python::start(&["house.py", "--random"])?,
        ];
        let mut request = json!({"players": ["a", "b"], "settings": {"width": 7, "height": 6}});
        loop {
            referee.send(&request.to_string())?;
            let step: Value = serde_json::from_str(&referee.read()?)?;
            let Some(asked) = step["ask"].as_object().and_then(|ask| ask.keys().next()) else {
                break;
            };
            for (seat, lines) in step["send"].as_object().context("nothing is sent")? {
                bots[seat.parse::<usize>()?].send(lines[0].as_str().context("no line")?)?;
            }
            let reply = bots[asked.parse::<usize>()?].read()?;
            request = json!({"replies": {asked: {"lines": [reply.trim()]}}});
        }
    }
    Ok(f64::from(GAMES) / start.elapsed().as_secs_f64())
}

/// Killed when dropped.
struct Python {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    process: Child,
}

impl Python {
    fn start(arguments: &[&str]) -> Result<Self> {
        let mut command = Command::new("python3");
        let mut process = command
            .args(arguments)
            .current_dir(FOLDER)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let input = process.stdin.take().context("no pipes")?;
        let output = process.stdout.take().context("no pipes")?;
        Ok(Self {
            input,
            output: BufReader::new(output),
            process,
        })
    }

    fn send(&mut self, line: &str) -> Result<()> {
        Ok(self.input.write_all(format!("{line}\n").as_bytes())?)
    }

    fn read(&mut self) -> Result<String> {
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok(line)
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
