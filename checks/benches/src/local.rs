//! Measurements with bots in processes of their own.

use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::target::{GREETING, ORDER, STATUS, TICKS, Target, program};

const GAMES: u32 = 400;

/// A bot that answers at once.
pub fn tank() -> Result<()> {
    let mut output = stdout().lock();
    output.write_all(GREETING)?;
    for _ in stdin()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
    {
        output.write_all(ORDER)?;
    }
    Ok(())
}

fn tank_command() -> Result<String> {
    Ok(format!("{} tank", std::env::current_exe()?.display()))
}

/// Ticks a second in the one whole battle that a command prints as JSON.
fn battle_rate(command: &mut Command) -> Result<f64> {
    let battle: serde_json::Value = serde_json::from_slice(&command.output()?.stdout)?;
    ensure!(battle["reason"] == "tick-limit", "{battle}");
    Ok(f64::from(TICKS) * 1000.0 / battle["duration_ms"].as_f64().context("no duration")?)
}

/// What connects a bot's stdin and stdout to the server.
pub enum RelayProgram {
    Adapter,
    Socat,
}

/// Ticks a second of two tanks from the public queue.
pub fn relayed(server: &Target, relay: RelayProgram) -> Result<f64> {
    let tank = tank_command()?;
    let line = match relay {
        RelayProgram::Adapter => {
            let adapter = program("matchline-adapter")?;
            let address = server.address("lobby")?;
            format!("{} tankode --server {address} -- {tank}", adapter.display())
        }
        RelayProgram::Socat => {
            let address = server.address("tankode")?;
            format!("socat TCP:{address},nodelay 'EXEC:{tank}'")
        }
    };
    let mut latest = Command::new(program("matchline")?);
    latest
        .args(["matches", "--json", "--limit", "1", "--data"])
        .arg(server.data.path());
    let earlier = latest.output()?.stdout;
    let relays = Command::new("sh")
        .args(["-c", &format!("{line} & {line}; wait")])
        .output()?;
    ensure!(
        latest.output()?.stdout != earlier,
        "no battle was fought: {}",
        String::from_utf8_lossy(&relays.stderr)
    );
    battle_rate(&mut latest)
}

pub fn through_play(seats: usize) -> Result<f64> {
    battle_rate(
        Command::new(program("matchline")?)
            .args(["play", "tankode", "--json", "--set", "idle=0"])
            .args(vec![tank_command()?; seats]),
    )
}

struct PipedTank {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    process: Child,
}

/// The same bots, prompted and read with blocking calls and no referee.
pub fn bare_pipes(seats: usize) -> Result<f64> {
    let mut tanks = Vec::new();
    let mut line = String::new();
    for _ in 0..seats {
        let mut tank = Command::new(std::env::current_exe()?)
            .arg("tank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let input = tank.stdin.take().context("no pipes")?;
        let output = tank.stdout.take().context("no pipes")?;
        tanks.push(PipedTank {
            input,
            output: BufReader::new(output),
            process: tank,
        });
    }
    let start = Instant::now();
    for _ in 0..TICKS {
        line.clear();
        for tank in &mut tanks {
            tank.output.read_line(&mut line)?;
        }
        for tank in &mut tanks {
            tank.input.write_all(STATUS)?;
        }
    }
    let rate = f64::from(TICKS) / start.elapsed().as_secs_f64();
    for tank in &mut tanks {
        tank.process.kill()?;
        tank.process.wait()?;
    }
    Ok(rate)
}

/// Games a second between two copies of the C example, one game at a time.
pub fn series() -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let bot = folder.path().join("bot");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/pentago.c");
    let mut compiler = Command::new("cc");
    compiler.args(["-O2", source, "-o"]).arg(&bot);
    ensure!(compiler.status()?.success());
    let mut play = Command::new(program("matchline")?);
    play.args(["play", "pentago", "--games", &GAMES.to_string(), "A"])
        .arg(&bot)
        .arg("B")
        .arg(&bot);
    let start = Instant::now();
    ensure!(play.output()?.status.success());
    Ok(f64::from(GAMES) / start.elapsed().as_secs_f64())
}
