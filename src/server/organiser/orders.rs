//! What an organiser can ask for.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::access::Role;
use crate::class::ImportOptions;
use crate::hosting::VersionKey;
use crate::server::hosting::spool::Spool;
use crate::tournament::{Format, PlanChanges, Reopening};
use crate::upload;

#[derive(Serialize, Deserialize)]
pub enum Order {
    CreateTournament {
        name: Name,
        game: String,
        format: Format,
        options: PlanChanges,
    },
    Tournament(Name, TournamentOrder),
    Player(Name, PlayerOrder),
    SetRegistration {
        open: bool,
    },
    PublishDisplayNames {
        are_published: bool,
    },
    ImportClass {
        /// The file, in base64.
        list: String,
        options: ImportOptions,
    },
    ErasePlayers(Vec<Name>),
    StartSeason,
    ListSuspensions,
    GetSizeLimits,
    ListLanguages,
    /// The reply comes once the version is stored.
    Submit {
        game: String,
        name: Name,
        is_baseline: bool,
        /// On the channel, the archive follows the order as plain bytes.
        #[serde(skip)]
        upload: Option<Box<(Spool, upload::Format)>>,
    },
    /// Hands an earlier version in again.
    Restore(VersionKey),
    /// The reply comes once the version has been built and tried.
    AwaitVerdict(VersionKey),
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
    Clone {
        name: Name,
        with_entrants: bool,
        changes: PlanChanges,
    },
    Publish(bool),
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
    Link,
    Role(Role),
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
                | Self::AwaitVerdict(_)
        ) || matches!(self, Self::ImportClass { options, .. } if options.dry_run)
    }

    /// Whether it is refused on a server that hosts no bots.
    pub(super) fn needs_hosting(&self) -> bool {
        match self {
            Self::CreateTournament { options, .. }
            | Self::Tournament(_, TournamentOrder::Edit(options)) => options.hosted == Some(true),
            Self::GetSizeLimits | Self::ListLanguages | Self::IssueWorkerToken { .. } => true,
            _ => false,
        }
    }
}
