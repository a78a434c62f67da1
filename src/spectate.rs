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

/// The journal is copied in pieces, so that its match never waits long for the lock.
const PIECE_BYTES: usize = 64 << 10;

pub struct LiveMatch {
    pub id: u64,
    pub rules: Arc<Rules>,
    pub venue: VenueKind,
    pub tournament: Option<Name>,
    pub players: Vec<Name>,
    /// Each seat's, as the match began.
    pub round_trips: Vec<Option<Duration>>,
    /// That of the rules, with what distance adds.
    pub clock: TimeControl,
    pub seed: u64,
    pub started: (jiff::Timestamp, Instant),
    pub journal: Journal,
    /// Set once the match is stored.
    pub ending: OnceLock<String>,
    pub followers: Mutex<Followers>,
}

/// Each is made for its first spectator, and knows how much of the journal it has read.
#[derive(Default)]
pub struct Followers {
    filming: Option<Box<(Table, usize)>>,
    narrating: Option<Box<(Table, usize)>>,
}

impl LiveMatch {
    pub fn public_settings(&self) -> Settings {
        let mut settings = self.rules.public.clone();
        settings.set("delay", self.clock.delay_ms);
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
        let begin = || Table::filmed(&self.rules, &self.players, self.seed, false, Film::latest(PAGE));
        Some(page(self.catch_up(&mut self.followers.lock().filming, begin)?, from, true))
    }

    /// The story from a byte offset on.
    pub fn story(&self, from: usize) -> Option<String> {
        let begin = || Table::narrated(&self.rules, &self.players, self.seed, false);
        Some(self.catch_up(&mut self.followers.lock().narrating, begin)?.story()[from..].into())
    }

    fn catch_up<'a>(
        &self,
        follower: &'a mut Option<Box<(Table, usize)>>,
        begin: impl FnOnce() -> Table,
    ) -> Option<&'a Table> {
        if self.is_hidden() && self.ending.get().is_none() {
            return None;
        }
        let (table, read) = &mut **follower.get_or_insert_with(|| Box::new((begin(), 0)));
        let end = self.journal.text().len();
        while *read < end {
            let piece = self.journal.piece(*read, PIECE_BYTES);
            *read += piece.len();
            play_back(table, &piece).ok()?;
        }
        Some(table)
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
