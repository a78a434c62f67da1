//! A finished match, as it is stored and as it is shown.

use matchline_protocol::{Name, VerbPhrase, quote};
use serde::{Deserialize, Serialize};

use crate::access::{MatchAccess, Viewer};
use crate::games::{Fault, FaultRule, LATE_REPLY, Outcome, Placing, Provenance, Settings, Verdict};
use crate::report::mentions;

/// Everything about a match but its journal. Databases hold this as JSON, so fields may be added
/// but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: u64,
    pub game: String,
    pub rules_version: u32,
    pub venue: VenueKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tournament: Option<Name>,
    pub rated: bool,
    pub started_ms: i64,
    pub duration_ms: u64,
    /// These include the secret settings.
    pub settings: Settings,
    pub seed: u64,
    pub players: Vec<Name>,
    pub outcome: Outcome,
    pub used_ms: Vec<u64>,
    /// Each seat's round trip as the match began. It is empty if none was measured.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub round_trips_ms: Vec<Option<u64>>,
    /// By seat, the number of each hosted bot's version. It is empty if no bot was hosted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Option<u32>>,
    /// Present for a game from a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// For the organiser alone: what a referee did wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// Present if the journal holds a replay file that the game wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay_extension: Option<String>,
    /// Whether a player was erased, and with that the journal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_erased: bool,
    /// Whether an organiser has voided it in its tournament.
    #[serde(skip)]
    pub void: bool,
}

/// A finished match as the command line and the API show it. The lists are in seat order.
#[derive(Serialize)]
pub struct MatchSummary {
    #[serde(rename = "match")]
    id: u64,
    game: String,
    venue: VenueKind,
    tournament: Option<Name>,
    rated: bool,
    void: bool,
    started: String,
    duration_ms: u64,
    settings: Settings,
    /// The seed is text, because JavaScript would round so large a number. A sealed match has none.
    seed: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sealed: bool,
    pub players: Vec<Name>,
    /// Whether each was a registered player then. A guest's name may be somebody else's now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registered: Option<Vec<bool>>,
    versions: Vec<Option<u32>>,
    results: Vec<Verdict>,
    ranks: Vec<usize>,
    /// Absent unless the game gave scores.
    scores: Option<Vec<serde_json::Number>>,
    roles: Vec<Option<String>>,
    faults: Vec<Option<Fault>>,
    fault_details: Vec<Option<VerbPhrase>>,
    used_ms: Vec<u64>,
    reason: String,
    text: String,
    /// The digest of the game's folder, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    has_frames: bool,
    /// The name under which the game's own replay file is offered.
    replay_file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VenueKind {
    Public,
    Room,
    House,
    Tournament,
    /// Someone asked for a certain opponent.
    Challenge,
    /// Played with no server, and never stored.
    Local,
}

#[derive(Debug, thiserror::Error)]
#[error("{player} did not play in match {id}; its players are {players}")]
pub struct NoSuchSeat {
    id: u64,
    player: String,
    players: String,
}

/// A match with its journal, as the API gives it to the command line.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub record: Record,
    pub void: bool,
    pub journal: String,
}

impl Record {
    pub fn summary(&self) -> MatchSummary {
        let placings = || self.outcome.placings.iter();
        let seats = 0..self.players.len();
        let provenance = self.provenance.as_ref();
        MatchSummary {
            id: self.id,
            game: self.game.clone(),
            venue: self.venue,
            tournament: self.tournament.clone(),
            rated: self.rated,
            void: self.void,
            started: self.started().to_string(),
            duration_ms: self.duration_ms,
            settings: self.settings.clone(),
            seed: Some(self.seed.to_string()),
            sealed: false,
            players: self.players.clone(),
            registered: None,
            versions: seats.map(|seat| self.version_at(seat)).collect(),
            results: placings().map(|placing| placing.result).collect(),
            ranks: placings().map(|placing| placing.rank).collect(),
            scores: placings().map(|placing| placing.score.clone()).collect(),
            roles: placings().map(|placing| placing.role.clone()).collect(),
            faults: placings().map(|placing| placing.fault).collect(),
            fault_details: placings().map(|placing| placing.detail.clone()).collect(),
            used_ms: self.used_ms.clone(),
            reason: self.outcome.reason.clone(),
            text: self.outcome.text.clone(),
            digest: provenance.map(|provenance| provenance.digest.clone()),
            has_frames: self.has_turns(),
            replay_file: self.replay_file_name(),
        }
    }

    /// As [`crate::games::Game::has_turns`], with no need of the game.
    pub fn has_turns(&self) -> bool {
        let provenance = self.provenance.as_ref();
        provenance.is_none_or(|provenance| provenance.faults != FaultRule::Engine)
    }

    pub fn replay_file_name(&self) -> Option<String> {
        let extension = self.replay_extension.as_ref()?;
        Some(format!("match-{}.{extension}", self.id))
    }

    pub fn access_for(&self, viewer: &Viewer) -> MatchAccess {
        viewer.access_to_match(self.tournament.as_ref(), &self.players)
    }

    /// `None` if the viewer may see nothing of it.
    pub fn summary_for(&self, viewer: &Viewer) -> Option<MatchSummary> {
        match self.access_for(viewer) {
            MatchAccess::Hidden => None,
            MatchAccess::ResultOnly => Some(self.sealed_summary()),
            MatchAccess::Whole => Some(self.summary()),
        }
    }

    /// Fails unless the viewer may see its seed, its moves and its logs.
    pub fn ensure_open_to(&self, viewer: &Viewer) -> anyhow::Result<()> {
        viewer.ensure_whole_match(self.id, self.tournament.as_ref(), &self.players)
    }

    /// Keeps the results, and drops every text that could name the player or quote its bot.
    pub fn erase(&mut self, name: &Name, neutral: &Name) {
        for player in self.players.iter_mut().filter(|player| *player == name) {
            *player = neutral.clone();
        }
        let is_harmless = |text: &String| !mentions(text, name);
        for placing in &mut self.outcome.placings {
            placing.detail = None;
            placing.role.take_if(|role| !is_harmless(role));
            if placing.side.as_ref().is_some_and(|side| !is_harmless(side)) {
                placing.side = Some(neutral.to_string());
            }
        }
        if !is_harmless(&self.outcome.reason) {
            self.outcome.reason = "erased".into();
        }
        self.outcome.text = "a player was erased, so only the result is kept".into();
        self.diagnosis = None;
        self.replay_extension = None;
        self.is_erased = true;
    }

    /// The summary without anything that could tell the deal, or that a bot could write it into.
    fn sealed_summary(&self) -> MatchSummary {
        MatchSummary {
            seed: None,
            sealed: true,
            ..self.sealed().summary()
        }
    }

    /// What may be known of a sealed match. At a table of many, the house bots' seats are left out,
    /// since their results would tell who was on whose side.
    pub fn sealed(&self) -> Self {
        let mut seats = Vec::from_iter(0..self.players.len());
        if seats.len() > 2 {
            seats.retain(|&seat| self.version_at(seat).is_some());
        }
        let placing = |&seat: &usize| {
            let placing = &self.outcome.placings[seat];
            Placing {
                fault: placing.fault,
                ..Placing::new(placing.result, placing.rank)
            }
        };
        Self {
            seed: 0,
            duration_ms: 0,
            players: seats
                .iter()
                .map(|&seat| self.players[seat].clone())
                .collect(),
            versions: seats.iter().map(|&seat| self.version_at(seat)).collect(),
            outcome: Outcome {
                reason: "sealed".into(),
                text: "all but the result is sealed until the last deadline".into(),
                placings: seats.iter().map(placing).collect(),
            },
            used_ms: vec![0; seats.len()],
            round_trips_ms: Vec::new(),
            diagnosis: None,
            replay_extension: None,
            ..self.clone()
        }
    }

    /// The version that played in a seat, if its bot was hosted.
    pub fn version_at(&self, seat: usize) -> Option<u32> {
        self.versions.get(seat).copied().flatten()
    }

    /// Whether a reply in this match's journal stands for one that came too late. In a built-in
    /// game, the same text is a bot's own line.
    pub fn is_late(&self, reply: &str) -> bool {
        self.provenance.is_some() && reply == LATE_REPLY
    }

    /// The lines of a reply in this match's journal.
    pub fn lines_of(&self, reply: &str) -> Vec<String> {
        match self.provenance {
            Some(_) => serde_json::from_str(reply).unwrap_or_default(),
            None => vec![reply.into()],
        }
    }

    /// The record without the parts that are for the organiser alone.
    pub fn published(mut self) -> Self {
        self.diagnosis = None;
        if let Some(provenance) = &mut self.provenance {
            provenance.folder.clear();
        }
        self
    }

    /// The seat of a player, who is given by name or else by seat number.
    pub fn seat_of(&self, player: &str) -> Result<usize, NoSuchSeat> {
        let player = player.trim();
        let names = || self.players.iter().map(Name::as_str);
        let by_name = names().position(|name| name.eq_ignore_ascii_case(player));
        let by_number = player
            .parse()
            .ok()
            .filter(|&seat| seat < self.players.len());
        by_name.or(by_number).ok_or_else(|| NoSuchSeat {
            id: self.id,
            player: quote(player),
            players: names().collect::<Vec<_>>().join(", "),
        })
    }

    pub fn started(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.started_ms).unwrap_or_default()
    }
}
