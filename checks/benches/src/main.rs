//! Runs the benchmarks that `docs/performance.md` quotes. Arguments pick some of them by name.

mod client;
mod comparison;
mod dice;
mod floor;
mod folder;
mod hosting;
mod load;
mod local;
mod rated;
mod replays;
mod spectators;
mod target;

use std::time::Duration;

use anyhow::Result;
use comparison::{RUNS, compare, median};
use load::{Load, Measured};
use matchline::probes;
use rated::Players;
use target::Target;

const RUN: Duration = Duration::from_secs(2);
const NAMES: &[&str] = &[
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
    "contest",
];

fn main() -> Result<()> {
    probes::act_as_sandbox_if_started_so();
    anyhow::ensure!(
        !cfg!(debug_assertions),
        "build with: cargo build --release --workspace"
    );
    matchline_bot_process::raise_open_file_limit()?;
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if wanted == ["tank"] {
        return local::tank();
    }
    tokio::runtime::Runtime::new()?.block_on(async {
        if wanted == ["floor"] {
            return floor::serve().await;
        }
        let mut names: Vec<&str> = wanted.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(NAMES);
        }
        for name in names {
            measure(name).await?;
        }
        Ok(())
    })
}

async fn measure(name: &str) -> Result<()> {
    let server = Target::server()?;
    let floor = Target::floor()?;
    let rate =
        async |target: &Target, load: Load| Ok(load.pentago(target, RUN).await?.replies_a_second);
    match name {
        "pentago" => {
            for load in [Load::of(100), Load::of(1000)] {
                let title = format!(
                    "Pentago replies/s at {} matches: server, floor",
                    load.matches
                );
                compare(
                    &title,
                    async || rate(&server, load).await,
                    async || rate(&floor, load).await,
                )
                .await?;
            }
        }
        "rated" => {
            for matches in [100, 1000] {
                let rate =
                    async |players| rated::replies_a_second(&server, players, matches, RUN).await;
                let title =
                    format!("Pentago replies/s at {matches} matches: rated, guests in rooms");
                compare(
                    &title,
                    async || rate(Players::Rated).await,
                    async || rate(Players::GuestsInRooms).await,
                )
                .await?;
            }
        }
        "folder" => {
            compare(
                "Connect Four games/s: play, bare loop",
                async || folder::played(),
                async || folder::bare(),
            )
            .await?
        }
        "sandbox" => {
            let hosted = async || Ok(probes::sandbox_run(hosting::SANDBOX_RUNS).await? * 1e3);
            compare(
                "ms to run a bot that exits: hosted, bwrap alone",
                hosted,
                async || Ok(hosting::bare_bubblewrap()? * 1e3),
            )
            .await?;
        }
        "slots" => println!(
            "64 slots on 8 workers: in matches {:.2} of the time",
            hosting::busy_share()?
        ),
        "contest" => hosting::print_contest_costs()?,
        "tankode" => {
            compare(
                "six tanks, ticks/s: server, floor",
                async || load::battle(&server).await,
                async || load::battle(&floor).await,
            )
            .await?
        }
        "latency" => {
            let half = rate(&server, Load::of(1000)).await? / 2.0;
            let load = Load {
                thinking: Duration::from_secs_f64(1000.0 / half),
                ..Load::of(1000)
            };
            let tail = async |target: &Target| {
                Ok(load.pentago(target, RUN).await?.p99.as_secs_f64() * 1e6)
            };
            compare(
                &format!("p99 latency in us, offered {half:.0} replies/s: server, floor"),
                async || tail(&server).await,
                async || tail(&floor).await,
            )
            .await?;
        }
        "crowd" => {
            // Clients think for up to 800 ms, so one that is kept waiting for 200 more loses on
            // time.
            let load = Load {
                thinking: Duration::from_millis(400),
                settings: "time=0 startup=0 delay=1000",
                ..Load::of(7500)
            };
            let Measured {
                faults,
                replies_a_second,
                longest,
                ..
            } = load.pentago(&server, 10 * RUN).await?;
            let megabytes = server.peak_megabytes()?;
            println!(
                "15,000 connections: {megabytes} MB at the peak, {faults} faults, \
                 {replies_a_second:.0} replies/s, longest wait {longest:.0?}"
            );
        }
        "referee" => {
            for seats in [2, 6] {
                let ticks = (0..RUNS)
                    .map(|_| Ok(1.0 / probes::tankode_tick(seats)?))
                    .collect::<Result<_>>()?;
                println!("referee alone, {seats} tanks: {:.0} ticks/s", median(ticks));
            }
        }
        "adapter" => {
            compare(
                "ticks/s: adapter, socat",
                async || local::relayed(&server, true),
                async || local::relayed(&server, false),
            )
            .await?
        }
        "tls" => {
            let plain = Load::of(100);
            let tls = Load {
                tls: true,
                ..Load::of(100)
            };
            compare(
                "Pentago replies/s: TLS, plain",
                async || rate(&server, tls).await,
                async || rate(&server, plain).await,
            )
            .await?;
        }
        "spectators" => {
            let watched =
                async || spectators::during(&server, 200, rate(&server, Load::of(100))).await;
            compare(
                "Pentago replies/s: 200 spectators, none",
                watched,
                async || rate(&server, Load::of(100)).await,
            )
            .await?;
        }
        "replays" => replays::measure(server).await?,
        "growth" => {
            let queue = |players| Ok(probes::queue_pairing(players)? * 1e6);
            let swiss = |entrants| Ok(probes::swiss_round(entrants)? * 1e3);
            compare(
                "us a pairing: queue of 10,000, of 1,000",
                async || queue(10_000),
                async || queue(1000),
            )
            .await?;
            compare(
                "ms for the slowest Swiss round: 1,000 entrants, 100",
                async || swiss(1000),
                async || swiss(100),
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
            let page = async |folder: &tempfile::TempDir, stored| {
                Ok(probes::match_page(folder.path(), stored).await? * 1e6)
            };
            compare(
                "us a page: 1,000,000 matches stored, 100,000",
                async || page(&large, 1_000_000).await,
                async || page(&small, 100_000).await,
            )
            .await?;
        }
        "local" => {
            println!(
                "play pentago: {:.0} games/s",
                median((0..RUNS).map(|_| local::series()).collect::<Result<_>>()?)
            );
            for seats in [2, 6] {
                compare(
                    &format!("{seats} tanks, ticks/s: play, bare pipes"),
                    async || local::played(seats),
                    async || local::piped(seats),
                )
                .await?;
            }
        }
        _ => anyhow::bail!("the benchmarks are {}", NAMES.join(", ")),
    }
    Ok(())
}
