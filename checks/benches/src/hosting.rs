//! What hosting costs: a sandbox, and how busy a tournament keeps its workers.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::target::Target;

pub const SANDBOX_RUNS: u32 = 50;
const WORKERS: usize = 8;
const SLOTS_EACH: usize = 8;
const BOTS: usize = 12;
const ONLY_WORKERS: &str = "[hosting]\nslots = 0\nladder = false";
/// Takes the first empty cell after half a second.
const SLOW_BOT: &str = r#"
read -r width; read -r height; read -r seat
while read -r turn && read -r time_left; do
    cells=
    for y in 0 1 2 3 4 5; do read -r row; cells=$cells$row; done
    sleep 0.5
    taken=${cells%%-*}
    echo "$((${#taken} % 6)) $((${#taken} / 6)) 3 1"
done
"#;

/// Seconds for a shell that exits at once, in the same namespaces as a bot has, with nothing hidden
/// and no limit.
pub fn bare_bubblewrap() -> Result<f64> {
    let mut bubblewrap = Command::new("bwrap");
    bubblewrap
        .args("--unshare-all --unshare-user --ro-bind / / --proc /proc --dev /dev sh -c".split(' '))
        .arg("exit 0");
    let start = Instant::now();
    for _ in 0..SANDBOX_RUNS {
        ensure!(bubblewrap.status()?.success(), "bwrap failed");
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(SANDBOX_RUNS))
}

/// Killed when dropped.
struct Worker(Child);

impl Worker {
    fn start(server: &Target, slots: usize) -> Result<Self> {
        let token = server.run_command("worker-token")?;
        let mut worker = Command::new(crate::target::program("matchline")?);
        worker
            .args(["worker", "--slots", &slots.to_string()])
            .args(["--server", &server.address("lobby")?])
            .env("MATCHLINE_WORKER_TOKEN", token.trim())
            .stderr(Stdio::null());
        Ok(Self(worker.spawn()?))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The share of the slots' time that is spent in matches, from a round robin's first match until
/// its last has begun.
pub fn busy_share() -> Result<f64> {
    let server = Target::server_with(ONLY_WORKERS)?;
    let _workers = (0..WORKERS)
        .map(|_| Worker::start(&server, SLOTS_EACH))
        .collect::<Result<Vec<_>>>()?;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("bot.sh"), SLOW_BOT)?;
    let hand_in = |bot| {
        server.run_command(&format!(
            "submission add pentago bot{bot} {} -- sh bot.sh",
            folder.path().display()
        ))
    };
    std::thread::scope(|scope| {
        let uploads: Vec<_> = (0..BOTS)
            .map(|bot| scope.spawn(move || hand_in(bot)))
            .collect();
        uploads
            .into_iter()
            .try_for_each(|upload| upload.join().expect("no upload panics").map(drop))
    })?;
    play_cup(&server, 4)?;

    let mut spans = Vec::new();
    for line in server
        .run_command("matches --json --tournament cup")?
        .lines()
    {
        let played: Value = serde_json::from_str(line)?;
        let started = played["started"].as_str().context("no start")?;
        let began = started.parse::<jiff::Timestamp>()?.as_millisecond();
        spans.push(began..began + played["duration_ms"].as_i64().context("no duration")?);
    }
    let starts = || spans.iter().map(|span| span.start);
    let first = starts().min().context("no match")?;
    let last = starts().max().context("no match")?;
    // Each match takes two slots.
    let busy_ms: i64 = spans
        .iter()
        .map(|span| 2 * (span.end.min(last) - span.start))
        .sum();
    Ok(busy_ms as f64 / (last - first) as f64 / (WORKERS * SLOTS_EACH) as f64)
}

/// A round robin of all the hosted bots, with this many games for each pair.
fn play_cup(server: &Target, games: usize) -> Result<()> {
    server.run_command(&format!(
        "tournament create cup --game pentago --format round-robin --hosted --games {games}"
    ))?;
    server.run_command("tournament start cup")?;
    let start = Instant::now();
    while !server.run_command("tournament list")?.contains("finished") {
        ensure!(
            start.elapsed() < Duration::from_secs(600),
            "the tournament does not finish"
        );
        std::thread::sleep(Duration::from_secs(1));
    }
    Ok(())
}
