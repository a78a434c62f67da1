//! `matchline worker-token`

use super::data::Data;
use crate::server::organiser::Order;

/// Print a new token for workers; this needs a running server
#[derive(clap::Args)]
#[command(after_help = "Example:\n  export MATCHLINE_WORKER_TOKEN=$(matchline worker-token)")]
pub struct Args {
    /// Make all earlier tokens stop working; hosted matches that are running are played again
    #[arg(long)]
    revoke_others: bool,
    #[command(flatten)]
    data: Data,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    args.data.order(Order::IssueWorkerToken {
        revokes_others: args.revoke_others,
    })
}
