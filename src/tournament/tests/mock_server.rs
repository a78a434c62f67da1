//! Stands in for the server in a tournament's tests.

use std::collections::VecDeque;
use std::time::Instant;

use matchline_protocol::Name;

use crate::games::{Outcome, Settings};
use crate::lobby::{Pairing, Ticket, TicketId, Venue};
use crate::tournament::state::Phase;
use crate::tournament::*;

pub const FORMATS: [Format; 6] = [
    Format::RoundRobin,
    Format::Swiss,
    Format::Knockout,
    Format::Tables,
    Format::SwissTables,
    Format::Gauntlet,
];

/// Stands for a house bot in a table of seeds.
pub const HOUSE_BOT: usize = 9999;

/// A tournament whose entrants are named by their seeds, with what a server would have stored and
/// be playing.
pub struct MockServer {
    pub tournament: Tournament,
    pub now: Instant,
    pub log: Vec<Event>,
    pub playing: VecDeque<Pairing>,
    /// The players of each match that was played, in order. The first is match 1.
    pub tables: Vec<Vec<usize>>,
    /// The public settings of each of those matches.
    pub settings: Vec<Settings>,
    pub dismissed: usize,
}

pub fn plan(game: &str, format: Format, games: u32, rounds: Option<u32>) -> Plan {
    Plan {
        games,
        rounds,
        ..Plan::new("cup".parse().unwrap(), game, format)
    }
}

pub fn name(seed: usize) -> Name {
    seed.to_string().parse().unwrap()
}

pub fn ticket_id(seed: usize) -> TicketId {
    TicketId {
        connection: seed as u64,
        number: 0,
    }
}

pub fn ticket(seed: usize, now: Instant) -> Ticket {
    Ticket {
        id: ticket_id(seed),
        name: name(seed),
        is_registered: true,
        since: now,
    }
}

pub fn fixture_of(pairing: &Pairing) -> usize {
    let Venue::Tournament { fixture, .. } = pairing.venue else {
        panic!("the pairing is not a tournament's")
    };
    fixture
}

/// The event of match `id`, if its referee failed after the first seat's reply.
pub fn referee_failure(pairing: &Pairing, id: u64) -> Event {
    let players = pairing.names();
    Event::SetAside(SetAside {
        fixture: fixture_of(pairing),
        id,
        last_acts: vec![(players[0].clone(), "sent \"inf\"".into())],
        players,
    })
}

/// Decides one of the fixtures that are set aside, if any is, and returns it. `pick` chooses the
/// fixture, and whether its first seat loses, its second, or neither.
pub fn decide_one(tournament: &mut Tournament, pick: usize, now: Instant) -> Option<SetAside> {
    let place = pick.checked_rem(tournament.set_aside().count())?;
    let set_aside = tournament.set_aside().nth(place)?.clone();
    let losers = Vec::from_iter(set_aside.players[..2].get(pick % 3).cloned());
    tournament
        .decide_set_aside(set_aside.id, &losers, now)
        .unwrap();
    Some(set_aside)
}

/// The tournament that a server has after a restart, with the log taken through its stored form.
pub fn restored(log: &[Event], now: Instant) -> Tournament {
    let stored = serde_json::to_string(log).unwrap();
    let events: Vec<Event> = serde_json::from_str(&stored).unwrap();
    Tournament::restore(events, now).unwrap()
}

/// The lower a player's seed number, the better it does.
pub fn by_seed(table: &[usize]) -> Outcome {
    let scores: Vec<_> = table.iter().map(|&seed| -(seed as i64)).collect();
    Outcome::ranked("", String::new(), &scores)
}

pub fn at_random(table: &[usize]) -> Outcome {
    let mut random = crate::games::Random::new(table[0] as u64, &table[1].to_string());
    Outcome::ranked("", String::new(), &[random.below(3), random.below(3)])
}

impl MockServer {
    pub fn new(tournament: Tournament, now: Instant) -> Self {
        Self {
            tournament,
            now,
            log: Vec::new(),
            playing: VecDeque::new(),
            tables: Vec::new(),
            settings: Vec::new(),
            dismissed: 0,
        }
    }

    pub fn start(plan: Plan, entrants: usize, absent: &[usize]) -> Self {
        let now = Instant::now();
        let tournament = Tournament::create(plan, &Default::default(), now).unwrap();
        let mut server = Self::new(tournament, now);
        for seed in (0..entrants).rev() {
            server.arrive(seed);
        }
        for &seed in absent {
            server.depart(seed);
        }
        let rating = |name: &Name| -name.as_str().parse::<f64>().unwrap();
        server.tournament.start(rating, 1, now).unwrap();
        server
    }

    pub fn arrive(&mut self, seed: usize) {
        let ticket = ticket(seed, self.now);
        self.tournament.arrive(ticket, self.now).unwrap();
    }

    pub fn depart(&mut self, seed: usize) {
        self.tournament
            .depart(&name(seed), ticket_id(seed), self.now);
    }

    pub fn open_fixtures(&self) -> usize {
        self.tournament.open_by_round.values().sum()
    }

    /// Plays up to `most` matches, or until nothing more can start.
    pub fn play(&mut self, most: usize, result: impl Fn(&[usize]) -> Outcome) {
        for played in 0.. {
            if self.playing.is_empty() {
                self.tournament.tick(self.now);
            }
            while let Some(action) = self.tournament.poll_action() {
                match action {
                    Action::Log(event) => self.log.push(event),
                    Action::Play(pairing) => self.playing.push_back(pairing),
                    Action::Dismiss { .. } => self.dismissed += 1,
                }
            }
            let Some(pairing) = self.playing.pop_front_if(|_| played < most) else {
                return;
            };
            let fixture = fixture_of(&pairing);
            let names = pairing.names();
            let seed_of = |name: &Name| name.as_str().parse().unwrap_or(HOUSE_BOT);
            let table: Vec<_> = names.iter().map(seed_of).collect();
            let id = self.tables.len() as u64 + 1;
            let event = Event::played(fixture, id, &names, &result(&table));
            self.log.extend(event.clone());
            self.tournament.match_ended(fixture, event, self.now);
            for &seed in table.iter().filter(|&&seed| seed != HOUSE_BOT) {
                self.arrive(seed);
            }
            self.tables.push(table);
            self.settings.push(pairing.rules.public.clone());
        }
    }

    pub fn finish(&mut self, result: impl Fn(&[usize]) -> Outcome) -> Vec<Standing> {
        self.play(usize::MAX, result);
        assert_eq!(self.tournament.phase, Phase::Finished);
        self.tournament.standings()
    }

    pub fn crash(&mut self) {
        self.crash_without(&[]);
    }

    /// Restarts from the log. All but the `absent` reconnect.
    pub fn crash_without(&mut self, absent: &[usize]) {
        self.tournament = restored(&self.log, self.now);
        self.tournament.load_rules(&Default::default());
        self.playing.clear();
        for seed in (0..self.tournament.entrants.len()).filter(|seed| !absent.contains(seed)) {
            self.arrive(seed);
        }
    }

    pub fn meetings(&self, a: usize, b: usize) -> usize {
        self.tables
            .iter()
            .filter(|table| table.contains(&a) && table.contains(&b))
            .count()
    }
}

pub fn points(standings: &[Standing]) -> Vec<(&str, f64)> {
    standings
        .iter()
        .map(|row| (row.name.as_str(), row.points))
        .collect()
}
