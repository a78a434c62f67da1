//! The orders that may strike out results: each shows what would go, and asks at a terminal.

use std::io::{Write, stderr};

use matchline_protocol::Name;

use crate::cli::consent::Confirmation;
use crate::cli::data::Data;
use crate::cli::output::print;
use crate::cli::replies::{describe_scores, unexpected_reply};
use crate::report::table;
use crate::server::organiser::{Order, Reply, TournamentOrder};
use crate::tournament::{Reopening, StruckMatch};

#[derive(clap::Args)]
pub struct Consent {
    #[command(flatten)]
    confirmation: Confirmation,
    /// Only show which results would be struck out
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub fn run(
    data: &Data,
    tournament: Name,
    reopening: Reopening,
    consent: &Consent,
) -> anyhow::Result<()> {
    let preview = TournamentOrder::Preview(reopening.clone());
    let Reply::Preview(struck) = data.ask(Order::Tournament(tournament.clone(), preview))? else {
        return Err(unexpected_reply());
    };
    if consent.dry_run {
        return print(describe(&struck));
    }
    if !struck.is_empty() {
        writeln!(stderr(), "{}\n", describe(&struck))?;
        consent.confirmation.ask("Strike them out?")?;
    }

    data.order(Order::Tournament(
        tournament,
        TournamentOrder::Reopen {
            reopening,
            previewed: struck.iter().map(|struck| struck.id).collect(),
        },
    ))
}

fn describe(struck: &[StruckMatch]) -> String {
    if struck.is_empty() {
        return "No result would be struck out.".into();
    }
    let row = |StruckMatch { id, round, scores }: &StruckMatch| {
        let id = id.map_or("walkover".into(), |id| id.to_string());
        let result = if scores.is_empty() {
            "set aside".into()
        } else {
            describe_scores(scores)
        };
        vec![id, round.to_string(), result]
    };
    let matches = table(["match", "round", "result"], struck.iter().map(row));
    format!("These results would be struck out:\n{matches}")
}
