//! A finished local game, and the seed that plays it again.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;
use std::time::Duration;

use matchline_protocol::Name;

use crate::games::{Outcome, Placing, Rules, Verdict};
use crate::runner::{Entry, EntryKind, Record, VenueKind};

/// What sets one game of a series apart: the match's seed, and by how many seats the bots are
/// rotated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameSeed {
    pub seed: u64,
    pub rotation: usize,
}

pub struct PlayedGame {
    pub seed: GameSeed,
    /// In seat order, as are `used` and the outcome.
    pub players: Vec<Name>,
    pub outcome: Outcome,
    pub used: Vec<Duration>,
    /// For each seat, how many runs of its directory bot failed.
    pub failed_runs: Vec<usize>,
    /// Whether a bot lost on time after waiting long for a core.
    pub is_decided_by_load: bool,
    pub journal: String,
    pub replay_extension: Option<String>,
    pub story: String,
    pub started: jiff::Timestamp,
    pub duration: Duration,
}

impl PlayedGame {
    pub fn record(&self, rules: &Rules, id: u64) -> Record {
        Record {
            id,
            game: rules.game.name.into(),
            rules_version: rules.version,
            venue: VenueKind::Local,
            tournament: None,
            rated: false,
            started_ms: self.started.as_millisecond(),
            duration_ms: self.duration.as_millis() as u64,
            settings: rules.public.overlaid(&rules.secret),
            seed: self.seed.seed,
            players: self.players.clone(),
            outcome: self.outcome.clone(),
            used_ms: self
                .used
                .iter()
                .map(|used| used.as_millis() as u64)
                .collect(),
            provenance: rules
                .setup
                .program()
                .map(|program| program.provenance.clone()),
            diagnosis: None,
            replay_extension: self.replay_extension.clone(),
            round_trips_ms: Vec::new(),
            versions: Vec::new(),
            is_erased: false,
            void: false,
        }
    }

    /// The seat of the bot at this place on the command line.
    pub fn seat_of(&self, bot: usize) -> usize {
        (bot + self.seed.rotation) % self.players.len()
    }

    pub fn placing_of(&self, bot: usize) -> &Placing {
        &self.outcome.placings[self.seat_of(bot)]
    }

    /// The players in the order that `play` needs them in, to give this game from its seed.
    pub fn table(&self) -> Vec<&str> {
        (0..self.players.len())
            .map(|bot| self.players[self.seat_of(bot)].as_str())
            .collect()
    }

    /// Whether the author may want to look at the game: the first bot lost, or any was at fault.
    pub fn is_notable(&self) -> bool {
        self.placing_of(0).result == Verdict::Loss || self.has_fault()
    }

    pub fn has_fault(&self) -> bool {
        let placings = &self.outcome.placings;
        placings.iter().any(|placing| placing.fault.is_some())
            || self.failed_runs.iter().any(|&count| count > 0)
    }

    /// A hash that is equal for games with the same replies and the same end, in whatever order the
    /// seats' lines arrived.
    pub fn fingerprint(&self) -> u64 {
        let mut seats = vec![DefaultHasher::new(); self.players.len()];
        for entry in Entry::read_all(&self.journal).flatten() {
            if let EntryKind::Reply(line) = entry.kind {
                // How an engine's bot's lines are grouped into entries is a matter of timing.
                match line
                    .strip_prefix("[\"")
                    .and_then(|it| it.strip_suffix("\"]"))
                {
                    Some(lines) => lines
                        .split("\",\"")
                        .for_each(|it| it.hash(&mut seats[entry.seat])),
                    None => line.hash(&mut seats[entry.seat]),
                }
            }
        }
        let mut game = DefaultHasher::new();
        let replies: Vec<_> = seats.iter().map(Hasher::finish).collect();
        replies.hash(&mut game);
        self.players.hash(&mut game);
        self.outcome.text.hash(&mut game);
        game.finish()
    }
}

impl GameSeed {
    /// The game `count` places later in a series. A seed is played once from each rotation of the
    /// seats.
    pub fn after(self, count: u64, seats: usize) -> Self {
        let place = (self.rotation % seats) as u64 + count;
        Self {
            seed: self.seed.wrapping_add(place / seats as u64),
            rotation: (place % seats as u64) as usize,
        }
    }
}

impl FromStr for GameSeed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (seed, rotation) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
        match (seed.parse(), rotation.parse()) {
            (Ok(seed), Ok(rotation)) => Ok(Self { seed, rotation }),
            _ => Err("give a whole number, or a printed seed such as 123:1"),
        }
    }
}

impl fmt::Display for GameSeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rotation == 0 {
            write!(f, "{}", self.seed)
        } else {
            write!(f, "{}:{}", self.seed, self.rotation)
        }
    }
}
