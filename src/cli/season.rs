//! `matchline season`

use super::consent::Confirmation;
use super::data::Data;
use super::output::print;
use crate::report::{local_time, table};
use crate::server::organiser::Order;

/// Start the ladders afresh, and keep the old ones
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matchline season start\n  matchline ratings pentago --season 1"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// End the season in every game, and begin the next; this needs a running server
    #[command(after_help = "Example:\n  matchline season start")]
    Start(Confirmation),
    /// List the seasons
    #[command(after_help = "Example:\n  matchline season list")]
    List,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    match action {
        Action::Start(confirmation) => {
            confirmation.ask("Start every ladder afresh?")?;
            data.order(Order::StartSeason)
        }
        Action::List => list(&data),
    }
}

fn list(data: &Data) -> anyhow::Result<()> {
    let past_ends = data.reader()?.season_ends()?.into_iter().map(local_time);
    let ends = past_ends.chain(["(current)".into()]);
    let rows = ends
        .enumerate()
        .map(|(index, end)| vec![(index + 1).to_string(), end]);
    print(table(["season", "ended"], rows))
}
