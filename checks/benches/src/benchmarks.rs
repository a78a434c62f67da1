//! What each named benchmark compares, and how it is printed.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use matchline::probes;
use tempfile::TempDir;

use crate::comparison::{RUNS, compare, median};
use crate::load::{self, Measured, PentagoLoad};
use crate::local::{self, RelayProgram};
use crate::rated::{self, Players};
use crate::target::Target;
use crate::{folder, history, hosting, instructions, replays, spectators, uploads};

const RUN_TIME: Duration = Duration::from_secs(2);
const WITH_PATHS: &str = "chess=FASTCHESS, halite=FOLDER and folder=CHECKOUT";
pub const NAMES: &[&str] = &[
    "instructions",
    "pentago",
    "rated",
    "tankode",
    "latency",
    "crowd",
    "referee",
    "adapter",
    "tls",
    "spectators",
    "replays",
    "growth",
    "local",
    "folder",
    "sandbox",
    "slots",
    "uploads",
    "start",
    "large-pages",
];

pub async fn measure(name: &str) -> Result<()> {
    let server = Target::server()?;
    let floor = Target::floor()?;
    match name {
        "instructions" => instructions::measure().await,
        "pentago" => pentago(&server, &floor).await,
        "rated" => rated(&server).await,
        "tankode" => tankode(&server, &floor).await,
        "latency" => latency(&server, &floor).await,
        "crowd" => crowd(&server).await,
        "referee" => referee(),
        "adapter" => adapter(&server).await,
        "tls" => tls(&server).await,
        "spectators" => spectators(&server).await,
        "replays" => replays::measure(server).await,
        "growth" => growth().await,
        "local" => local().await,
        "folder" => folder::connect_four(None).await,
        "sandbox" => sandbox().await,
        "slots" => slots(),
        "uploads" => uploads::measure(),
        "start" => history::measure_start().await,
        "large-pages" => history::measure_large_pages().await,
        _ => anyhow::bail!("the benchmarks are {}, {WITH_PATHS}", NAMES.join(", ")),
    }
}

/// For the benchmarks that need a program from elsewhere.
pub async fn measure_beside(name: &str, path: &Path) -> Result<()> {
    let path = (path.canonicalize()).with_context(|| format!("cannot find {}", path.display()))?;
    match name {
        "chess" => folder::chess(&path).await,
        "halite" => folder::halite(&path).await,
        "folder" => folder::connect_four(Some(&path)).await,
        _ => anyhow::bail!("the benchmarks that take a path are {WITH_PATHS}"),
    }
}

async fn reply_rate(target: &Target, load: PentagoLoad) -> Result<f64> {
    Ok(load.run(target, RUN_TIME).await?.replies_a_second)
}

async fn pentago(server: &Target, floor: &Target) -> Result<()> {
    for matches in [100, 1000] {
        let load = PentagoLoad::of(matches);
        compare(
            &format!("Pentago replies/s at {matches} matches: server, floor"),
            async || reply_rate(server, load).await,
            async || reply_rate(floor, load).await,
        )
        .await?;
    }
    Ok(())
}

async fn rated(server: &Target) -> Result<()> {
    for matches in [100, 1000] {
        let rate =
            async |players| rated::replies_a_second(server, players, matches, RUN_TIME).await;
        compare(
            &format!("Pentago replies/s at {matches} matches: rated, guests in rooms"),
            async || rate(Players::Rated).await,
            async || rate(Players::GuestsInRooms).await,
        )
        .await?;
    }
    Ok(())
}

async fn tankode(server: &Target, floor: &Target) -> Result<()> {
    compare(
        "six tanks, ticks/s: server, floor",
        async || load::battle(server).await,
        async || load::battle(floor).await,
    )
    .await
}

/// The load is half of the most that the server can take.
async fn latency(server: &Target, floor: &Target) -> Result<()> {
    let half = reply_rate(server, PentagoLoad::of(1000)).await? / 2.0;
    let load = PentagoLoad {
        thinking: Duration::from_secs_f64(1000.0 / half),
        ..PentagoLoad::of(1000)
    };
    let p99 = async |target: &Target| Ok(load.run(target, RUN_TIME).await?.p99.as_secs_f64() * 1e6);
    compare(
        &format!("p99 latency in us, offered {half:.0} replies/s: server, floor"),
        async || p99(server).await,
        async || p99(floor).await,
    )
    .await
}

async fn crowd(server: &Target) -> Result<()> {
    // Clients think for up to 800 ms, so one that is kept waiting for 200 more loses on time.
    let load = PentagoLoad {
        thinking: Duration::from_millis(400),
        settings: "time=0 startup=0 delay=1000",
        ..PentagoLoad::of(7500)
    };
    let Measured {
        faults,
        replies_a_second,
        longest,
        ..
    } = load.run(server, 10 * RUN_TIME).await?;
    let megabytes = server.peak_megabytes()?;
    println!(
        "15,000 connections: {megabytes} MB at the peak, {faults} faults, \
         {replies_a_second:.0} replies/s, longest wait {longest:.0?}"
    );
    Ok(())
}

fn referee() -> Result<()> {
    for seats in [2, 6] {
        let rates = (0..RUNS).map(|_| Ok(1.0 / probes::tankode_tick(seats)?));
        let rate = median(rates.collect::<Result<_>>()?);
        println!("referee alone, {seats} tanks: {rate:.0} ticks/s");
    }
    Ok(())
}

async fn adapter(server: &Target) -> Result<()> {
    compare(
        "ticks/s: adapter, socat",
        async || local::relayed(server, RelayProgram::Adapter),
        async || local::relayed(server, RelayProgram::Socat),
    )
    .await
}

async fn tls(server: &Target) -> Result<()> {
    let plain = PentagoLoad::of(100);
    let tls = PentagoLoad { tls: true, ..plain };
    compare(
        "Pentago replies/s: TLS, plain",
        async || reply_rate(server, tls).await,
        async || reply_rate(server, plain).await,
    )
    .await
}

async fn spectators(server: &Target) -> Result<()> {
    let load = PentagoLoad::of(100);
    compare(
        "Pentago replies/s: 400 visitors, none",
        async || spectators::during(server, 200, reply_rate(server, load)).await,
        async || reply_rate(server, load).await,
    )
    .await
}

async fn growth() -> Result<()> {
    let queue = |players| Ok(probes::queue_pairing(players)? * 1e6);
    compare(
        "us a pairing: queue of 10,000, of 1,000",
        async || queue(10_000),
        async || queue(1000),
    )
    .await?;

    let swiss = |entrants| Ok(probes::swiss_round(entrants)? * 1e3);
    compare(
        "ms for the slowest Swiss round: 1,000 entrants, 100",
        async || swiss(1000),
        async || swiss(100),
    )
    .await?;

    compare(
        "ms for the slowest Swiss round: 16,384 entrants, 4,096",
        async || swiss(16_384),
        async || swiss(4096),
    )
    .await?;

    let knockout = |entrants| Ok(probes::knockout_directing(entrants)? * 1e3);
    compare(
        "ms to direct a knockout of 10 games a tie: 2,000 entrants, 500",
        async || knockout(2000),
        async || knockout(500),
    )
    .await?;

    let large = tempfile::tempdir()?;
    let small = tempfile::tempdir()?;
    let page =
        async |folder: &TempDir, stored| Ok(probes::match_page(folder.path(), stored).await? * 1e6);
    compare(
        "us a page: 1,000,000 matches stored, 100,000",
        async || page(&large, 1_000_000).await,
        async || page(&small, 100_000).await,
    )
    .await
}

async fn local() -> Result<()> {
    let rates = (0..RUNS).map(|_| local::series());
    let rate = median(rates.collect::<Result<_>>()?);
    println!("play pentago: {rate:.0} games/s");
    for seats in [2, 6] {
        compare(
            &format!("{seats} tanks, ticks/s: play, bare pipes"),
            async || local::through_play(seats),
            async || local::bare_pipes(seats),
        )
        .await?;
    }
    Ok(())
}

async fn sandbox() -> Result<()> {
    compare(
        "ms to run a bot that exits: hosted, bwrap alone",
        async || Ok(probes::sandbox_run(hosting::SANDBOX_RUNS).await? * 1e3),
        async || Ok(hosting::bare_bubblewrap()? * 1e3),
    )
    .await
}

fn slots() -> Result<()> {
    let share = hosting::busy_share()?;
    println!("64 slots on 8 workers: in matches {share:.2} of the time");
    Ok(())
}
