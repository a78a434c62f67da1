//! A match that is being played. Spectators see it through a second referee, which keeps the game's
//! secrets.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use parking_lot::Mutex;
use serde::Serialize;

use super::page::{Outline, PAGE_FRAMES};
use crate::access::{Forbidden, MatchAccess, Viewer};
use crate::games::{Audience, FrameRecorder, Rules, Settings, Table, TimeControl};
use crate::runner::{Journal, VenueKind, play_back};

/// The journal is copied in pieces, so that its match never waits long for the lock.
const PIECE_BYTES: usize = 64 << 10;

pub struct LiveMatch {
    pub id: u64,
    pub rules: Arc<Rules>,
    pub venue: VenueKind,
    pub tournament: Option<Name>,
    /// Whether its tournament's deals were sealed as it began. Nothing of it is then shown live.
    pub is_sealed: bool,
    pub players: Vec<Name>,
    /// As in a [`crate::runner::Record`].
    pub versions: Vec<Option<u32>>,
    /// The round trip of each seat as the match began.
    pub round_trips: Vec<Option<Duration>>,
    /// The rules' time control, with what distance adds to it.
    pub clock: TimeControl,
    pub seed: u64,
    pub started: jiff::Timestamp,
    /// The moment of `started`, in uptime.
    pub began: Instant,
    pub journal: Journal,
    /// The outcome's text, which is set once the match is stored.
    pub outcome_text: OnceLock<String>,
    pub followers: Mutex<Followers>,
}

/// A live match as the API shows it.
#[derive(Serialize)]
pub struct LiveSummary {
    #[serde(rename = "match")]
    id: u64,
    game: &'static str,
    venue: VenueKind,
    tournament: Option<Name>,
    players: Vec<Name>,
    versions: Vec<Option<u32>>,
    settings: Settings,
    started: String,
    live: bool,
    hidden: bool,
    has_frames: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registered: Option<Vec<bool>>,
}

/// A second referee of a live match.
struct Follower {
    table: Table,
    journal_bytes_read: usize,
    /// Itself as it was about once in each page of frames, the oldest first.
    checkpoints: Vec<Follower>,
}

impl Follower {
    fn new(table: Table) -> Self {
        Self {
            table,
            journal_bytes_read: 0,
            checkpoints: Vec::new(),
        }
    }

    /// One that goes on from here, and keeps the `wanted` frames.
    fn duplicate(&self, wanted: Range<usize>) -> Self {
        Self {
            journal_bytes_read: self.journal_bytes_read,
            ..Self::new(self.table.duplicate(wanted))
        }
    }

    fn save_checkpoint_if_due(&mut self) {
        let saved = self.checkpoints.last();
        let saved_frames = saved.map_or(0, |saved| saved.table.frame_count());
        if self.table.frame_count() >= saved_frames + PAGE_FRAMES {
            self.checkpoints.push(self.duplicate(0..0));
        }
    }

    fn read_piece(&mut self, journal: &Journal) -> Option<()> {
        let piece = journal.piece(self.journal_bytes_read, PIECE_BYTES);
        self.journal_bytes_read += piece.len();
        play_back(&mut self.table, &piece).ok()
    }
}

/// One follower makes the frames, and one the story. Each is created when a spectator first needs
/// it.
#[derive(Default)]
pub struct Followers {
    for_frames: Option<Box<Follower>>,
    for_story: Option<Box<Follower>>,
}

impl LiveMatch {
    pub fn public_settings(&self) -> Settings {
        let mut settings = self.rules.public.clone();
        if self.rules.game.has_turns() && self.clock.lag_ms > 0 {
            settings.set("delay", self.clock.delay_ms);
        }
        settings
    }

    pub fn summary(&self) -> LiveSummary {
        LiveSummary {
            id: self.id,
            game: self.rules.game.name,
            venue: self.venue,
            tournament: self.tournament.clone(),
            players: self.players.clone(),
            versions: (0..self.players.len())
                .map(|seat| self.versions.get(seat).copied().flatten())
                .collect(),
            settings: self.public_settings(),
            started: self.started.to_string(),
            live: true,
            hidden: self.is_hidden(),
            has_frames: self.rules.game.has_turns(),
            registered: None,
        }
    }

    pub fn access_for(&self, viewer: &Viewer) -> MatchAccess {
        viewer.access_to_match(self.tournament.as_ref(), &self.players)
    }

    /// Fails if the viewer may see nothing of it.
    pub fn ensure_shown_to(&self, viewer: &Viewer) -> Result<MatchAccess, Forbidden> {
        viewer.ensure_match(self.id, self.tournament.as_ref(), &self.players)
    }

    /// Whether nothing can be shown before the end.
    pub fn is_hidden(&self) -> bool {
        let counts = matches!(self.venue, VenueKind::Public | VenueKind::Tournament);
        let game = self.rules.game;
        self.is_sealed || !game.has_turns() || (counts && game.hides_live_matches)
    }

    /// A page of the latest frames, which begins at `from` if that frame is still kept. This may
    /// take a while, as may [`Self::story`].
    pub fn frames(&self, from: usize) -> Option<String> {
        let begin = || self.public_table(FrameRecorder::latest(PAGE_FRAMES));
        let mut followers = self.followers.lock();
        let table = self.catch_up(&mut followers.for_frames, begin)?;
        let recorder = table.recorder()?;
        let from = from.clamp(recorder.first(), recorder.count);
        let frames = recorder.frames.iter().skip(from - recorder.first());
        Some(Outline::of(table, true).page(from, frames))
    }

    /// A page that begins at `from`, however long ago that was. The match is refereed again from the
    /// last checkpoint before it.
    pub fn earlier_frames(&self, from: usize) -> Option<String> {
        let begin = || self.public_table(FrameRecorder::latest(PAGE_FRAMES));
        let mut followers = self.followers.lock();
        let outline = Outline::of(self.catch_up(&mut followers.for_frames, begin)?, true);
        let from = from.min(outline.total);
        let wanted = from..from + PAGE_FRAMES;
        let present = followers.for_frames.as_ref()?;
        let journal_bytes = present.journal_bytes_read;
        let mut checkpoints = present.checkpoints.iter();
        let mut follower = match checkpoints.rfind(|saved| saved.table.frame_count() <= from) {
            Some(saved) => saved.duplicate(wanted),
            None => Follower::new(self.public_table(FrameRecorder::of(wanted))),
        };
        drop(followers);
        while follower.journal_bytes_read < journal_bytes
            && follower.table.frame_count() < from + PAGE_FRAMES
        {
            follower.read_piece(&self.journal)?;
        }
        let frames = follower.table.into_frames();
        Some(outline.page(from, frames.iter().take(outline.total - from)))
    }

    fn public_table(&self, recorder: FrameRecorder) -> Table {
        let (rules, players) = (&self.rules, &self.players);
        Table::recorded(rules, players, self.seed, Audience::Public, recorder)
    }

    /// The story from a byte offset on.
    pub fn story(&self, from: usize) -> Option<String> {
        let begin = || Table::narrated(&self.rules, &self.players, self.seed, Audience::Public);
        let mut followers = self.followers.lock();
        let table = self.catch_up(&mut followers.for_story, begin)?;
        Some(table.story()[from..].into())
    }

    fn catch_up<'a>(
        &self,
        follower: &'a mut Option<Box<Follower>>,
        begin: impl FnOnce() -> Table,
    ) -> Option<&'a Table> {
        if self.is_sealed || (self.is_hidden() && self.outcome_text.get().is_none()) {
            return None;
        }
        let follower = follower.get_or_insert_with(|| Box::new(Follower::new(begin())));
        let end = self.journal.published_bytes();
        while follower.journal_bytes_read < end {
            follower.read_piece(&self.journal)?;
            follower.save_checkpoint_if_due();
        }
        Some(&follower.table)
    }
}
