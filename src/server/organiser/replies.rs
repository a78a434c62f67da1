//! What an order did.

use matchline_bot_process::bundle::SizeLimits;
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::forecast::Forecast;
use crate::access::Role;
use crate::class::ImportReport;
use crate::games::Settings;
use crate::hosting::{Lack, Language, Toolchain, Version};
use crate::server::coordinator::Suspension;
use crate::server::hosting::submissions::JudgedVersion;
use crate::tournament::{Attendance, Extension, Headline, Reinstatement, SetAside, StruckMatch};

#[derive(Serialize, Deserialize)]
pub enum Reply {
    TournamentCreated {
        details: TournamentDetails,
        entry_point: EntryPoint,
        /// Of a clone, the original's entrants who are left out, since their extensions are open.
        left_out: Vec<Name>,
    },
    TournamentEdited(TournamentDetails),
    TournamentStatus {
        details: TournamentDetails,
        attendance: Vec<(Name, Attendance)>,
    },
    /// The headline is as the order left it.
    TournamentChanged {
        effect: TournamentEffect,
        headline: Headline,
    },
    /// The results that an order would strike out.
    Preview(Vec<StruckMatch>),
    PlayerToken(String),
    PlayerLink(String),
    RoleSet {
        name: Name,
        role: Role,
        is_new: bool,
    },
    PlayersErased {
        neutral_names: Vec<Name>,
        /// The subfolders of the data folder that still hold what was erased.
        earlier_databases: Vec<String>,
    },
    DisplayNamesSet {
        are_published: bool,
    },
    Kicked(Name),
    Banned {
        name: Name,
        is_registered: bool,
    },
    Unbanned(Name),
    Suspensions(Vec<Suspension>),
    Released(Name),
    RegistrationSet {
        open: bool,
    },
    ClassImported {
        report: ImportReport,
        /// The report's tokens, as a whole file.
        tokens_csv: String,
    },
    SeasonStarted,
    SizeLimits(SizeLimits),
    Languages(Vec<Language>),
    VersionStored(Version),
    Verdict(JudgedVersion),
    HostedBotSet {
        game: String,
        name: Name,
        is_disabled: bool,
    },
    WorkerToken(String),
}

#[derive(Serialize, Deserialize)]
pub enum TournamentEffect {
    /// The players who were not entered before.
    Entered(Vec<Name>),
    Started {
        shortage: Option<SlotShortage>,
        uneven_languages: Vec<Toolchain>,
        has_replaced_deals: bool,
    },
    /// The tournament is hosted, and starts by itself once its deadline has passed and the builds
    /// are done.
    StartDeferred,
    Published(bool),
    RoundReleased,
    Paused,
    Cancelled,
    Withdrawn(Name),
    /// The withdrawal has ended the player's extension.
    WithdrawnWithExtension(Name),
    Reinstated(Name, Reinstatement),
    /// The voided match, and every match that had followed from its result.
    Voided(Vec<u64>),
    Extended {
        name: Name,
        until_ms: i64,
        reinstatement: Reinstatement,
        /// Whether a version that is handed in from now on would play other deals than the rest.
        gets_fresh_deals: bool,
    },
    ExtensionTakenBack(Name),
    Decided(u64),
    RulesUpdated,
}

/// A tournament's plan as its organiser may see it, with what follows from the plan on this server.
#[derive(Serialize, Deserialize)]
pub struct TournamentDetails {
    pub headline: Headline,
    /// The settings of its matches, with the defaults filled in.
    pub settings: Settings,
    /// The settings of the game's public queue, which the entrants are used to.
    pub ladder_settings: Option<Settings>,
    /// The plan's seed, which the public headline leaves out.
    pub seed: Option<u64>,
    /// In a hosted tournament, the Unix time as of which versions are chosen, once that is known.
    pub versions_as_of_ms: Option<i64>,
    /// Whether it is a clone that plays the original's versions.
    pub keeps_versions: bool,
    pub slot_shortage: Option<SlotShortage>,
    /// In a hosted tournament, what only some of the workers have.
    pub uneven_languages: Vec<Toolchain>,
    /// Why the last try at a build that it waits for was cut short.
    pub build_setbacks: Vec<(Name, String)>,
    /// Whether any slot is connected.
    pub has_slots: bool,
    /// In a hosted tournament, those who may still hand in, and have no version that would play.
    pub without_bot: Vec<(Name, Lack)>,
    /// Present until the start.
    pub forecast: Option<Forecast>,
    pub extensions: Vec<Extension>,
    pub set_aside: Vec<SetAside>,
    /// The matches that the organiser has decided, with their players' scores.
    pub decisions: Vec<(u64, Vec<(Name, f64)>)>,
    /// Whether it is a clone that could not be given the original's deals.
    pub has_replaced_deals: bool,
    /// Whether the game's folder has changed since the tournament began.
    pub has_older_rules: bool,
}

/// The next match of a hosted tournament needs more slots than the server has.
#[derive(Serialize, Deserialize)]
pub struct SlotShortage {
    pub needed: usize,
    pub available: usize,
}

/// How an adapter can reach the lobby. There is a link unless the site is off.
#[derive(Serialize, Deserialize)]
pub enum EntryPoint {
    JoinLink(String),
    /// Nobody can register, so each entrant joins by the link that signs her in.
    OwnLink,
    Lobby {
        port: u16,
    },
    Tls {
        port: u16,
    },
}
