//! What spectators see of a match.
//!
//! They never touch the match itself. A second referee follows its journal, and is told to keep the secrets.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::games::{Film, Rules, Settings, Table, TimeControl};
use crate::runner::{Journal, Record, Unplayable, VenueKind, play_back};

/// Ten seconds of a battle.
pub const PAGE: usize = 1200;

/// The most that distance adds to `delay`.
const MOST_LAG: Duration = Duration::from_millis(250);

pub struct LiveMatch {
    pub id: u64,
    pub rules: Arc<Rules>,
    pub venue: VenueKind,
    pub tournament: Option<Name>,
    pub players: Vec<Name>,
    /// Each seat's, as the match began.
    pub round_trips: Vec<Option<Duration>>,
    pub seed: u64,
    pub started: (jiff::Timestamp, Instant),
    pub journal: Journal,
    /// Set once the match is stored.
    pub ending: OnceLock<String>,
    /// Made for the first spectator, with how much of the journal it has read.
    pub follower: Mutex<Option<Box<(Table, usize)>>>,
}

impl LiveMatch {
    /// Every seat gets the longest round trip free, so distance costs nobody time and feigning it gains nothing.
    pub fn clock(&self) -> TimeControl {
        let lag = self.round_trips.iter().flatten().max().map_or(Duration::ZERO, |&longest| longest.min(MOST_LAG));
        self.rules.clock.with_more_delay(lag.as_millis() as u64)
    }

    pub fn public_settings(&self) -> Settings {
        let mut settings = self.rules.public.clone();
        settings.set("delay", self.clock().delay_ms);
        settings
    }

    pub fn to_json(&self) -> Value {
        json!({
            "match": self.id,
            "game": self.rules.game.name,
            "venue": self.venue,
            "tournament": self.tournament,
            "players": self.players,
            "settings": self.public_settings(),
            "started": self.started.0.to_string(),
            "live": true,
            "hidden": self.is_hidden(),
        })
    }

    /// Whether nothing can be shown before the end.
    pub fn is_hidden(&self) -> bool {
        self.rules.game.hides_contests && matches!(self.venue, VenueKind::Public | VenueKind::Tournament)
    }

    /// The latest frames, from `from` if they reach back so far. This may take a while, as may [`Self::story`].
    pub fn frames(&self, from: usize) -> Option<String> {
        self.follow(|table| page(table, from, true))
    }

    /// The story from a byte offset on.
    pub fn story(&self, from: usize) -> Option<String> {
        self.follow(|table| table.story()[from..].into())
    }

    fn follow(&self, look: impl FnOnce(&Table) -> String) -> Option<String> {
        if self.is_hidden() && self.ending.get().is_none() {
            return None;
        }
        let mut follower = self.follower.lock();
        let begin = || Box::new((Table::filmed(&self.rules, &self.players, self.seed, false, Film::latest(PAGE)), 0));
        let (table, read) = &mut **follower.get_or_insert_with(begin);
        let news = self.journal.text()[*read..].to_owned();
        *read += news.len();
        play_back(table, &news).ok()?;
        Some(look(table))
    }
}

/// Frames of a finished match, with its secrets.
pub fn stored_frames(record: &Record, journal: &str, wanted: Range<usize>) -> Result<String, Unplayable> {
    let mut table = Table::filmed(&record.rules()?, &record.players, record.seed, true, Film::of(wanted));
    play_back(&mut table, journal)?;
    Ok(page(&table, 0, false))
}

fn page(table: &Table, from: usize, is_live: bool) -> String {
    let Some(film) = table.film() else { return "null".into() };
    let (from, total, scene) = (from.clamp(film.first(), film.count), film.count, table.scene());
    let frames = film.frames.iter().skip(from - film.first()).map(String::as_str).collect::<Vec<_>>().join(",");
    format!(r#"{{"live":{is_live},"from":{from},"total":{total},"scene":{scene},"frames":[{frames}]}}"#)
}
