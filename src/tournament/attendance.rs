//! Who is there: starting the matches whose players are free, and forfeiting those who stay away.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::{Entrant, Event, Output, Stage, State, Tournament};
use crate::games::Level;
use crate::lobby::{Pairing, Ticket, TicketId, Venue};

const MOST_ENTRANTS: usize = 2048;

impl Tournament {
    /// Enters the ticket's holder if it is new, and lets it wait for its next match.
    pub fn arrive(&mut self, ticket: Ticket, now: Instant) -> anyhow::Result<()> {
        if !self.by_name.contains_key(&ticket.name) {
            ensure!(
                self.stage == Stage::Open,
                "{} has started without {}; check the name, or ask the organiser",
                self.plan.name,
                ticket.name
            );
            ensure!(self.entrants.len() < MOST_ENTRANTS, "{} is full, with {MOST_ENTRANTS} entrants", self.plan.name);
            self.record(Event::Entered { name: ticket.name.clone() }, now);
        }
        let entrant = self.by_name[&ticket.name];
        self.entrants[entrant].tickets.push_back(ticket);
        match self.stage {
            _ if self.entrants[entrant].withdrawn => self.dismiss(entrant, "withdrawn"),
            Stage::Finished => self.dismiss(entrant, "tournament-over"),
            _ => self.dispatch(entrant),
        }
        Ok(())
    }

    pub fn depart(&mut self, name: &matchline_protocol::Name, ticket: TicketId, now: Instant) {
        if let Some(entrant) = self.by_name.get(name).map(|&entrant| &mut self.entrants[entrant]) {
            entrant.tickets.retain(|waiting| waiting.id != ticket);
            entrant.last_seen = now;
        }
    }

    /// How many entrants wait for a match, and how many a match needs.
    pub fn crowd(&self) -> (usize, usize) {
        (self.entrants.iter().filter(|entrant| entrant.is_free()).count(), self.rules.seats)
    }

    pub(super) fn dismiss(&mut self, entrant: usize, reason: &'static str) {
        self.outputs.extend(self.entrants[entrant].tickets.drain(..).map(|ticket| Output::Dismiss(ticket.id, reason)));
    }

    pub(super) fn release(&mut self, fixture: usize, players: &[usize], now: Instant) {
        for &entrant in players {
            let entrant = &mut self.entrants[entrant];
            if entrant.playing.take_if(|playing| *playing == fixture).is_some() {
                entrant.last_seen = now;
            }
        }
    }

    /// Starts the first of an entrant's fixtures whose players are all free.
    pub(super) fn dispatch(&mut self, entrant: usize) {
        if self.stage != Stage::Running || !self.entrants[entrant].is_free() {
            return;
        }
        let is_ready = |&fixture: &usize| self.players(fixture).iter().all(|&player| self.entrants[player].is_free());
        if let Some(fixture) = self.entrants[entrant].open.iter().copied().find(is_ready) {
            let players = self.players(fixture).to_vec();
            self.begin(fixture, &players);
        }
    }

    /// House bots take the seats of those who are not `present`.
    fn begin(&mut self, fixture: usize, present: &[usize]) {
        self.fixtures[fixture].state = State::Playing;
        let mut tickets = Vec::new();
        for &entrant in present {
            self.entrants[entrant].playing = Some(fixture);
            tickets.extend(self.entrants[entrant].tickets.pop_front());
        }
        let venue = Venue::Tournament { name: self.plan.name.clone(), fixture };
        self.outputs.push_back(Output::Play(Pairing::new(self.rules.clone(), venue, tickets, Level::Strong)));
    }

    /// Starts the wait afresh, after a time in which nobody could be expected to be there.
    pub fn excuse_everyone(&mut self, now: Instant) {
        self.entrants.iter_mut().for_each(|entrant| entrant.last_seen = now);
    }

    /// A forfeit waits until the others in the fixture have nothing else to play, so that who comes back has lost as
    /// little as can be. While nobody at all is there, the fault is likelier the network's, and nobody forfeits.
    pub(super) fn settle_absences(&mut self, now: Instant) {
        if !self.entrants.iter().any(Entrant::is_present) {
            self.excuse_everyone(now);
        }
        let wait = Duration::from_millis(self.plan.wait_ms);
        let is_overdue =
            |entrant: &Entrant| !entrant.is_present() && now.saturating_duration_since(entrant.last_seen) >= wait;
        let is_gone: Vec<_> = self.entrants.iter().map(|entrant| entrant.withdrawn || is_overdue(entrant)).collect();
        let gone = self.entrants.iter().zip(&is_gone).filter(|(_, is_gone)| **is_gone);
        let affected: BTreeSet<_> = gone.flat_map(|(entrant, _)| entrant.open.iter().copied()).collect();
        if affected.is_empty() {
            return;
        }
        let is_playable = |&fixture: &usize| self.players(fixture).iter().all(|&player| !is_gone[player]);
        let is_busy: Vec<_> = self.entrants.iter().map(|entrant| entrant.open.iter().any(is_playable)).collect();
        let (anyone_present, anyone_busy) = (self.entrants.iter().any(Entrant::is_present), is_busy.contains(&true));
        for fixture in affected {
            let (absent, rest): (Vec<usize>, Vec<usize>) =
                self.players(fixture).iter().partition(|&&player| is_gone[player]);
            let (is_final, is_walkover) = (
                absent.iter().all(|&player| self.entrants[player].withdrawn),
                rest.is_empty() || self.rules.seats == 2,
            );
            let rest_is_idle = rest.iter().all(|&player| self.entrants[player].is_free() && !is_busy[player]);
            let is_due = is_final && is_walkover && rest.iter().all(|&player| self.entrants[player].is_present())
                || anyone_present && rest_is_idle && !(rest.is_empty() && anyone_busy);
            match self.fixtures[fixture].state {
                State::Pending if is_due && is_walkover => {
                    let absent = absent.iter().map(|&player| self.entrants[player].name.clone()).collect();
                    self.record(Event::Forfeited { fixture, absent }, now);
                }
                State::Pending if is_due => self.begin(fixture, &rest),
                _ => {}
            }
        }
    }

    fn players(&self, fixture: usize) -> &[usize] {
        &self.fixtures[fixture].slot.players
    }
}

impl Entrant {
    fn is_free(&self) -> bool {
        self.playing.is_none() && !self.tickets.is_empty()
    }

    pub(super) fn is_present(&self) -> bool {
        self.playing.is_some() || !self.tickets.is_empty()
    }
}
