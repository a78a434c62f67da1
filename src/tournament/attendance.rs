//! Tracks which entrants are connected, and starts the matches whose players are free.

use std::sync::Arc;
use std::time::Instant;

use anyhow::ensure;
use matchline_protocol::Name;

use super::event::Event;
use super::fixture::FixtureState;
use super::state::{Action, Phase, Tournament};
use crate::games::{Level, Rules};
use crate::lobby::{Dismissal, Pairing, Participant, Ticket, TicketId, Venue};

impl Tournament {
    /// Enters the ticket's holder if it is new, and lets it wait for its next match.
    pub fn arrive(&mut self, ticket: Ticket, now: Instant) -> anyhow::Result<()> {
        let name = &self.plan.name;
        ensure!(
            !self.plan.hosted,
            "{name} is played by bots that are handed in; hand yours in with --submit DIR"
        );
        if !self.is_over() {
            self.rules()?;
        }
        if !self.by_name.contains_key(&ticket.name) {
            self.enter_on_arrival(&ticket.name, now)?;
        }
        let entrant = self.by_name[&ticket.name];
        let dismissal = self.dismissal_on_arrival(&ticket.name);
        self.entrants[entrant].tickets.push_back(ticket);
        self.update_waiting(entrant);
        if let Some(reason) = dismissal {
            self.dismiss(entrant, reason);
        } else if self.phase != Phase::Open {
            if !self.entrants[entrant].has_appeared || self.entrants[entrant].is_missing {
                let entrants = vec![entrant];
                self.record(Event::Appeared { entrants }, now);
            }
            self.start_next_fixture(entrant, now);
        }
        Ok(())
    }

    /// Why this player would be sent away at once.
    pub fn dismissal_on_arrival(&self, name: &Name) -> Option<Dismissal> {
        if self.is_withdrawn(name) {
            Some(Dismissal::Withdrawn)
        } else {
            self.is_over().then_some(Dismissal::TournamentOver)
        }
    }

    pub fn depart(&mut self, name: &Name, ticket: TicketId, now: Instant) {
        if let Some(&entrant) = self.by_name.get(name) {
            self.entrants[entrant]
                .tickets
                .retain(|waiting| waiting.id != ticket);
            self.entrants[entrant].last_seen = now;
            self.update_waiting(entrant);
        }
    }

    /// How many entrants are connected and wait for a match.
    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// Must be called after each change to an entrant's `tickets` or `playing`.
    fn update_waiting(&mut self, entrant: usize) {
        if self.entrants[entrant].is_connected() && self.entrants[entrant].is_free() {
            self.waiting.insert(entrant);
        } else {
            self.waiting.remove(&entrant);
        }
    }

    pub(super) fn dismiss(&mut self, entrant: usize, reason: Dismissal) {
        for ticket in self.entrants[entrant].tickets.drain(..) {
            let ticket = ticket.id;
            self.actions.push_back(Action::Dismiss { ticket, reason });
        }
        self.update_waiting(entrant);
    }

    pub(super) fn dismiss_everyone(&mut self) {
        for entrant in 0..self.entrants.len() {
            self.dismiss(entrant, Dismissal::TournamentOver);
        }
    }

    pub(super) fn free_players(&mut self, fixture: usize, players: &[usize], now: Instant) {
        for &entrant in players {
            if self.entrants[entrant].playing == Some(fixture) {
                self.entrants[entrant].playing = None;
                self.entrants[entrant].last_seen = now;
                self.update_waiting(entrant);
            }
        }
    }

    /// Starts the first of an entrant's fixtures whose players are all free. A bye is granted only
    /// while its player is free, too.
    pub(super) fn start_next_fixture(&mut self, entrant: usize, now: Instant) {
        // A house bot's matches are started for its opponents.
        if !self.is_under_way() || self.entrants[entrant].house.is_some() {
            return;
        }
        while self.entrants[entrant].is_free()
            && let Some(fixture) = self.first_ready_fixture(entrant)
        {
            if self.is_bye(&self.fixtures[fixture].matchup) {
                self.forfeit(fixture, &[], now);
            } else {
                let players = self.players(fixture).to_vec();
                self.start_match(fixture, &players);
            }
        }
    }

    fn first_ready_fixture(&self, entrant: usize) -> Option<usize> {
        let is_free = |&player: &usize| self.entrants[player].is_free();
        let mut open = self.entrants[entrant].open.iter().copied();
        open.find(|&fixture| self.is_released(fixture) && self.players(fixture).iter().all(is_free))
    }

    /// House bots take the seats of the players who are not `present`. A baseline that is a house
    /// bot takes every seat but its opponent's.
    pub(super) fn start_match(&mut self, fixture: usize, present: &[usize]) {
        let Some(rules) = self.rules_for(fixture, present.len()) else {
            return;
        };
        self.fixtures[fixture].state = FixtureState::Playing;
        let mut seats = Vec::new();
        for &player in present {
            let entrant = &mut self.entrants[player];
            if let Some(level) = entrant.house {
                seats.extend((1..rules.seats).map(|_| Participant::House(level)));
            } else if let Some(&version) = self.versions.get(&entrant.name) {
                seats.push(Participant::Hosted {
                    name: entrant.name.clone(),
                    version,
                });
            } else {
                entrant.playing = Some(fixture);
                seats.extend(entrant.tickets.pop_front().map(Participant::Player));
                self.update_waiting(player);
            }
        }
        seats.resize_with(rules.seats, || Participant::House(Level::Strong));
        let venue = Venue::Tournament {
            name: self.plan.name.clone(),
            fixture,
        };
        self.actions.push_back(Action::Play(Pairing {
            rules,
            venue,
            seats,
            seed: self.seed_of(fixture),
        }));
    }

    /// The rules for a match of `present` entrants, or `None` if it cannot be played. In a game
    /// without house bots, the table shrinks to fit them.
    pub(super) fn rules_for(&self, fixture: usize, present: usize) -> Option<Arc<Rules>> {
        let round = self.fixtures[fixture].matchup.round;
        let variant = self.plan.variant_of(round, self.games_before[fixture]);
        let rules = self.rules.get(variant as usize)?.clone();
        if present == rules.seats || rules.game.source.has_house() {
            return Some(rules);
        }
        rules.with_seats(present).ok().map(Arc::new)
    }
}
