//! Tournaments, as pure state machines.
//!
//! All that must survive a restart is an [`Event`], and a tournament is the sum of its events. Pairings are events
//! too, so a later release may pair differently and still read an old tournament.

mod attendance;
mod event;
mod knockout;
mod progress;
mod round_robin;
mod standings;
mod swiss;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use matchline_protocol::Name;
use serde::Serialize;

use crate::games::Rules;
use crate::lobby::{Pairing, Ticket, TicketId};
pub use event::{Event, Format, Plan};
use event::{Mark, Slot};
pub use standings::Standing;

pub struct Tournament {
    pub plan: Plan,
    rules: Arc<Rules>,
    stage: Stage,
    entrants: Vec<Entrant>,
    by_name: HashMap<Name, usize>,
    /// Those who started, the top seed first.
    seeding: Vec<usize>,
    seed: u64,
    fixtures: Vec<Fixture>,
    /// How many fixtures are still to be decided.
    open: usize,
    outputs: VecDeque<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Open,
    Running,
    Paused,
    Finished,
}

struct Entrant {
    name: Name,
    withdrawn: bool,
    open: BTreeSet<usize>,
    /// Its connections that wait. It plays one match at a time.
    tickets: VecDeque<Ticket>,
    /// The fixture that it is playing.
    playing: Option<usize>,
    last_seen: Instant,
}

struct Fixture {
    slot: Slot,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Pending,
    Playing,
    /// With the match, if one was played, and a mark for each player of the slot.
    Decided(Option<u64>, Vec<Mark>),
    /// It followed from a result that was voided.
    Cancelled,
}

pub enum Output {
    /// To be stored, in this order.
    Log(Event),
    /// Report back with [`Tournament::match_ended`].
    Play(Pairing),
    Dismiss(TicketId, &'static str),
}

impl Tournament {
    pub fn create(plan: Plan, now: Instant) -> anyhow::Result<Self> {
        plan.check()?;
        let mut tournament = Self::restore([Event::Created(plan.clone())], now)?;
        tournament.outputs.push_back(Output::Log(Event::Created(plan)));
        Ok(tournament)
    }

    /// Matches that were being played are pending again. Call [`Self::tick`] to carry on.
    pub fn restore(events: impl IntoIterator<Item = Event>, now: Instant) -> anyhow::Result<Self> {
        let mut events = events.into_iter();
        let Some(Event::Created(plan)) = events.next() else { bail!("its record does not begin with its creation") };
        let mut tournament = Self {
            rules: Arc::new(plan.rules()?),
            plan,
            stage: Stage::Open,
            entrants: Vec::new(),
            by_name: HashMap::new(),
            seeding: Vec::new(),
            seed: 0,
            fixtures: Vec::new(),
            open: 0,
            outputs: VecDeque::new(),
        };
        events.for_each(|event| tournament.apply(event, now));
        Ok(tournament)
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// Starts or resumes. `rating` seeds the entrants, and `seed` draws whatever the format draws.
    pub fn start(&mut self, rating: impl Fn(&Name) -> f64, seed: u64, now: Instant) -> anyhow::Result<()> {
        match self.stage {
            Stage::Running | Stage::Finished => bail!("it has already started"),
            Stage::Paused => self.record(Event::Resumed, now),
            Stage::Open => {
                let mut seeding: Vec<_> =
                    (0..self.entrants.len()).filter(|&entrant| !self.entrants[entrant].withdrawn).collect();
                seeding.sort_by_cached_key(|&entrant| -(rating(&self.entrants[entrant].name) * 1000.0) as i64);
                self.plan.check_field(seeding.len())?;
                self.record(Event::Started { seeding, seed }, now);
            }
        }
        self.tick(now);
        Ok(())
    }

    /// Running matches finish, and no new one starts.
    pub fn pause(&mut self, now: Instant) -> anyhow::Result<()> {
        ensure!(self.stage == Stage::Running, "only a running tournament can be paused");
        self.record(Event::Paused, now);
        Ok(())
    }

    /// The entrant forfeits all that it has yet to play.
    pub fn withdraw(&mut self, name: &Name, now: Instant) -> anyhow::Result<()> {
        let entrant = self.find(name)?;
        self.record(Event::Withdrawn { entrant }, now);
        self.dismiss(entrant, "withdrawn");
        self.tick(now);
        Ok(())
    }

    /// Strikes a match out, to be played again. Returns it with all that had followed from it.
    pub fn void(&mut self, id: u64, now: Instant) -> anyhow::Result<Vec<u64>> {
        let fixture = self.fixtures.iter().position(|fixture| fixture.played_as() == Some(id));
        let fixture = fixture.with_context(|| format!("match {id} is not a finished match that counts in it"))?;
        let matches = self.reopen(fixture, now)?;
        self.tick(now);
        Ok(matches)
    }

    /// Takes back a withdrawal, and has the entrant's forfeits played after all. Returns the matches that this voids.
    pub fn reinstate(&mut self, name: &Name, now: Instant) -> anyhow::Result<Vec<u64>> {
        let (entrant, mut matches) = (self.find(name)?, Vec::new());
        ensure!(self.stage == Stage::Open || self.seeding.contains(&entrant), "it started without {name}");
        let is_forfeit = |fixture: &Fixture| fixture.marks().any(|mark| mark == (entrant, &Mark::Forfeit));
        while let Some(fixture) = self.fixtures.iter().position(is_forfeit) {
            matches.extend(self.reopen(fixture, now)?);
        }
        self.record(Event::Reinstated { entrant }, now);
        self.tick(now);
        Ok(matches)
    }

    fn reopen(&mut self, fixture: usize, now: Instant) -> anyhow::Result<Vec<u64>> {
        let cancelled =
            if self.plan.format == Format::Knockout { knockout::dependents(self, fixture) } else { Vec::new() };
        let is_playing = cancelled.iter().any(|&fixture| self.fixtures[fixture].state == State::Playing);
        ensure!(
            !is_playing,
            "a match that follows from it is being played; pause, wait for that one to end, and try again"
        );
        let matches: Vec<_> =
            [fixture].iter().chain(&cancelled).filter_map(|&fixture| self.fixtures[fixture].played_as()).collect();
        self.record(Event::Voided { fixture, cancelled, matches: matches.clone() }, now);
        Ok(matches)
    }

    fn find(&self, name: &Name) -> anyhow::Result<usize> {
        self.by_name
            .get(name)
            .copied()
            .with_context(|| format!("{name} has not entered; `tournament status` lists who has"))
    }

    /// `result` is the match's event, already stored. Without one, the fixture is played again.
    pub fn match_ended(&mut self, fixture: usize, result: Option<Event>, now: Instant) {
        let players = self.fixtures[fixture].slot.players.clone();
        if self.fixtures[fixture].state == State::Playing {
            self.fixtures[fixture].state = State::Pending;
        }
        result.into_iter().for_each(|event| self.apply(event, now));
        self.release(fixture, &players, now);
        self.extend_schedule(now);
        players.into_iter().for_each(|entrant| self.dispatch(entrant));
    }

    /// Schedules, starts and forfeits whatever is due. Call it a few times a second.
    pub fn tick(&mut self, now: Instant) {
        if self.stage == Stage::Running {
            self.settle_absences(now);
            self.extend_schedule(now);
            (0..self.entrants.len()).for_each(|entrant| self.dispatch(entrant));
        }
    }

    fn extend_schedule(&mut self, now: Instant) {
        while self.stage == Stage::Running {
            let slots = match self.plan.format {
                Format::RoundRobin if self.fixtures.is_empty() => round_robin::schedule(self),
                Format::Tables if self.fixtures.is_empty() => tables::schedule(self),
                Format::Swiss if self.open == 0 => swiss::next_round(self),
                Format::Knockout => knockout::next_games(self),
                _ => Vec::new(),
            };
            if !slots.is_empty() {
                self.record(Event::Scheduled { slots }, now);
            } else if self.open > 0 {
                break;
            } else {
                self.record(Event::Finished, now);
                (0..self.entrants.len()).for_each(|entrant| self.dismiss(entrant, "tournament-over"));
            }
        }
    }

    fn record(&mut self, event: Event, now: Instant) {
        self.outputs.push_back(Output::Log(event.clone()));
        self.apply(event, now);
    }

    fn apply(&mut self, event: Event, now: Instant) {
        match event {
            Event::Created(_) => {}
            Event::Entered { name } => {
                self.by_name.insert(name.clone(), self.entrants.len());
                let (open, tickets) = Default::default();
                self.entrants.push(Entrant { name, withdrawn: false, open, tickets, playing: None, last_seen: now });
            }
            Event::Started { seeding, seed } => {
                (self.seeding, self.seed) = (seeding, seed);
                self.resume(now);
            }
            Event::Paused => self.stage = Stage::Paused,
            Event::Resumed => self.resume(now),
            Event::Finished => self.stage = Stage::Finished,
            Event::Withdrawn { entrant } => self.entrants[entrant].withdrawn = true,
            Event::Reinstated { entrant } => {
                (self.entrants[entrant].withdrawn, self.entrants[entrant].last_seen) = (false, now)
            }
            Event::Scheduled { slots } => slots.into_iter().for_each(|slot| self.add(slot)),
            Event::Played { fixture, id, marks } => self.decide(fixture, Some(id), |name| {
                marks.iter().find(|(player, _)| player == name).map_or(Mark::Forfeit, |(_, mark)| mark.clone())
            }),
            Event::Forfeited { fixture, absent } => {
                self.decide(fixture, None, |name| if absent.contains(name) { Mark::Forfeit } else { Mark::Walkover });
            }
            Event::Voided { fixture, cancelled, .. } => {
                cancelled.into_iter().for_each(|fixture| self.set_state(fixture, State::Cancelled));
                self.set_state(fixture, State::Pending);
                // Its players have gone home.
                if self.stage == Stage::Finished {
                    self.stage = Stage::Paused;
                }
            }
        }
    }

    fn resume(&mut self, now: Instant) {
        self.stage = Stage::Running;
        self.excuse_everyone(now);
    }

    fn add(&mut self, slot: Slot) {
        let is_bye = slot.players.len() == 1 && self.plan.format != Format::Tables;
        self.fixtures.push(Fixture { slot, state: State::Cancelled });
        self.set_state(
            self.fixtures.len() - 1,
            if is_bye { State::Decided(None, vec![Mark::Walkover]) } else { State::Pending },
        );
    }

    /// A fixture that is not open keeps its state, so nothing can count twice.
    fn decide(&mut self, fixture: usize, id: Option<u64>, mark: impl Fn(&Name) -> Mark) {
        if self.fixtures[fixture].is_open() {
            let marks = self.fixtures[fixture].slot.players.iter().map(|&entrant| mark(&self.entrants[entrant].name));
            self.set_state(fixture, State::Decided(id, marks.collect()));
        }
    }

    fn set_state(&mut self, index: usize, state: State) {
        let fixture = &mut self.fixtures[index];
        self.open -= usize::from(fixture.is_open());
        fixture.state = state;
        self.open += usize::from(fixture.is_open());
        for &entrant in &fixture.slot.players {
            let open = &mut self.entrants[entrant].open;
            if fixture.is_open() {
                open.insert(index)
            } else {
                open.remove(&index)
            };
        }
    }

    /// The games of one pairing, with the seats alternating.
    fn duel(&self, round: u32, table: u32, pair: &[usize]) -> Vec<Slot> {
        let slot = |game: u32| {
            let mut players = pair.to_vec();
            players.rotate_left(game as usize % pair.len());
            Slot { round, table, players }
        };
        (0..self.plan.games).map(slot).collect()
    }
}

impl Fixture {
    fn is_open(&self) -> bool {
        matches!(self.state, State::Pending | State::Playing)
    }

    fn played_as(&self) -> Option<u64> {
        if let State::Decided(id, _) = self.state { id } else { None }
    }

    /// Each player with its mark, once it is decided.
    fn marks(&self) -> impl Iterator<Item = (usize, &Mark)> {
        let marks = if let State::Decided(_, marks) = &self.state { &marks[..] } else { &[] };
        self.slot.players.iter().copied().zip(marks)
    }
}
