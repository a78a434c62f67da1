//! A finished match as it is kept, and the playing back of one.

use matchline_protocol::{LONGEST_LINE, Name, VerbPhrase, quote};
use serde::{Deserialize, Serialize};

use super::{Entry, EntryKind};
use crate::games::{
    Audience, Fault, Film, Outcome, ProgramReferee, Provenance, Rules, Settings, StoredRulesError,
    Table, Verdict, built_in,
};

/// All about a match but its journal. Databases hold this as JSON, so fields may be added but never
/// changed.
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
    /// The secret ones too.
    pub settings: Settings,
    pub seed: u64,
    pub players: Vec<Name>,
    pub outcome: Outcome,
    pub used_ms: Vec<u64>,
    /// By seat, as the match began. It is empty if none was measured.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub round_trips_ms: Vec<Option<u64>>,
    /// By seat, the number of each hosted bot's version. It is empty if no bot was hosted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<Option<u32>>,
    /// For a game from a folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// For the organiser alone: what a referee did wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<String>,
    /// An organiser has struck it from its tournament.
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
    /// As text, because JavaScript would round it.
    seed: String,
    players: Vec<Name>,
    versions: Vec<Option<u32>>,
    results: Vec<Verdict>,
    ranks: Vec<usize>,
    roles: Vec<Option<String>>,
    faults: Vec<Option<Fault>>,
    fault_details: Vec<Option<VerbPhrase>>,
    used_ms: Vec<u64>,
    reason: String,
    text: String,
    /// Of the game's folder, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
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
pub enum Unplayable {
    #[error(transparent)]
    Rules(#[from] StoredRulesError),
    #[error("its record is damaged: {0}")]
    Damaged(&'static str),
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
        let placings = &self.outcome.placings;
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
            seed: self.seed.to_string(),
            players: self.players.clone(),
            versions: (0..self.players.len())
                .map(|seat| self.version_at(seat))
                .collect(),
            results: placings.iter().map(|placing| placing.result).collect(),
            ranks: placings.iter().map(|placing| placing.rank).collect(),
            roles: placings
                .iter()
                .map(|placing| placing.role.clone())
                .collect(),
            faults: placings.iter().map(|placing| placing.fault).collect(),
            fault_details: placings
                .iter()
                .map(|placing| placing.detail.clone())
                .collect(),
            used_ms: self.used_ms.clone(),
            reason: self.outcome.reason.clone(),
            text: self.outcome.text.clone(),
            digest: self
                .provenance
                .as_ref()
                .map(|provenance| provenance.digest.clone()),
        }
    }

    /// The version that played in a seat, if its bot was hosted.
    pub fn version_at(&self, seat: usize) -> Option<u32> {
        self.versions.get(seat).copied().flatten()
    }

    /// The lines of a reply in this match's journal.
    pub fn lines_of(&self, reply: &str) -> Vec<String> {
        match self.provenance {
            Some(_) => serde_json::from_str(reply).unwrap_or_default(),
            None => vec![reply.into()],
        }
    }

    /// Without what is for the organiser alone.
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
        let by_name = self
            .players
            .iter()
            .position(|name| name.as_str().eq_ignore_ascii_case(player));
        by_name
            .or(player
                .parse()
                .ok()
                .filter(|&seat| seat < self.players.len()))
            .ok_or_else(|| NoSuchSeat {
                id: self.id,
                player: quote(player),
                players: self
                    .players
                    .iter()
                    .map(Name::as_str)
                    .collect::<Vec<_>>()
                    .join(", "),
            })
    }

    pub fn started(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.started_ms).unwrap_or_default()
    }

    /// A table at the start of this match. It needs neither a game's folder nor its program.
    pub fn table(&self, film: Film) -> Result<Table, Unplayable> {
        let seats = self.players.len();
        if let Some(provenance) = &self.provenance {
            let referee = ProgramReferee::new(&self.players, provenance.faults, LONGEST_LINE);
            let time_ms = self
                .settings
                .value("time")
                .and_then(|time| time.parse().ok())
                .unwrap_or_default();
            return Ok(Table::filming(
                Box::new(referee),
                seats,
                time_ms,
                Audience::Everyone,
                film,
            ));
        }
        let game = built_in(&self.game).ok_or(StoredRulesError::Newer)?;
        let rules = Rules::stored(game, self.settings.clone(), self.rules_version)?;
        if seats != rules.seats {
            return Err(Unplayable::Damaged("the players do not fill the seats"));
        }
        Ok(Table::filmed(
            &rules,
            &self.players,
            self.seed,
            Audience::Everyone,
            film,
        ))
    }

    /// Takes a table through the match again, and checks that it ends as recorded.
    pub fn replay(&self, journal: &str) -> Result<Table, Unplayable> {
        let mut table = self.table(Film::of(0..0))?;
        play_back(&mut table, journal)?;
        if !self.is_confirmed_by(table.outcome()) {
            return Err(Unplayable::Damaged("the referee comes to another result"));
        }
        Ok(table)
    }

    /// Whether refereeing the match again gave its result. The wording for people may have improved
    /// since.
    pub fn is_confirmed_by(&self, outcome: Option<&Outcome>) -> bool {
        let gist = |outcome: &Outcome| {
            let placings = outcome
                .placings
                .iter()
                .map(|placing| (placing.result, placing.rank, placing.fault));
            (outcome.reason.clone(), placings.collect::<Vec<_>>())
        };
        self.outcome.is_aborted() || outcome.map(gist) == Some(gist(&self.outcome))
    }
}

/// Takes a table through entries of a journal.
pub fn play_back(table: &mut Table, journal: &str) -> Result<(), Unplayable> {
    for entry in Entry::read_all(journal) {
        let entry = entry
            .filter(|entry| entry.seat < table.seats())
            .ok_or(Unplayable::Damaged("an entry is unreadable"))?;
        table.deliver(|_, _| {});
        match entry.kind {
            EntryKind::Reply(line) if table.is_asked(entry.seat) => {
                // A mistake has its consequences at the table, and there is nobody to tell of it.
                let _ = table.reply(entry.seat, line, entry.charged_ms);
            }
            EntryKind::Forfeit(fault, detail) if !table.is_out(entry.seat) => {
                table.forfeit(entry.seat, fault, &detail.into(), entry.charged_ms)
            }
            EntryKind::Outage => {}
            EntryKind::Step(line) if table.awaits_step() => {
                table
                    .step(line)
                    .map_err(|_| Unplayable::Damaged("a step of the referee's is invalid"))?;
            }
            _ => return Err(Unplayable::Damaged("a seat acts out of turn")),
        }
    }
    Ok(())
}
