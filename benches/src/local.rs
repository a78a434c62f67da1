//! Measurements with bots in processes of their own.

use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::target::{GREETING, ORDER, STATUS, TICKS, Target, program};

const GAMES: u32 = 400;

/// A bot that answers at once.
pub fn tank() -> Result<()> {
    let mut output = stdout().lock();
    output.write_all(GREETING)?;
    for _ in stdin().lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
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

/// Two tanks on the public queue, through adapters or through socat.
pub fn relayed(server: &Target, by_adapter: bool) -> Result<f64> {
    let line = match by_adapter {
        true => format!(
            "{} tankode --server {} -- {}",
            program("matchline-adapter")?.display(),
            server.address("lobby")?,
            tank_command()?
        ),
        false => format!("socat TCP:{},nodelay 'EXEC:{}'", server.address("tankode")?, tank_command()?),
    };
    let mut latest = Command::new(program("matchline")?);
    latest.args(["matches", "--json", "--limit", "1", "--data"]).arg(server.data.path());
    let earlier = latest.output()?.stdout;
    let relays = Command::new("sh").args(["-c", &format!("{line} & {line}; wait")]).output()?;
    ensure!(latest.output()?.stdout != earlier, "no battle was fought: {}", String::from_utf8_lossy(&relays.stderr));
    battle_rate(&mut latest)
}

pub fn played(seats: usize) -> Result<f64> {
    battle_rate(
        Command::new(program("matchline")?)
            .args(["play", "tankode", "--json", "--set", "idle=0"])
            .args(vec![tank_command()?; seats]),
    )
}

/// The same bots, prompted and read with blocking calls and no referee.
pub fn piped(seats: usize) -> Result<f64> {
    let (mut tanks, mut line) = (Vec::new(), String::new());
    for _ in 0..seats {
        let mut tank =
            Command::new(std::env::current_exe()?).arg("tank").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = tank.stdin.take().zip(tank.stdout.take()).context("no pipes")?;
        tanks.push((input, BufReader::new(output), tank));
    }
    let start = Instant::now();
    for _ in 0..TICKS {
        line.clear();
        tanks.iter_mut().try_for_each(|tank| tank.1.read_line(&mut line).map(drop))?;
        tanks.iter_mut().try_for_each(|tank| tank.0.write_all(STATUS))?;
    }
    let rate = f64::from(TICKS) / start.elapsed().as_secs_f64();
    tanks.iter_mut().try_for_each(|tank| tank.2.kill().and(tank.2.wait().map(drop)))?;
    Ok(rate)
}

/// Games a second between two copies of the C example, one game at a time.
pub fn series() -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let (bot, source) = (folder.path().join("bot"), concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/pentago.c"));
    ensure!(Command::new("cc").args(["-O2", source, "-o"]).arg(&bot).status()?.success());
    let (mut play, start) = (Command::new(program("matchline")?), Instant::now());
    ensure!(
        play.args(["play", "pentago", "--games", &GAMES.to_string(), "A"])
            .arg(&bot)
            .arg("B")
            .arg(&bot)
            .output()?
            .status
            .success()
    );
    Ok(f64::from(GAMES) / start.elapsed().as_secs_f64())
}
