//! `matchline play`

use std::collections::HashSet;
use std::fs::File;
use std::io::{Write, stderr, stdout};
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use clap::{ArgMatches, Args as _, Command, FromArgMatches};
use indicatif::{ProgressBar, ProgressStyle};
use matchline_adapter::StopSignals;
use matchline_protocol::Name;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::Interrupted;
use crate::games::{self, GAMES, Lineup, Rules, Settings};
use crate::local::{Entrant, Fixture, GameSeed, Series, Summary};
use crate::rating::Sprt;
use crate::secret::fresh_seed;

/// The options that every game has.
#[derive(clap::Args)]
struct Options {
    /// A setting, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Decides all that is random; a seed that a series printed gives that game again
    #[arg(long, value_name = "N")]
    seed: Option<GameSeed>,
    /// Fill up to this many seats with house bots
    #[arg(long, value_name = "N")]
    seats: Option<usize>,
    /// Play a series, with the seats rotating [default: 1]
    #[arg(long, value_name = "N")]
    games: Option<NonZeroU64>,
    /// How many games to play at once
    #[arg(long, short, value_name = "J", default_value = "1")]
    jobs: NonZeroUsize,
    /// Play until it is known whether the first bot's lead is nearer ELO0 or ELO1
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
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
    /// How long one run of a directory bot may take
    #[arg(long, value_name = "TIME", default_value = "5s")]
    run_timeout: humantime::Duration,
}

impl Options {
    fn games(&self) -> u64 {
        self.games.map_or(if self.sprt.is_some() { u64::MAX } else { 1 }, NonZeroU64::get)
    }
}

/// Each game brings its own arguments, so these subcommands are not derived.
pub fn command() -> Command {
    let game = |game: &&games::Game| {
        (game.workshop.arguments)(Options::augment_args(Command::new(game.name)))
            .about(game.summary)
            .args_override_self(true)
    };
    Command::new("play")
        .about("Play local games or a series, with no server")
        .after_help("Example:\n  matchline play pentago --games 200 Mine ./bot House house")
        .subcommands(GAMES.iter().map(game))
        .arg_required_else_help(true)
}

pub fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let (game, matches) = matches.subcommand().context("name a game")?;
    let (game, options) = (games::find(game)?, Options::from_arg_matches(matches)?);
    let (runtime, stop) =
        (tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?, CancellationToken::new());
    let (mut signals, stopper) = (runtime.block_on(async { StopSignals::new()?.with_hangup() })?, stop.clone());
    runtime.spawn(async move {
        signals.next().await;
        stopper.cancel();
    });
    let bar = progress_bar(options.games())?;
    let arranging = arrange(game, (game.workshop.lineup)(matches)?, &options, bar.clone());
    let series = runtime.block_on(stop.run_until_cancelled(arranging)).ok_or(Interrupted)??;
    play(&series, &options, &stop, &bar)?;
    if stop.is_cancelled() { bail!(Interrupted) } else { Ok(()) }
}

async fn arrange(
    game: &'static games::Game,
    lineup: Lineup,
    options: &Options,
    bar: ProgressBar,
) -> anyhow::Result<Series> {
    let (mut settings, bots) = (lineup.settings.overlaid(&Settings::parse(&options.set)?), lineup.contenders.len());
    ensure!(
        options.seats.is_some() || settings.value("seats").is_some() || bots >= *game.seats.start(),
        "{} needs at least {} players, and there are {bots}; --seats N fills up with house bots",
        game.name,
        game.seats.start()
    );
    let seats = options.seats.map(|seats| seats.to_string()).or(settings.remove("seats")).unwrap_or(bots.to_string());
    settings.set("seats", seats);
    let rules = Rules::new(game, settings)?;
    ensure!(bots <= rules.seats, "there are {bots} players for {} seats; raise --seats, or leave it out", rules.seats);
    ensure!(options.sprt.is_none() || rules.seats == 2, "--sprt compares two bots, and this match has {}", rules.seats);
    // Short enough to type, since no bot here is trying to guess it.
    let seed = GameSeed { seed: rules.seed.unwrap_or_else(|| fresh_seed() % 1_000_000_000), rotation: 0 };
    let (games, remarked) = (options.games(), Mutex::new(HashSet::new()));
    let remark = Arc::new(move |name: &Name, kind, text: &str| {
        if remarked.lock().insert((name.clone(), kind)) {
            let _ = bar.suspend(|| writeln!(stderr(), "{name}: {text}"));
        }
    });
    Ok(Series {
        entrants: Entrant::enrol(game, lineup.contenders, rules.seats, options.run_timeout.into()).await?,
        fixture: Fixture {
            rules,
            remark,
            narrated: games == 1 || options.log.is_some(),
            save: options.save.clone().map(|save| (save, games == 1)),
        },
        first: options.seed.unwrap_or(seed),
        games,
        jobs: options.jobs.get(),
    })
}

fn play(series: &Series, options: &Options, stop: &CancellationToken, bar: &ProgressBar) -> anyhow::Result<()> {
    let (rules, is_single) = (&series.fixture.rules, series.games == 1);
    let mut log: Box<dyn Write> = match &options.log {
        Some(path) => {
            Box::new(File::create(path).with_context(|| format!("cannot write the log to {}", path.display()))?)
        }
        None if is_single && !options.json => Box::new(stdout()),
        None => Box::new(std::io::sink()),
    };
    let names = series.entrants.iter().map(|entrant| entrant.name.clone());
    let (mut summary, began) = (Summary::new(names, options.sprt, &rules.game.workshop), Instant::now());
    if is_single {
        writeln!(stderr(), "seed {}", series.first)?;
    }
    let played = series.play(stop, |game| {
        log.write_all(game.story.as_bytes())?;
        let record = game.record(rules, bar.position() + 1);
        if let Some(path) = options.html.as_ref().filter(|_| record.id == 1) {
            super::replay::write_page(path, &record, &game.journal)?;
        }
        if options.json {
            let mut object = record.to_json();
            object["seed"] = game.seed.to_string().into();
            bar.suspend(|| writeln!(stdout(), "{object}"))?;
        }
        summary.add(&game);
        bar.set_message(summary.progress());
        bar.inc(1);
        Ok(if summary.decision().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    let (games, seconds) = (bar.position(), began.elapsed().as_secs_f64());
    bar.finish_and_clear();
    if !is_single && (played.is_ok() || games > 0) {
        let mut output: Box<dyn Write> = if options.json { Box::new(stderr()) } else { Box::new(stdout()) };
        let (name, first, rate) = (rules.game.name, series.first, games as f64 / seconds);
        write!(
            output,
            "{games} games of {name} from seed {first}, in {seconds:.1} s ({rate:.1} a second)\n\n{summary}"
        )?;
    }
    played
}

fn progress_bar(games: u64) -> anyhow::Result<ProgressBar> {
    Ok(match games {
        1 => ProgressBar::hidden(),
        u64::MAX => ProgressBar::no_length().with_style(ProgressStyle::with_template("{spinner} {pos} games  {msg}")?),
        _ => {
            ProgressBar::new(games).with_style(ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {msg}")?)
        }
    })
}
