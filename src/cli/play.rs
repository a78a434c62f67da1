//! `matchline play`

use std::ffi::OsString;
use std::num::NonZeroU64;

use anyhow::{Context, ensure};
use clap::{ArgMatches, Args as _, Command, FromArgMatches};

use super::local_games::{self, SeriesPlan, SharedOptions};
use crate::catalogue::built_in_or_folder;
use crate::games::{self, BUILT_IN, Lineup, Rules, Settings};
use crate::rating::Sprt;

const EXAMPLES: &str = "\
Examples:
  matchline play pentago --games 200 Mine ./bot House house
  matchline play ./connect-four Mine ./bot House house        (a game from a folder)
  matchline play pentago --from-match 12 --as ann -- ./bot    (add --help for this form's options)";

/// The options that every game has.
#[derive(clap::Args)]
struct PlayOptions {
    /// Play a series, with the seats rotating [default: 1]
    #[arg(long, value_name = "N")]
    games: Option<NonZeroU64>,
    /// Play until it is known whether the first bot's lead is nearer ELO0 or ELO1
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    #[command(flatten)]
    shared: SharedOptions,
}

impl PlayOptions {
    fn games(&self) -> u64 {
        match self.games {
            Some(games) => games.get(),
            None if self.sprt.is_some() => u64::MAX,
            None => 1,
        }
    }
}

/// Each game brings its own arguments, so these subcommands are not derived.
pub fn command() -> Command {
    Command::new("play")
        .about("Play local games or a series, with no server")
        .after_help(EXAMPLES)
        .subcommands(BUILT_IN.iter().map(|game| game_command(game)))
        .allow_external_subcommands(true)
        .arg_required_else_help(true)
}

fn game_command(game: &games::Game) -> Command {
    let command = PlayOptions::augment_args(Command::new(game.name));
    (game.tooling.arguments)(command)
        .about(game.summary)
        .args_override_self(true)
}

pub fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    let (typed, matches) = matches.subcommand().context("name a game")?;
    let game = built_in_or_folder(typed)?;
    // A game from a folder is not a subcommand, so its arguments have not been parsed yet.
    let matches = &match matches.try_get_many::<OsString>("") {
        Ok(Some(words)) => game_command(game)
            .bin_name(format!("matchline play {typed}"))
            .no_binary_name(true)
            .get_matches_from(words),
        _ => matches.clone(),
    };
    let options = PlayOptions::from_arg_matches(matches)?;
    let plan = plan(game, (game.tooling.lineup)(matches)?, &options)?;
    local_games::run(plan, &options.shared)
}

fn plan(
    game: &'static games::Game,
    lineup: Lineup,
    options: &PlayOptions,
) -> anyhow::Result<SeriesPlan> {
    let shared = &options.shared;
    let mut settings = lineup.settings.overlaid(&Settings::parse(&shared.set)?);
    let bots = lineup.contenders.len();
    let fewest = *game.seats.start();
    let are_seats_given = shared.seats.is_some() || settings.value("seats").is_some();
    ensure!(
        are_seats_given || bots >= fewest,
        "{} needs at least {fewest} players, and there are {bots}; --seats N fills up with house \
         bots",
        game.name
    );
    let seats_setting = settings.remove("seats");
    let seats = match shared.seats {
        Some(seats) => seats.to_string(),
        None => seats_setting.unwrap_or_else(|| bots.to_string()),
    };
    settings.set("seats", seats);
    let rules = Rules::new(game, settings)?;
    ensure!(
        bots <= rules.seats,
        "there are {bots} players for {} seats; raise --seats, or leave it out",
        rules.seats
    );
    ensure!(
        options.sprt.is_none() || rules.seats == 2,
        "--sprt compares two bots, and this match has {}",
        rules.seats
    );
    Ok(SeriesPlan {
        rules,
        contenders: lineup.contenders,
        games: options.games(),
        sprt: options.sprt,
        schedule: None,
    })
}
