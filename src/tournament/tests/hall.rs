//! Stands in for the server.

use std::collections::VecDeque;
use std::time::Instant;

use matchline_protocol::Name;

use crate::games::Outcome;
use crate::lobby::{Pairing, Ticket, TicketId, Venue};
use crate::tournament::state::Phase;
use crate::tournament::*;

/// A tournament whose entrants are named by their seeds, with what a server would have stored and
/// be playing.
pub struct Hall {
    pub tournament: Tournament,
    pub now: Instant,
    pub log: Vec<Event>,
    pub playing: VecDeque<Pairing>,
    /// The tables that were played, in order, which numbers them from 1.
    pub tables: Vec<Vec<usize>>,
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

pub fn by_seed(table: &[usize]) -> Outcome {
    Outcome::ranked(
        "",
        String::new(),
        &table.iter().map(|&seed| -(seed as i64)).collect::<Vec<_>>(),
    )
}

pub fn by_lot(table: &[usize]) -> Outcome {
    let mut random = crate::games::Random::new(table[0] as u64, &table[1].to_string());
    Outcome::ranked("", String::new(), &[random.below(3), random.below(3)])
}

impl Hall {
    pub fn start(plan: Plan, entrants: usize, absent: &[usize]) -> Self {
        let now = Instant::now();
        let tournament = Tournament::create(plan, &Default::default(), now).unwrap();
        let mut hall = Self {
            tournament,
            now,
            log: Vec::new(),
            playing: VecDeque::new(),
            tables: Vec::new(),
            dismissed: 0,
        };
        for seed in (0..entrants).rev() {
            hall.arrive(seed);
        }
        for &seed in absent {
            hall.depart(seed);
        }
        hall.tournament
            .start(|name| -name.as_str().parse::<f64>().unwrap(), 1, now)
            .unwrap();
        hall
    }

    pub fn arrive(&mut self, seed: usize) {
        let id = TicketId {
            connection: seed as u64,
            number: 0,
        };
        self.tournament
            .arrive(
                Ticket {
                    id,
                    name: name(seed),
                    is_registered: true,
                    rating: 0.0,
                    since: self.now,
                },
                self.now,
            )
            .unwrap();
    }

    pub fn depart(&mut self, seed: usize) {
        self.tournament.depart(
            &name(seed),
            TicketId {
                connection: seed as u64,
                number: 0,
            },
            self.now,
        );
    }

    pub fn open(&self) -> usize {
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
            let Venue::Tournament { fixture, .. } = pairing.venue else {
                panic!()
            };
            let table: Vec<_> = pairing
                .names()
                .iter()
                .map(|name| name.as_str().parse().unwrap_or(9999))
                .collect();
            let event = Event::played(
                fixture,
                self.tables.len() as u64 + 1,
                &pairing.names(),
                &result(&table),
            );
            self.log.extend(event.clone());
            self.tournament.match_ended(fixture, event, self.now);
            for &seed in table.iter().filter(|&&seed| seed != 9999) {
                self.arrive(seed);
            }
            self.tables.push(table);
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

    /// All but the `absent` reconnect.
    pub fn crash_without(&mut self, absent: &[usize]) {
        let stored = serde_json::to_string(&self.log).unwrap();
        self.tournament = Tournament::restore(
            serde_json::from_str::<Vec<Event>>(&stored).unwrap(),
            self.now,
        )
        .unwrap();
        self.tournament.take_up(&Default::default());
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
