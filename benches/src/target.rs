//! A server to measure: Matchline as shipped, or the floor.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub const TICKS: u32 = 12_000;
/// A tank's lines.
pub const GREETING: &[u8] = b"tank red red red red red red\n";
pub const STATUS: &[u8] = b"1/1 0/1 - 6169/1080\n";
pub const ORDER: &[u8] = b"0 1/2 -1/3 1 0\n";

/// Killed when dropped.
pub struct Target {
    process: Child,
    listening: Vec<String>,
    pub data: TempDir,
}

/// One of the binaries that were built with this one.
pub fn program(name: &str) -> Result<PathBuf> {
    let path = std::env::current_exe()?.with_file_name(name);
    anyhow::ensure!(path.exists(), "{name} is not built; run cargo build --release --workspace");
    Ok(path)
}

impl Target {
    pub fn server() -> Result<Self> {
        let (data, mut command) = (TempDir::new()?, Command::new(program("matchline")?));
        let config = data.path().join("config.toml");
        std::fs::write(&config, "games.tankode.idle = 0")?;
        command.args(["serve", "--port", "0", "--config"]).arg(config).arg("--data").arg(data.path());
        command.stderr(std::fs::File::create(data.path().join("log"))?);
        Self::start(command, data)
    }

    pub fn floor() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("floor");
        Self::start(command, TempDir::new()?)
    }

    fn start(mut command: Command, data: TempDir) -> Result<Self> {
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().context("no stdout")?).lines().map_while(Result::ok);
        Ok(Self { listening: lines.take_while(|line| line != "ready").collect(), process, data })
    }

    pub fn address(&self, listener: &str) -> Result<String> {
        let prefix = format!("listening {listener} ");
        Ok(self.listening.iter().find_map(|line| line.strip_prefix(&prefix)).context("it is not listening")?.into())
    }

    pub fn peak_megabytes(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kilobytes = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
        Ok(kilobytes.context("no peak")?.parse::<u64>()? * 1024 / 1_000_000)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}
