//! `matchline player`

use matchline_protocol::Name;

use super::class;
use super::consent::Confirmation;
use super::data::Data;
use super::output::OutputFormat;
use crate::access::Role;
use crate::report::list;
use crate::server::organiser::{Order, PlayerOrder};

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
    /// Register a class from a course system's export, or a CSV file with a `name` column
    ///
    /// Nothing changes unless the whole file is good. Whoever is registered already keeps their
    /// token.
    #[command(after_help = "Example:\n  matchline player import class.csv --tokens tokens.csv")]
    Import(class::ImportArgs),
    /// List the registered players; this needs no running server
    #[command(after_help = "Example:\n  matchline player list --csv")]
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
        /// Print CSV
        #[arg(long, conflicts_with = "json")]
        csv: bool,
    },
    /// Print a new token for a name, registering it if need be; the old token stops working
    #[command(after_help = "Example:\n  matchline player token ann")]
    Token(PlayerArg),
    /// Print a link that signs a browser in; it works once, for half an hour
    #[command(after_help = "Example:\n  matchline player link ann")]
    Link(PlayerArg),
    /// Say what a name may do on the site; one for staff is registered if need be
    #[command(after_help = "Example:\n  matchline player role ann assistant")]
    Role {
        /// The account
        name: Name,
        /// What it may do
        #[arg(value_enum, ignore_case = true)]
        role: Role,
    },
    /// Let anyone see the display names, as on a projector, or only staff and their owners
    #[command(after_help = "Example:\n  matchline player display-names public")]
    DisplayNames {
        /// Who sees them
        #[arg(value_parser = ["public", "private"], ignore_case = true)]
        state: String,
    },
    /// Delete people's details, files, logs and replays; their results stand under neutral names
    ///
    /// This cannot be undone. The database is rewritten, and results wait meanwhile, so name all
    /// in one command.
    #[command(after_help = "Example:\n  matchline player erase ann bob")]
    Erase {
        /// The players
        #[arg(required = true, value_name = "NAME")]
        names: Vec<Name>,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Disconnect a player, who loses any match in progress
    #[command(after_help = "Example:\n  matchline player kick guest-7")]
    Kick(PlayerArg),
    /// Disconnect a player, and refuse the name from now on
    #[command(after_help = "Example:\n  matchline player ban bob")]
    Ban(PlayerArg),
    /// Let a banned name in again
    #[command(after_help = "Example:\n  matchline player unban bob")]
    Unban(PlayerArg),
    /// List the players who are kept out of rated play, because referees failed after their replies
    #[command(after_help = "Example:\n  matchline player suspended")]
    Suspended,
    /// Let a suspended player play rated matches again
    #[command(after_help = "Example:\n  matchline player release bob")]
    Release(PlayerArg),
    /// Allow or stop new registrations; `token` works either way
    #[command(after_help = "Example:\n  matchline player registration closed")]
    Registration {
        /// Whether players may register themselves
        #[arg(value_parser = ["open", "closed"], ignore_case = true)]
        state: String,
    },
}

#[derive(clap::Args)]
struct PlayerArg {
    /// The player
    name: Name,
}

pub fn run(Args { action, data }: Args) -> anyhow::Result<()> {
    let order = match action {
        Action::Import(args) => return class::import(args, &data),
        Action::List { json, csv } => {
            return class::list(OutputFormat::from_flags(json, csv), &data);
        }
        Action::Token(player) => Order::Player(player.name, PlayerOrder::Token),
        Action::Link(player) => Order::Player(player.name, PlayerOrder::Link),
        Action::Role { name, role } => Order::Player(name, PlayerOrder::Role(role)),
        Action::DisplayNames { state } => Order::PublishDisplayNames {
            are_published: state.eq_ignore_ascii_case("public"),
        },
        Action::Erase {
            names,
            confirmation,
        } => {
            confirmation.ask(&format!("Erase {}?", list(&names)))?;
            Order::ErasePlayers(names)
        }
        Action::Kick(player) => Order::Player(player.name, PlayerOrder::Kick),
        Action::Ban(player) => Order::Player(player.name, PlayerOrder::Ban),
        Action::Unban(player) => Order::Player(player.name, PlayerOrder::Unban),
        Action::Suspended => Order::ListSuspensions,
        Action::Release(player) => Order::Player(player.name, PlayerOrder::Release),
        Action::Registration { state } => Order::SetRegistration {
            open: state.eq_ignore_ascii_case("open"),
        },
    };
    data.order(order)
}
