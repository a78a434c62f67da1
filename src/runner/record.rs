//! A finished match as it is kept, and the playing back of one.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Deed, Entry};
use crate::games::{self, Outcome, Placing, Rules, SettingError, Settings, Table, UnknownGame};

/// All about a match but its journal. Databases hold this as JSON, so fields may be added but never changed.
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
    /// An organiser has struck it from its tournament.
    #[serde(skip)]
    pub void: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VenueKind {
    Public,
    Room,
    House,
    Tournament,
    /// Played with no server, and never stored.
    Local,
}

#[derive(Debug, thiserror::Error)]
pub enum Unplayable {
    #[error(transparent)]
    Game(#[from] UnknownGame),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("it was played under newer rules; use a newer Matchline")]
    NewerRules,
    #[error("its record is damaged: {0}")]
    Damaged(&'static str),
}

impl Record {
    /// As the command line and the web show it.
    pub fn to_json(&self) -> Value {
        let each = |field: fn(&Placing) -> Value| self.outcome.placings.iter().map(field).collect::<Value>();
        json!({
            "match": self.id,
            "game": self.game,
            "venue": self.venue,
            "tournament": self.tournament,
            "rated": self.rated,
            "void": self.void,
            "started": self.started().to_string(),
            "duration_ms": self.duration_ms,
            "settings": self.settings,
            // As text, because JavaScript would round it.
            "seed": self.seed.to_string(),
            "players": self.players,
            "results": each(|placing| json!(placing.result)),
            "ranks": each(|placing| json!(placing.rank)),
            "roles": each(|placing| json!(placing.role)),
            "faults": each(|placing| json!(placing.fault)),
            "used_ms": self.used_ms,
            "reason": self.outcome.reason,
            "text": self.outcome.text,
        })
    }

    pub fn started(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.started_ms).unwrap_or_default()
    }

    pub fn rules(&self) -> Result<Rules, Unplayable> {
        let game = games::find(&self.game)?;
        let rules = Rules::new(game, self.settings.clone())?;
        match () {
            () if self.rules_version > game.rules_version => Err(Unplayable::NewerRules),
            () if self.players.len() != rules.seats => Err(Unplayable::Damaged("the players do not fill the seats")),
            () => Ok(rules),
        }
    }

    /// Referees the match again, and checks that it ends as recorded.
    pub fn replay(&self, journal: &str) -> Result<Table, Unplayable> {
        let mut table = Table::narrated(&self.rules()?, &self.players, self.seed, true);
        play_back(&mut table, journal)?;
        // The wording for people may improve between releases; the result may not change.
        let gist = |outcome: &Outcome| {
            let placings = outcome.placings.iter().map(|placing| (placing.result, placing.rank, placing.fault));
            (outcome.reason.clone(), placings.collect::<Vec<_>>())
        };
        match self.outcome.is_aborted() || table.outcome().map(gist) == Some(gist(&self.outcome)) {
            true => Ok(table),
            false => Err(Unplayable::Damaged("the referee comes to another result")),
        }
    }
}

/// Takes a table through entries of a journal.
pub fn play_back(table: &mut Table, journal: &str) -> Result<(), Unplayable> {
    for entry in Entry::read_all(journal) {
        let entry =
            entry.filter(|entry| entry.seat < table.seats()).ok_or(Unplayable::Damaged("an entry is unreadable"))?;
        table.deliver(|_, _| {});
        match entry.deed {
            Deed::Reply(line) if table.is_asked(entry.seat) => _ = table.reply(entry.seat, line, entry.charged_ms),
            Deed::Forfeit(fault, detail) if !table.is_out(entry.seat) => {
                table.forfeit(entry.seat, fault, detail, entry.charged_ms)
            }
            _ => return Err(Unplayable::Damaged("a seat acts out of turn")),
        }
    }
    Ok(())
}
