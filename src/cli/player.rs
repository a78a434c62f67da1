//! `matchline player`

use matchline_protocol::Name;

use super::Data;
use crate::admin::{Order, PlayerOrder};

/// Manage the accounts of a running server
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline player token ann")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    data: Data,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new token for a name, registering it if need be; the old token stops working
    #[command(after_help = "Example:\n  matchline player token ann")]
    Token(Who),
    /// Disconnect a player, who loses any match in progress
    #[command(after_help = "Example:\n  matchline player kick guest-7")]
    Kick(Who),
    /// Disconnect a player, and refuse the name from now on
    #[command(after_help = "Example:\n  matchline player ban bob")]
    Ban(Who),
    /// Let a banned name in again
    #[command(after_help = "Example:\n  matchline player unban bob")]
    Unban(Who),
    /// Allow or stop new registrations; `token` works either way
    #[command(after_help = "Example:\n  matchline player registration closed")]
    Registration {
        /// Whether players may register themselves
        #[arg(value_parser = ["open", "closed"], ignore_case = true)]
        state: String,
    },
}

#[derive(clap::Args)]
struct Who {
    /// The player
    name: Name,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    data.order(match action {
        Action::Token(who) => Order::Player(who.name, PlayerOrder::Token),
        Action::Kick(who) => Order::Player(who.name, PlayerOrder::Kick),
        Action::Ban(who) => Order::Player(who.name, PlayerOrder::Ban),
        Action::Unban(who) => Order::Player(who.name, PlayerOrder::Unban),
        Action::Registration { state } => Order::Registration { open: state.eq_ignore_ascii_case("open") },
    })
}
