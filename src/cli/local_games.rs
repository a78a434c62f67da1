//! Plays the games of `play` or `pool`, and prints them.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Write, stderr};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};
use matchline_bot_process::StopSignals;
use matchline_protocol::{Name, parse_positive_duration};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::exit::Interrupted;
use super::output::stdout;
use crate::games::{Contender, Rules};
use crate::local::{GameSeed, GameSetup, Participant, Saving, Schedule, Series, Summary};
use crate::rating::Sprt;
use crate::secret::fresh_seed;
use crate::uptime::Uptime;

// The options of `play` and `pool`. A doc comment here would become their help.
#[derive(clap::Args)]
pub struct SharedOptions {
    /// A setting, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Decides all that is random; a seed that a series printed gives that game again
    #[arg(long, value_name = "N")]
    pub seed: Option<GameSeed>,
    /// Fill up to this many seats with house bots
    #[arg(long, value_name = "N")]
    pub seats: Option<usize>,
    /// How many games to play at once, up to one for each core
    #[arg(long, short, value_name = "J", default_value = "1")]
    jobs: NonZeroUsize,
    /// Print one JSON object for each game, and all else to stderr
    #[arg(long)]
    json: bool,
    /// Write the log of each game to a file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write the game, or the first of a series, as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Keep both directions and stderr: of the game, or of a series' lost and faulted games
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// After a game, put the result in the file that MATCHLINE_MATCH names, end each bot's input,
    /// and give it this long to exit
    #[arg(long, value_name = "TIME", value_parser = parse_positive_duration)]
    linger: Option<Duration>,
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_positive_duration)]
    run_timeout: Duration,
}

pub struct Plan {
    pub rules: Rules,
    pub contenders: Vec<Contender>,
    pub games: u64,
    pub sprt: Option<Sprt>,
    /// `None` unless it is a pool.
    pub schedule: Option<Schedule>,
}

pub fn run(plan: Plan, options: &SharedOptions) -> anyhow::Result<()> {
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
    let arranging = arrange(plan, options, bar.clone());
    let series = runtime
        .block_on(stop.run_until_cancelled(arranging))
        .ok_or(Interrupted)??;
    play(&series, sprt, options, &stop, &bar)?;
    if stop.is_cancelled() {
        bail!(Interrupted)
    } else {
        Ok(())
    }
}

async fn arrange(plan: Plan, options: &SharedOptions, bar: ProgressBar) -> anyhow::Result<Series> {
    let Plan {
        rules,
        contenders,
        games,
        schedule,
        ..
    } = plan;
    // Short enough to type, since no bot here is trying to guess it.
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
    let bots = schedule
        .as_ref()
        .map_or(rules.seats, |schedule| schedule.bots);
    let keeps_all = games == 1 || schedule.is_some();
    let participants = Participant::enrol(
        rules.game,
        contenders,
        bots,
        options.run_timeout,
        &warn_of_name,
    )
    .await?;
    Ok(Series {
        participants,
        schedule,
        setup: GameSetup {
            uptime: Uptime::start()?,
            rules,
            warn,
            linger: options.linger,
            narrated: games == 1 || options.log.is_some(),
            save: options.save.clone().map(|save| Saving {
                folder: save,
                keeps_all,
            }),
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

fn play(
    series: &Series,
    sprt: Option<Sprt>,
    options: &SharedOptions,
    stop: &CancellationToken,
    bar: &ProgressBar,
) -> anyhow::Result<()> {
    let rules = &series.setup.rules;
    let is_single = series.games == 1;
    let cannot_log = |path: &PathBuf| format!("cannot write the log to {}", path.display());
    let mut log = match &options.log {
        Some(path) => Some((File::create(path).with_context(|| cannot_log(path))?, path)),
        None => None,
    };
    let names = series
        .participants
        .iter()
        .map(|participant| participant.name.clone());
    let mut summary = match series.schedule {
        Some(_) => Summary::of_pool(names.collect(), &rules.game.tooling),
        None => Summary::new(names, sprt, &rules.game.tooling),
    };
    let began = Instant::now();
    if is_single {
        writeln!(stderr(), "seed {}", series.first)?;
    }
    let played = series.play(stop, |game| {
        if let Some((file, path)) = &mut log {
            file.write_all(game.story.as_bytes())
                .with_context(|| cannot_log(path))?;
        } else if is_single && !options.json {
            stdout().write_all(game.story.as_bytes())?;
        }
        let record = game.record(rules, bar.position() + 1);
        if let Some(path) = options.html.as_ref().filter(|_| record.id == 1) {
            super::replay::write_page(path, &record, &game.journal)?;
        }
        if options.json {
            let mut object = serde_json::json!(record.summary());
            object["seed"] = game.seed.to_string().into();
            if series.schedule.is_some() {
                object["table"] = game.table().into();
            }
            bar.suspend(|| writeln!(stdout(), "{object}"))?;
        }
        summary.add(&game);
        bar.set_message(summary.progress());
        bar.inc(1);
        Ok(if summary.is_test_over() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    });
    let games = bar.position();
    let seconds = began.elapsed().as_secs_f64();
    bar.finish_and_clear();
    if !is_single && (played.is_ok() || games > 0) {
        let mut output: Box<dyn Write> = if options.json {
            Box::new(stderr())
        } else {
            Box::new(stdout())
        };
        let name = rules.game.name;
        let first = series.first;
        let rate = games as f64 / seconds;
        write!(
            output,
            "{games} games of {name} from seed {first}, in {seconds:.1} s ({rate:.1} a second)\n\n{summary}"
        )?;
        if options.json
            && let Some(standings) = summary.standings()
        {
            writeln!(stdout(), "{standings}")?;
        }
    }
    played
}

fn progress_bar(games: u64) -> anyhow::Result<ProgressBar> {
    Ok(match games {
        1 => ProgressBar::hidden(),
        u64::MAX => ProgressBar::no_length().with_style(ProgressStyle::with_template(
            "{spinner} {pos} games  {msg}",
        )?),
        _ => ProgressBar::new(games).with_style(ProgressStyle::with_template(
            "{bar:30} {pos}/{len}, {eta} left  {msg}",
        )?),
    })
}
