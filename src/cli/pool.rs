//! `matchline pool`

use std::num::NonZeroU32;
use std::path::Path;

use anyhow::ensure;

use super::local_games::{self, SeriesPlan, SharedOptions};
use crate::catalogue::built_in_or_folder;
use crate::games::{Game, LineupEntry, Rules, Settings};
use crate::local::Schedule;

const EXAMPLES: &str = "\
Examples:
  matchline pool pentago Old ./old New ./new Deep './new --depth 5' House house
  matchline pool tankode --gauntlet --seats 3 Mine ./tank A ./a B ./b House house";

const SEED_HELP: &str = "Decides the tables, and all that is random in the games";
const SEATS_HELP: &str = "How many bots play in each game [default: the fewest that it takes]";
const SAVE_HELP: &str = "Keep both directions and stderr of every game";

/// Rate any number of local bots against each other, with no server
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
#[command(mut_arg("seed", |arg| arg.help(SEED_HELP)))]
#[command(mut_arg("seats", |arg| arg.help(SEATS_HELP)))]
#[command(mut_arg("save", |arg| arg.help(SAVE_HELP)))]
pub struct Args {
    /// A built-in game, or the folder of one
    game: String,
    /// A name and a command for each bot; or house, house-random, or the directory of a Mafia bot.
    /// Ratings are measured from the first
    #[arg(value_name = "NAME COMMAND", required = true)]
    bots: Vec<String>,
    /// Have the first bot in every game, in place of a round robin
    #[arg(long)]
    gauntlet: bool,
    /// How many times to go round; in a round of duels, each pair plays twice
    #[arg(long, value_name = "N", default_value = "10")]
    rounds: NonZeroU32,
    #[command(flatten)]
    shared: SharedOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = built_in_or_folder(&args.game)?;
    ensure!(
        args.bots.len().is_multiple_of(2),
        "give a name and a command for each bot, with each command in quotes"
    );
    ensure!(
        args.shared.seed.is_none_or(|seed| seed.rotation == 0),
        "a pool's seed is a whole number; to run one of its games again, give that game's seed to \
         `matchline play`"
    );
    let contenders: Vec<_> = args
        .bots
        .chunks(2)
        .map(|pair| contender(game, &pair[0], &pair[1]))
        .collect();
    let mut settings = Settings::parse(&args.shared.set)?;
    if let Some(seats) = args.shared.seats {
        settings.set("seats", seats);
    }
    let rules = Rules::new(game, settings)?;
    ensure!(
        rules.seats >= 2,
        "a pool compares bots that meet, so it needs --seats 2 or more"
    );
    let schedule = Schedule {
        bots: contenders.len().max(rules.seats),
        seats: rules.seats,
        is_gauntlet: args.gauntlet,
    };
    let games = schedule
        .games_in_a_round()
        .saturating_mul(args.rounds.get().into());
    let plan = SeriesPlan {
        rules,
        contenders,
        games,
        sprt: None,
        schedule: Some(schedule),
    };
    local_games::run(plan, &args.shared)
}

fn contender(game: &Game, name: &str, command: &str) -> LineupEntry {
    let name = Some(name.trim().to_owned());
    if game.tooling.directory_bots && Path::new(command).join("run").is_file() {
        LineupEntry::Directory {
            name,
            path: command.into(),
            folder: None,
        }
    } else {
        LineupEntry::Command {
            name,
            line: command.into(),
        }
    }
}
