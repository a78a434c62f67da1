//! One local game.

use std::fmt;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use matchline_adapter::{Bot, Transcript};
use matchline_protocol::Name;

use super::entrant::{Entrant, Player};
use super::seat::ProcessSeat;
use crate::games::{Outcome, Placing, Rules, Table, Verdict};
use crate::lanes::Lanes;
use crate::runner::{self, Deed, Entry, HouseSeat, Journal, Occupant, Record, VenueKind};

/// All that sets one game of a series apart: the match's seed, and by how many seats the entrants are moved on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameSeed {
    pub seed: u64,
    pub rotation: usize,
}

/// What the games of a series have in common.
pub struct Fixture {
    pub rules: Rules,
    pub narrated: bool,
    /// Where transcripts go, and whether those of unremarkable games stay.
    pub save: Option<(PathBuf, bool)>,
    pub remark: Remark,
}

/// Hears what an author should know: about whom, of which kind, and what.
pub type Remark = Arc<dyn Fn(&Name, &'static str, &str) + Send + Sync>;

pub struct Game {
    pub seed: GameSeed,
    /// In seat order, as are `used` and the outcome.
    pub players: Vec<Name>,
    pub outcome: Outcome,
    pub used: Vec<Duration>,
    pub journal: String,
    pub story: String,
    started: jiff::Timestamp,
    duration: Duration,
}

impl Fixture {
    pub async fn play(&self, entrants: &[Entrant], seed: GameSeed) -> anyhow::Result<Game> {
        let (rules, mut seated) = (&self.rules, entrants.iter().collect::<Vec<_>>());
        seated.rotate_right(seed.rotation % entrants.len());
        let players: Vec<_> = seated.iter().map(|entrant| entrant.name.clone()).collect();
        let folder = self.save.as_ref().map(|(folder, _)| folder.join(format!("{}-{}", seed.seed, seed.rotation)));
        let occupy = |entrant: &&Entrant| self.occupy(entrant, seed, folder.as_deref());
        let mut occupants = seated.iter().map(occupy).collect::<anyhow::Result<Vec<_>>>()?;

        let mut table = match self.narrated || folder.is_some() {
            true => Table::narrated(rules, &players, seed.seed, true),
            false => Table::new(rules, &players, seed.seed),
        };
        let (journal, started, began) = (Journal::default(), jiff::Timestamp::now(), Instant::now());
        let played = runner::play(&mut table, rules.clock, Occupant::seats(&mut occupants), &journal).await;

        for ((occupant, entrant), placing) in occupants.into_iter().zip(seated).zip(&played.outcome.placings) {
            let Occupant::Player(mut seat) = occupant else { continue };
            let (has_printed, exit) = (seat.bot.has_printed(), seat.bot.stop().await);
            let missing = seat.warnings.iter().find(|(kind, _)| *kind == "missing").map(|(_, text)| text.clone());
            if let Some(why) =
                missing.or(exit.lacks_program().then(|| format!("it {exit}"))).filter(|_| !seat.has_spoken)
            {
                entrant.confirm_start(false).await?;
                bail!("{}: cannot start: {why}", entrant.name);
            }
            if placing.fault.is_some() && exit.has_news() {
                (self.remark)(&entrant.name, "exit", &format!("it {exit}"));
            }
            entrant.confirm_start(has_printed).await?;
        }
        let (journal, story) = (journal.text().clone(), table.story().into());
        let game = Game {
            seed,
            players,
            outcome: played.outcome,
            used: played.used,
            journal,
            story,
            started,
            duration: began.elapsed(),
        };
        match folder.zip(self.save.as_ref()) {
            Some((folder, (_, keep_all))) if *keep_all || game.needs_a_look() => {
                save(&folder, "match.txt")?.write_all(game.story.as_bytes())?
            }
            // Only the files written above are removed, in case the folder was there before.
            Some((folder, _)) => {
                game.players.iter().for_each(|name| _ = fs::remove_file(folder.join(format!("{name}.log"))));
                let _ = fs::remove_dir(folder);
            }
            None => {}
        }
        Ok(game)
    }

    fn occupy(
        &self,
        entrant: &Entrant,
        seed: GameSeed,
        folder: Option<&Path>,
    ) -> anyhow::Result<Occupant<ProcessSeat>> {
        let (game, name) = (self.rules.game, &entrant.name);
        Ok(match &entrant.player {
            Player::House(level) => {
                let own_seed = seed.seed.wrapping_add((seed.rotation as u64) << 48);
                Occupant::House(HouseSeat::new(game, *level, name, own_seed, Lanes::single()))
            }
            Player::Process(launch) => {
                let transcript = folder.map(|folder| save(folder, &format!("{name}.log"))).transpose()?;
                let mut seat =
                    ProcessSeat::new(Bot::start(launch, transcript.map(Transcript::new))?, game.blank_answers);
                let (remark, name) = (self.remark.clone(), name.clone());
                seat.listener = Box::new(move |kind, text| remark(&name, kind, text));
                Occupant::Player(seat)
            }
        })
    }
}

fn save(folder: &Path, name: &str) -> anyhow::Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(name)));
    file.with_context(|| format!("cannot save in {}; give --save a folder that can be written", folder.display()))
}

impl Game {
    pub fn record(&self, rules: &Rules, id: u64) -> Record {
        Record {
            id,
            game: rules.game.name.into(),
            rules_version: rules.game.rules_version,
            venue: VenueKind::Local,
            tournament: None,
            rated: false,
            started_ms: self.started.as_millisecond(),
            duration_ms: self.duration.as_millis() as u64,
            settings: rules.public.overlaid(&rules.secret),
            seed: self.seed.seed,
            players: self.players.clone(),
            outcome: self.outcome.clone(),
            used_ms: self.used.iter().map(|used| used.as_millis() as u64).collect(),
            void: false,
        }
    }

    /// The seat of the entrant at this place on the command line.
    pub fn seat_of(&self, entrant: usize) -> usize {
        (entrant + self.seed.rotation) % self.players.len()
    }

    pub fn placing_of(&self, entrant: usize) -> &Placing {
        &self.outcome.placings[self.seat_of(entrant)]
    }

    /// Whether the first entrant lost, or anyone was at fault.
    pub fn needs_a_look(&self) -> bool {
        self.placing_of(0).result == Verdict::Loss
            || self.outcome.placings.iter().any(|placing| placing.fault.is_some())
    }

    /// Equal for games in which everyone said the same, in whatever order their lines arrived, with the same end.
    pub fn fingerprint(&self) -> u64 {
        let mut seats = vec![DefaultHasher::new(); self.players.len()];
        for entry in Entry::read_all(&self.journal).flatten() {
            if let Deed::Reply(line) = entry.deed {
                line.hash(&mut seats[entry.seat]);
            }
        }
        let mut game = DefaultHasher::new();
        (seats.iter().map(Hasher::finish).collect::<Vec<_>>(), &self.players, &self.outcome.text).hash(&mut game);
        game.finish()
    }
}

impl GameSeed {
    /// The game `count` places later in a series. A seed is played once from each rotation of the seats.
    pub fn after(self, count: u64, seats: usize) -> Self {
        let place = (self.rotation % seats) as u64 + count;
        Self { seed: self.seed.wrapping_add(place / seats as u64), rotation: (place % seats as u64) as usize }
    }
}

impl FromStr for GameSeed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (seed, rotation) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
        let parts = seed.parse().ok().zip(rotation.parse().ok());
        parts
            .map(|(seed, rotation)| Self { seed, rotation })
            .ok_or("give a whole number, or a printed seed such as 123:1")
    }
}

impl fmt::Display for GameSeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rotation == 0 { write!(f, "{}", self.seed) } else { write!(f, "{}:{}", self.seed, self.rotation) }
    }
}
