//! What is stored of a tournament. Databases hold these as JSON, so they may be added to but never
//! changed.

use matchline_protocol::{Name, VerbPhrase};
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::results::{BracketPlace, Standing};
use crate::games::{Outcome, Placing, Verdict};

/// Raise this when the same events would give other standings. A migration must then freeze the
/// standings of the tournaments that are over, and the rest go on under the new rules.
///
/// The migration from version 1 uses the tally, tie-breaks and bracket of version 2. Before you
/// change those, give `first_rules.rs` its own copy of what it needs.
pub const RULES_VERSION: u32 = 2;

/// Entrants are numbered in order of entry, and fixtures in order of scheduling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    Created(Plan),
    Edited(Plan),
    Entered {
        name: Name,
    },
    /// The organiser had entered nobody, here or in the original, so every hosted bot is entered.
    OpenedToAll,
    /// Whether anyone may see a gauntlet's results.
    Published {
        is_published: bool,
    },
    /// The player has no version from now on, and its results stand under the neutral name.
    Erased {
        name: Name,
        neutral: Name,
    },
    /// The tournament could not start at its set time.
    StartMissed {
        why: String,
    },
    Started {
        seeding: Vec<usize>,
        seed: u64,
        rules_version: u32,
    },
    EnteredLate {
        name: Name,
        #[serde(rename = "slots")]
        matchups: Vec<Matchup>,
    },
    /// These entrants have connected, for the first time since the start, or since they forfeited
    /// or sat out.
    Appeared {
        entrants: Vec<usize>,
    },
    /// In a hosted tournament, these versions play. They were the latest at that Unix time.
    Pinned {
        as_of_ms: i64,
        versions: Vec<(Name, u32)>,
        /// Those whose versions were handed in after the deals were disclosed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        late: Vec<Name>,
    },
    /// A hosted tournament has got its deals, or has unsealed them.
    Dealt(Deals),
    /// The deadline has passed while the server was taking hand-ins.
    DeadlinePassed,
    /// An extension is granted, or its deadline has passed. Its holder's version is dropped.
    Extended(Extension),
    ExtensionEnded {
        name: Name,
    },
    /// From now on, the matches are played by the game's folder that had this digest.
    RulesPinned {
        digest: String,
    },
    RoundReleased {
        round: u32,
    },
    Paused,
    Stalled(Stall),
    Resumed,
    Finished,
    Cancelled,
    Withdrawn {
        entrant: usize,
    },
    Reinstated {
        entrant: usize,
    },
    Scheduled {
        #[serde(rename = "slots")]
        matchups: Vec<Matchup>,
    },
    Played {
        fixture: usize,
        id: u64,
        marks: Vec<(Name, Mark)>,
    },
    /// Each player who is not absent gets a walkover. With nobody absent, it is a bye.
    Forfeited {
        fixture: usize,
        absent: Vec<Name>,
    },
    SetAside(SetAside),
    /// The organiser has decided a fixture that was set aside. `id` is its aborted match.
    Decided {
        fixture: usize,
        id: u64,
        marks: Vec<(Name, Mark)>,
    },
    Voided {
        fixture: usize,
        cancelled: Vec<usize>,
        matches: Vec<u64>,
    },
    /// It holds until the tournament is reopened, by `Voided` or `Paused`.
    Frozen(FrozenResult),
}

/// How a tournament ended under earlier rules. It is shown in place of what the present rules would
/// make of the same fixtures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenResult {
    pub rules_version: u32,
    /// What the standings are ordered by, in words.
    pub ranking: String,
    pub standings: Vec<Standing>,
    pub bracket: Vec<BracketPlace>,
    /// Applied as it is reopened, so that the present rules can go on from where it ended.
    pub on_reopening: Vec<Event>,
}

/// Where the seeds of a hosted tournament's matches come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deals {
    /// Never shown to anyone.
    pub key: u64,
    /// The Unix time from which anyone may have seen a seed. `None` while they are sealed.
    pub disclosed_ms: Option<i64>,
}

/// One player's own deadline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extension {
    pub name: Name,
    pub until_ms: i64,
    pub state: ExtensionState,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExtensionState {
    Open,
    /// Its holder plays as soon as the builds that met it are done.
    Passed,
    /// It ran out while the server took no hand-ins, and waits for the organiser.
    Missed,
}

/// A fixture whose referee failed after a reply. Playing it again would let the sender escape a
/// loss, so it waits for the organiser. The replies may hold secrets of the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub fixture: usize,
    /// The match that was aborted.
    pub id: u64,
    pub players: Vec<Name>,
    /// Who acted in the last round, and what each did.
    pub last_acts: Vec<(Name, VerbPhrase)>,
}

/// Why a tournament paused itself: the matches of one fixture kept being aborted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stall {
    pub fixture: usize,
    pub players: Vec<Name>,
    pub tries: u32,
    /// How the last try ended.
    pub why: String,
}

/// One match to be played, with the players in seat order. In a duel, one player alone has a bye.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matchup {
    pub round: u32,
    pub table: u32,
    pub players: Vec<usize>,
    /// Whether its one player was left out of the pairing of this Swiss round, and so forfeits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sits_out: bool,
}

/// One player's result in a fixture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// `score` is from 0 to 1.
    Played {
        result: Verdict,
        score: f64,
        side: Option<String>,
    },
    /// A bye, or an absent opponent.
    Walkover,
    Forfeit,
}

impl Event {
    /// The result of a match, unless it was aborted.
    pub fn played(fixture: usize, id: u64, players: &[Name], outcome: &Outcome) -> Option<Self> {
        if outcome.is_aborted() {
            return None;
        }
        let marks = marks_of(players, outcome);
        Some(Self::Played { fixture, id, marks })
    }
}

pub fn marks_of(players: &[Name], outcome: &Outcome) -> Vec<(Name, Mark)> {
    let mark = |own: &Placing| {
        let score = if own.side.is_some() {
            own.result.score()
        } else {
            share_beaten(own, &outcome.placings)
        };
        Mark::Played {
            result: own.result,
            score,
            side: own.side.clone(),
        }
    };
    players
        .iter()
        .cloned()
        .zip(outcome.placings.iter().map(mark))
        .collect()
}

/// The share of the other players that one of `placings` beat, with half for a tie.
fn share_beaten(own: &Placing, placings: &[Placing]) -> f64 {
    let ranks = || placings.iter().map(|placing| placing.rank);
    let beaten = ranks().filter(|&rank| rank > own.rank).count();
    let tied = ranks().filter(|&rank| rank == own.rank).count() - 1;
    (beaten as f64 + tied as f64 / 2.0) / (placings.len() - 1) as f64
}

impl Mark {
    pub fn score(&self) -> f64 {
        match self {
            Self::Played { score, .. } => *score,
            Self::Walkover => 1.0,
            Self::Forfeit => 0.0,
        }
    }
}
