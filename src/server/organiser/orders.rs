//! What an organiser can ask for.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::server::coordinator::Student;
use crate::server::hosting::spool::Spool;
use crate::tournament::{Plan, PlanChanges, Reopening};

#[derive(Serialize, Deserialize)]
pub enum Order {
    CreateTournament {
        plan: Plan,
        entrants: Vec<Name>,
    },
    Tournament(Name, TournamentOrder),
    Player(Name, PlayerOrder),
    SetRegistration {
        open: bool,
    },
    ImportClass(Vec<Student>),
    StartSeason,
    ListSuspensions,
    GetSizeLimits,
    ListLanguages,
    /// The reply comes once the version has been built and tried.
    Submit {
        game: String,
        name: Name,
        is_baseline: bool,
        /// On the channel, the archive follows the order as plain bytes.
        #[serde(skip)]
        archive: Option<Box<Spool>>,
    },
    SetHostedBot {
        game: String,
        name: Name,
        is_disabled: bool,
    },
    IssueWorkerToken {
        revokes_others: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub enum TournamentOrder {
    Edit(PlanChanges),
    Enter(Vec<Name>),
    EnterEveryone,
    Start,
    Next,
    Pause,
    Cancel,
    Status,
    Withdraw(Name),
    /// Asks which results a reopening would strike out.
    Preview(Reopening),
    /// It is refused if it would strike out other matches than the `previewed` ones.
    Reopen {
        reopening: Reopening,
        previewed: Vec<Option<u64>>,
    },
    /// Decides the fixture that was set aside after this match. With no losers, it is a draw.
    Decide {
        id: u64,
        losers: Vec<Name>,
    },
    UpdateRules,
}

#[derive(Serialize, Deserialize)]
pub enum PlayerOrder {
    Token,
    Kick,
    Ban,
    Unban,
    Release,
}

impl Order {
    pub(super) fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::Tournament(_, TournamentOrder::Status | TournamentOrder::Preview(_))
                | Self::ListSuspensions
                | Self::GetSizeLimits
                | Self::ListLanguages
        )
    }

    /// Whether it is refused on a server that hosts no bots.
    pub(super) fn needs_hosting(&self) -> bool {
        match self {
            Self::CreateTournament { plan, .. } => plan.hosted,
            Self::Tournament(_, TournamentOrder::Edit(changes)) => changes.hosted == Some(true),
            Self::GetSizeLimits | Self::ListLanguages | Self::IssueWorkerToken { .. } => true,
            _ => false,
        }
    }
}
