//! `matchline tournament`

use std::io::stdout;

use matchline_protocol::Name;

use super::{Data, print};
use crate::admin::{Order, TournamentOrder};
use crate::games::{self, Game, Settings};
use crate::report::table;
use crate::tournament::{Format, Plan, Standing, Tournament};

/// Run tournaments on a running server
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matchline tournament create cup --game pentago --format swiss\n  matchline tournament start cup"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Open a tournament for entries
    #[command(after_help = "Example:\n  matchline tournament create cup --game pentago --format round-robin --games 2")]
    Create(Create),
    /// Close the entries and begin, or go on after a pause
    #[command(after_help = "Example:\n  matchline tournament start cup")]
    Start(Which),
    /// Let running matches finish, and start no more
    #[command(after_help = "Example:\n  matchline tournament pause cup")]
    Pause(Which),
    /// Show the progress, and who is present
    #[command(after_help = "Example:\n  matchline tournament status cup")]
    Status(Which),
    /// Take an entrant out; it forfeits what it has not played
    #[command(after_help = "Example:\n  matchline tournament withdraw cup bob")]
    Withdraw {
        #[command(flatten)]
        which: Which,
        /// The entrant
        player: Name,
    },
    /// Take back an entrant's withdrawal and forfeits
    #[command(after_help = "Example:\n  matchline tournament reinstate cup bob")]
    Reinstate {
        #[command(flatten)]
        which: Which,
        /// The entrant
        player: Name,
    },
    /// Strike a match out, and have it played again
    #[command(after_help = "Example:\n  matchline tournament void cup 17")]
    Void {
        #[command(flatten)]
        which: Which,
        /// The match's number
        #[arg(value_name = "MATCH")]
        id: u64,
    },
    /// Show the standings; this needs no running server
    #[command(after_help = "Example:\n  matchline tournament standings cup --csv > cup.csv")]
    Standings {
        #[command(flatten)]
        which: Which,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
        /// Print CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// List the tournaments; this needs no running server
    #[command(after_help = "Example:\n  matchline tournament list")]
    List,
}

#[derive(clap::Args)]
struct Which {
    /// The tournament
    name: Name,
}

#[derive(clap::Args)]
struct Create {
    /// What entrants give to --tournament
    name: Name,
    /// pentago, tankode or mafia
    #[arg(long, value_parser = games::find)]
    game: &'static Game,
    /// How entrants are paired
    #[arg(long, value_enum, ignore_case = true)]
    format: Format,
    /// Matches for each pairing, with the seats alternating
    #[arg(long, value_name = "N", default_value_t = 1)]
    games: u32,
    /// Rounds of a Swiss [default: log2 of the entrants], or matches for each entrant at tables [default: 10]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// A setting for every match, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// How long an entrant may be away before it forfeits
    #[arg(long, value_name = "TIME", default_value = "60s")]
    wait: humantime::Duration,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    let (which, order) = match action {
        Action::Start(which) => (which, TournamentOrder::Start),
        Action::Pause(which) => (which, TournamentOrder::Pause),
        Action::Status(which) => (which, TournamentOrder::Status),
        Action::Withdraw { which, player } => (which, TournamentOrder::Withdraw(player)),
        Action::Reinstate { which, player } => (which, TournamentOrder::Reinstate(player)),
        Action::Void { which, id } => (which, TournamentOrder::Void(id)),
        Action::Create(Create { name, game, format, games, rounds, set, wait }) => {
            let (settings, wait_ms) = (Settings::parse(set)?, wait.as_millis().try_into()?);
            return data.order(Order::Create(Plan {
                name,
                game: game.name.into(),
                format,
                games,
                rounds,
                settings,
                wait_ms,
            }));
        }
        Action::Standings { which, json, csv } => {
            return standings(&data.reader()?.tournament(&which.name)?, json, csv);
        }
        Action::List => {
            let reader = data.reader()?;
            return reader.tournament_names()?.iter().try_for_each(|name| print(reader.tournament(name)?.headline()));
        }
    };
    data.order(Order::Tournament(which.name, order))
}

fn standings(tournament: &Tournament, json: bool, csv: bool) -> anyhow::Result<()> {
    let rows = tournament.standings();
    if json {
        return print(serde_json::to_string(&rows)?);
    } else if csv {
        // A name starts with a letter or a digit, so no spreadsheet takes one for a formula.
        let mut sheet = csv::Writer::from_writer(stdout());
        rows.iter().try_for_each(|row| sheet.serialize(row))?;
        return Ok(sheet.flush()?);
    }
    let format = tournament.plan.format;
    let cells = |row: &Standing| {
        let mut cells = vec![
            row.rank.to_string(),
            format!("{}{}", row.name, if row.withdrawn { " (withdrawn)" } else { "" }),
            row.points.to_string(),
        ];
        cells.extend(
            [row.played, row.wins, row.draws, row.losses, row.walkovers, row.forfeits].map(|count| count.to_string()),
        );
        cells.extend((format == Format::Knockout).then(|| row.rounds_won.to_string()));
        cells.extend((format == Format::Swiss).then(|| row.buchholz.to_string()));
        cells.extend((format != Format::Tables).then(|| row.sonneborn_berger.to_string()));
        cells
    };
    let mut header = vec!["rank", "name", "points", "played", "wins", "draws", "losses", "walkovers", "forfeits"];
    header.extend((format == Format::Knockout).then_some("rounds won"));
    header.extend(
        (format == Format::Swiss).then_some("Buchholz").into_iter().chain((format != Format::Tables).then_some("S-B")),
    );
    print(format_args!(
        "{}\n\n{}\n\nRanked by {}, then seed.",
        tournament.headline(),
        table(header, rows.iter().map(cells)),
        format.ranking()
    ))
}
