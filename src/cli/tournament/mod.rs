//! `matchline tournament`

mod marks;
mod options;
mod reopening;
mod standings;
mod times;

use std::path::PathBuf;

use matchline_protocol::Name;

use super::consent::Confirmation;
use super::data::Data;
use super::output::{OutputFormat, print};
use super::replies::describe_headline;
use crate::server::organiser::{Order, TournamentOrder};
use crate::tournament::{Format, PlanChanges, Reopening};
use options::{ChangeOptions, PlanOptions};
use reopening::Consent;
use times::{TypedTime, confirmation, parse_start, parse_time};

const EXAMPLE: &str = "\
Example:
  matchline tournament create cup --game pentago --format swiss
  matchline tournament start cup";
const CREATE_EXAMPLE: &str = "\
Example:
  matchline tournament create cup --game pentago --format round-robin --games 2";
const ENTER_EXAMPLES: &str = "\
Examples:
  matchline tournament enter cup ann bob
  matchline tournament enter cup --everyone";

/// Run tournaments on a running server
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Open a tournament for entries
    #[command(after_help = CREATE_EXAMPLE)]
    Create(CreateArgs),
    /// Change a tournament that has not started
    #[command(after_help = "Example:\n  matchline tournament edit cup --games 4 --set time=3000")]
    Edit {
        #[command(flatten)]
        which: TournamentArg,
        #[command(flatten)]
        changes: ChangeOptions,
    },
    /// Open a new tournament with another's plan and entrants
    #[command(after_help = "Example:\n  matchline tournament clone cup final --format knockout")]
    Clone {
        #[command(flatten)]
        which: TournamentArg,
        /// The new tournament
        new_name: Name,
        /// Copy only the plan
        #[arg(long)]
        no_entrants: bool,
        #[command(flatten)]
        changes: ChangeOptions,
    },
    /// Enter registered players, connected or not; a round robin, Swiss or gauntlet takes them
    /// after its start too
    #[command(after_help = ENTER_EXAMPLES)]
    Enter {
        #[command(flatten)]
        which: TournamentArg,
        /// The players
        #[arg(required_unless_present = "everyone", value_name = "PLAYER")]
        players: Vec<Name>,
        /// Enter every registered player who is not banned, of the staff, or a baseline
        #[arg(long, conflicts_with = "players")]
        everyone: bool,
    },
    /// Close the entries and begin, or go on after a pause
    #[command(after_help = "Example:\n  matchline tournament start cup")]
    Start {
        #[command(flatten)]
        which: TournamentArg,
        /// Begin later: at 18:00, at "2030-05-01 18:00", or in 10m
        #[arg(long, value_name = "TIME", value_parser = parse_start)]
        at: Option<TypedTime>,
    },
    /// Play the next round of a tournament that goes a round at a time
    #[command(after_help = "Example:\n  matchline tournament next cup")]
    Next(TournamentArg),
    /// End a tournament for good; what was played stays on record
    #[command(after_help = "Example:\n  matchline tournament cancel cup")]
    Cancel {
        #[command(flatten)]
        which: TournamentArg,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Let running matches finish, and start no more
    #[command(after_help = "Example:\n  matchline tournament pause cup")]
    Pause(TournamentArg),
    /// Show the progress, the settings, and who is present
    #[command(after_help = "Example:\n  matchline tournament status cup")]
    Status(TournamentArg),
    /// Take an entrant out; it forfeits what it has not played
    #[command(after_help = "Example:\n  matchline tournament withdraw cup bob")]
    Withdraw {
        #[command(flatten)]
        which: TournamentArg,
        /// The entrant
        player: Name,
    },
    /// Take back an entrant's withdrawal and forfeits
    ///
    /// This voids other players' matches too: in a knockout, all that followed from its forfeits,
    /// and at tables, those that were played without it. The entrant must start its adapter again.
    #[command(after_help = "Example:\n  matchline tournament reinstate cup bob")]
    Reinstate {
        #[command(flatten)]
        which: TournamentArg,
        /// The entrant
        player: Name,
        #[command(flatten)]
        consent: Consent,
    },
    /// Give one player of a hosted tournament a later deadline
    ///
    /// The player's matches wait until then, and those already played are struck out. The others'
    /// matches go on, and show only their results until the last deadline has passed.
    #[command(
        after_help = "Example:\n  matchline tournament extend final bob \"2030-05-03 18:00\""
    )]
    Extend {
        #[command(flatten)]
        which: TournamentArg,
        /// The player, who is entered if need be
        player: Name,
        /// 18:00, "2030-05-03 18:00", 2days, or now
        #[arg(value_parser = parse_time)]
        time: jiff::ZonedDateTime,
        #[command(flatten)]
        consent: Consent,
    },
    /// Decide a match that was set aside because its referee failed after a reply
    #[command(after_help = "Example:\n  matchline tournament decide cup 17 --against bob")]
    Decide {
        #[command(flatten)]
        which: TournamentArg,
        /// The match's number, as `tournament status` shows it
        #[arg(value_name = "MATCH")]
        id: u64,
        /// A player who loses; may be repeated
        #[arg(long, value_name = "PLAYER", required_unless_present = "draw")]
        against: Vec<Name>,
        /// Nobody loses
        #[arg(long, conflicts_with = "against")]
        draw: bool,
    },
    /// Play the remaining matches by the game's folder as the server has now loaded it
    #[command(after_help = "Example:\n  matchline tournament update-rules cup")]
    UpdateRules(TournamentArg),
    /// Strike a match out, and have it played again
    #[command(after_help = "Example:\n  matchline tournament void cup 17")]
    Void {
        #[command(flatten)]
        which: TournamentArg,
        /// The match's number
        #[arg(value_name = "MATCH", required_unless_present = "set_aside")]
        id: Option<u64>,
        /// Every match whose fixture is set aside
        #[arg(long, conflicts_with = "id")]
        set_aside: bool,
        #[command(flatten)]
        consent: Consent,
    },
    /// Show the standings; this needs no running server
    #[command(after_help = "Example:\n  matchline tournament standings cup --csv > cup.csv")]
    Standings {
        #[command(flatten)]
        which: TournamentArg,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
        /// Print CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Write a sheet with a row for each student; this needs no running server
    #[command(after_help = "Example:\n  matchline tournament marks final marks.csv")]
    Marks {
        #[command(flatten)]
        which: TournamentArg,
        /// A .csv file for a course system, or an .xlsx file for Excel
        file: PathBuf,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Let anyone see a gauntlet's standings and matches, as for a prize
    #[command(after_help = "Example:\n  matchline tournament publish final")]
    Publish(TournamentArg),
    /// Show each entrant of a gauntlet only its own results again
    #[command(after_help = "Example:\n  matchline tournament unpublish final")]
    Unpublish(TournamentArg),
    /// List the tournaments; this needs no running server
    #[command(after_help = "Example:\n  matchline tournament list")]
    List,
}

#[derive(clap::Args)]
struct TournamentArg {
    /// The tournament
    name: Name,
}

#[derive(clap::Args)]
struct CreateArgs {
    /// What entrants give to --tournament
    name: Name,
    /// pentago, tankode, mafia, or a game that the server has loaded from a folder
    #[arg(long)]
    game: String,
    /// How entrants are paired
    #[arg(long, value_enum, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    options: PlanOptions,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    let confirmations = action.confirmations();
    carry_out(action, &data)?;
    confirmations.into_iter().try_for_each(print)
}

impl Action {
    /// Says how each time that was typed is understood.
    fn confirmations(&self) -> Vec<String> {
        match self {
            Self::Create(CreateArgs { options, .. }) => options.confirmations(),
            Self::Edit { changes, .. } | Self::Clone { changes, .. } => {
                changes.options.confirmations()
            }
            Self::Start { at: Some(at), .. } => at.confirmation("--at").into_iter().collect(),
            Self::Extend { time, .. } => vec![confirmation("TIME", time)],
            _ => Vec::new(),
        }
    }
}

fn carry_out(action: Action, data: &Data) -> anyhow::Result<()> {
    let (which, order) = match action {
        Action::Edit { which, changes } => (which, TournamentOrder::Edit(changes.changes()?)),
        Action::Enter {
            which,
            everyone: true,
            ..
        } => (which, TournamentOrder::EnterEveryone),
        Action::Enter { which, players, .. } => (which, TournamentOrder::Enter(players)),
        Action::Start { which, at: None } => (which, TournamentOrder::Start),
        Action::Start { which, at } => {
            let changes = PlanChanges {
                start: at.as_ref().map(TypedTime::setting),
                ..Default::default()
            };
            (which, TournamentOrder::Edit(changes))
        }
        Action::Next(which) => (which, TournamentOrder::Next),
        Action::Pause(which) => (which, TournamentOrder::Pause),
        Action::Cancel {
            which,
            confirmation,
        } => {
            confirmation.ask(&format!("Cancel {}?", which.name))?;
            (which, TournamentOrder::Cancel)
        }
        Action::Status(which) => (which, TournamentOrder::Status),
        Action::Withdraw { which, player } => (which, TournamentOrder::Withdraw(player)),
        Action::Decide {
            which,
            id,
            against: losers,
            ..
        } => (which, TournamentOrder::Decide { id, losers }),
        Action::UpdateRules(which) => (which, TournamentOrder::UpdateRules),
        Action::Reinstate {
            which,
            player,
            consent,
        } => return reopening::run(data, which.name, Reopening::Reinstate(player), &consent),
        Action::Void {
            which, id, consent, ..
        } => {
            let void = id.map_or(Reopening::VoidSetAside, Reopening::Void);
            return reopening::run(data, which.name, void, &consent);
        }
        Action::Extend {
            which,
            player,
            time,
            consent,
        } => {
            let extension = Reopening::Extend {
                name: player,
                until_ms: time.timestamp().as_millisecond(),
            };
            return reopening::run(data, which.name, extension, &consent);
        }
        Action::Publish(which) => (which, TournamentOrder::Publish(true)),
        Action::Unpublish(which) => (which, TournamentOrder::Publish(false)),
        Action::Marks {
            which,
            file,
            confirmation,
        } => return marks::run(data, &which.name, &file, &confirmation),
        Action::Create(args) => {
            return data.order(Order::CreateTournament {
                name: args.name,
                game: args.game,
                format: args.format,
                options: args.options.changes()?,
            });
        }
        Action::Clone {
            which,
            new_name,
            no_entrants,
            changes,
        } => {
            let order = TournamentOrder::Clone {
                name: new_name,
                with_entrants: !no_entrants,
                changes: changes.changes()?,
            };
            (which, order)
        }
        Action::Standings { which, json, csv } => {
            return standings::run(data, &which.name, OutputFormat::from_flags(json, csv));
        }
        Action::List => return list(data),
    };
    data.order(Order::Tournament(which.name, order))
}

fn list(data: &Data) -> anyhow::Result<()> {
    let reader = data.reader()?;
    for (name, summary) in reader.tournaments()? {
        let headline = match summary {
            Some(summary) => summary.headline,
            None => reader.tournament(&name)?.headline(),
        };
        print(describe_headline(&headline))?;
    }
    Ok(())
}
