//! A server to measure: Matchline as shipped, or the floor.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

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
    anyhow::ensure!(
        path.exists(),
        "{name} is not built; run cargo build --release --workspace"
    );
    Ok(path)
}

fn serve(data: &Path) -> Result<Command> {
    let mut command = Command::new(program("matchline")?);
    command
        .args(["serve", "--port", "0", "--config"])
        .arg(data.join("config.toml"))
        .arg("--data")
        .arg(data);
    command.stderr(std::fs::File::create(data.join("log"))?);
    Ok(command)
}

/// Starts a server. Also returns the lines that it prints before it is ready.
fn spawn(mut command: Command) -> Result<(Child, Vec<String>)> {
    let mut process = command.stdout(Stdio::piped()).spawn()?;
    let lines = BufReader::new(process.stdout.take().context("no stdout")?)
        .lines()
        .map_while(Result::ok);
    Ok((process, lines.take_while(|line| line != "ready").collect()))
}

impl Target {
    pub fn server() -> Result<Self> {
        Self::server_with("games.tankode.idle = 0")
    }

    pub fn server_with(settings: &str) -> Result<Self> {
        let data = TempDir::new()?;
        std::fs::write(data.path().join("config.toml"), settings)?;
        Self::start(serve(data.path())?, data)
    }

    /// `wrapper` is a program and its arguments, which the server's command line is appended to.
    pub fn server_under(wrapper: &[&str]) -> Result<Self> {
        let data = TempDir::new()?;
        std::fs::write(data.path().join("config.toml"), "")?;
        let server = serve(data.path())?;
        let mut command = Command::new(wrapper[0]);
        command.args(&wrapper[1..]);
        command.arg(server.get_program()).args(server.get_args());
        command.stderr(std::fs::File::create(data.path().join("log"))?);
        Self::start(command, data).with_context(|| format!("cannot run {}", wrapper[0]))
    }

    /// Starts the server again, on the same data.
    pub fn restart(&mut self) -> Result<&Self> {
        self.process.kill()?;
        self.process.wait()?;
        (self.process, self.listening) = spawn(serve(self.data.path())?)?;
        Ok(self)
    }

    /// Stops the server in good order.
    pub fn stop(&mut self) -> Result<()> {
        let signal = format!("kill -TERM {}", self.process.id());
        Command::new("sh").args(["-c", &signal]).status()?;
        anyhow::ensure!(self.process.wait()?.success(), "the server failed to stop");
        Ok(())
    }

    pub fn floor() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("floor");
        Self::start(command, TempDir::new()?)
    }

    fn start(command: Command, data: TempDir) -> Result<Self> {
        let (process, listening) = spawn(command)?;
        Ok(Self {
            process,
            listening,
            data,
        })
    }

    pub fn address(&self, listener: &str) -> Result<String> {
        let prefix = format!("listening {listener} ");
        let mut lines = self.listening.iter();
        let address = lines.find_map(|line| line.strip_prefix(&prefix));
        Ok(address.context("it is not listening")?.into())
    }

    /// Runs a `matchline` command on this server's data, and returns its output. `words` is split
    /// at every space.
    pub fn run_command(&self, words: &str) -> Result<String> {
        let output = Command::new(program("matchline")?)
            .args(words.split(' '))
            .env("MATCHLINE_DATA", self.data.path())
            .output()?;
        anyhow::ensure!(
            output.status.success(),
            "{words}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The processor time of its living threads, to the nanosecond.
    pub fn time_of_threads(&self) -> Result<Duration> {
        let mut time = Duration::ZERO;
        for thread in std::fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
            let counts = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            time += Duration::from_nanos(counts.split(' ').next().context("no time")?.parse()?);
        }
        Ok(time)
    }

    pub fn peak_megabytes(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kilobytes = status
            .split("VmHWM:")
            .nth(1)
            .and_then(|rest| rest.split_whitespace().next());
        Ok(kilobytes.context("no peak")?.parse::<u64>()? * 1024 / 1_000_000)
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
