//! Sets up and runs the games of `play` or `pool`.

mod options;
mod printing;

use std::collections::HashSet;
use std::io::{Write, stderr};
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::ensure;
use indicatif::ProgressBar;
use matchline_bot_process::StopSignals;
use matchline_protocol::Name;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::exit::Interrupted;
use crate::games::{LineupEntry, Rules};
use crate::local::{GameSeed, GameSetup, LocalBot, SaveOptions, Schedule, Series, Watched};
use crate::rating::Sprt;
use crate::secret::fresh_seed;
use crate::uptime::Uptime;
pub use options::SharedOptions;
use printing::{play_and_print, progress_bar};

/// What `play` or `pool` was asked to run.
pub struct SeriesPlan {
    pub rules: Rules,
    pub contenders: Vec<LineupEntry>,
    /// `u64::MAX` if only `sprt` ends the series.
    pub games: u64,
    pub sprt: Option<Sprt>,
    /// `None` unless it is a pool.
    pub schedule: Option<Schedule>,
}

pub fn run(plan: SeriesPlan, options: &SharedOptions) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;
    let stop = CancellationToken::new();
    let mut signals = runtime.block_on(async { StopSignals::new()?.with_hangup() })?;
    let stopper = stop.clone();
    runtime.spawn(async move {
        signals.next().await;
        stopper.cancel();
    });
    let bar = progress_bar(plan.games)?;
    let sprt = plan.sprt;
    let preparing = prepare_series(plan, options, bar.clone());
    let series = runtime
        .block_on(stop.run_until_cancelled(preparing))
        .ok_or(Interrupted)??;
    play_and_print(&series, sprt, options, &stop, &bar)?;
    ensure!(!stop.is_cancelled(), Interrupted);
    Ok(())
}

async fn prepare_series(
    plan: SeriesPlan,
    options: &SharedOptions,
    bar: ProgressBar,
) -> anyhow::Result<Series> {
    let SeriesPlan {
        rules,
        contenders,
        games,
        schedule,
        ..
    } = plan;
    // The seed is kept short enough to type, since no local bot is trying to guess it.
    let seed = GameSeed {
        seed: rules.seed.unwrap_or_else(|| fresh_seed() % 1_000_000_000),
        rotation: 0,
    };
    let warned = Mutex::new(HashSet::new());
    let warn = Arc::new(move |name: &Name, kind, text: &str| {
        if warned.lock().insert((name.clone(), kind)) {
            let _ = bar.suspend(|| writeln!(stderr(), "{name}: {text}"));
        }
    });
    let warn_of_name = |name: &Name, text: &str| warn(name, "name", text);
    let bot_count = match &schedule {
        Some(schedule) => schedule.bots,
        None => rules.seats,
    };
    let keeps_all = games == 1 || schedule.is_some();
    let watched = if games == 1 || options.log.is_some() || options.save.is_some() {
        Watched::AllGames
    } else if options.html.is_some() {
        Watched::FirstGame
    } else {
        Watched::NoGame
    };
    let bots = LocalBot::enrol(
        rules.game,
        contenders,
        bot_count,
        options.run_timeout,
        &warn_of_name,
    )
    .await?;
    Ok(Series {
        bots,
        schedule,
        setup: GameSetup {
            uptime: Uptime::start()?,
            rules,
            warn,
            linger: options.linger,
            watched,
            save: options
                .save
                .clone()
                .map(|folder| SaveOptions { folder, keeps_all }),
        },
        first: options.seed.unwrap_or(seed),
        games,
        jobs: affordable_jobs(options.jobs, games),
    })
}

/// With more games at once than cores, bots would lose on time while they wait for one.
fn affordable_jobs(jobs: NonZeroUsize, games: u64) -> usize {
    let cores = std::thread::available_parallelism().unwrap_or(jobs).get();
    if jobs.get() > cores && games > cores as u64 {
        let _ = writeln!(
            stderr(),
            "--jobs is lowered to {cores}, the number of cores, so that no bot waits for one"
        );
    }
    jobs.get().min(cores)
}
