//! Challenges that wait for an answer, and players who take any challenge.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use super::{Dismissal, Pairing, Refusal, Ticket, TicketId, Venue};
use crate::games::{Level, Rules};

/// How long a challenge waits for its answer.
pub const CHALLENGE_TIME: Duration = Duration::from_secs(5 * 60);
const MOST_FOR_ONE_NAME: usize = 32;

#[derive(Clone)]
pub struct ChallengeTerms {
    pub opponent: Name,
    pub rules: Arc<Rules>,
    /// Whether the opponent has the first seat, rather than the challenger.
    pub yields_first_seat: bool,
}

#[derive(Clone)]
pub struct Challenge {
    pub challenger: Ticket,
    pub terms: ChallengeTerms,
}

/// A player who waits to take the first challenge that comes in a game.
#[derive(Clone)]
pub struct Taker {
    pub ticket: Ticket,
    pub game: &'static str,
}

/// No list is empty, and each has the oldest first.
#[derive(Default)]
pub struct Challenges {
    by_opponent: HashMap<Name, Vec<Challenge>>,
    takers: HashMap<Name, VecDeque<Taker>>,
}

impl Challenge {
    /// House bots take any other seats.
    pub(super) fn pairing(self, opponent: Ticket) -> Pairing {
        let mut tickets = vec![self.challenger, opponent];
        if self.terms.yields_first_seat {
            tickets.reverse();
        }
        Pairing::new(self.terms.rules, Venue::Challenge, tickets, Level::Strong)
    }
}

impl Challenges {
    pub fn to(&self, opponent: &Name) -> &[Challenge] {
        self.by_opponent.get(opponent).map_or(&[], Vec::as_slice)
    }

    pub fn takers(&self) -> impl Iterator<Item = &Taker> {
        self.takers.values().flatten()
    }

    pub(super) fn add(&mut self, challenge: Challenge) -> Result<(), Refusal> {
        if self.to(&challenge.terms.opponent).len() >= MOST_FOR_ONE_NAME {
            return Err(Refusal::Full("challenges to one player"));
        }
        self.by_opponent
            .entry(challenge.terms.opponent.clone())
            .or_default()
            .push(challenge);
        Ok(())
    }

    pub(super) fn remove(&mut self, opponent: &Name, challenger: TicketId) {
        let Some(challenges) = self.by_opponent.get_mut(opponent) else {
            return;
        };
        challenges.retain(|challenge| challenge.challenger.id != challenger);
        if challenges.is_empty() {
            self.by_opponent.remove(opponent);
        }
    }

    pub(super) fn taker(&self, name: &Name, game: &str) -> Option<Ticket> {
        self.takers
            .get(name)?
            .iter()
            .find(|taker| taker.game == game)
            .map(|taker| taker.ticket.clone())
    }

    pub(super) fn add_taker(&mut self, taker: Taker) {
        self.takers
            .entry(taker.ticket.name.clone())
            .or_default()
            .push_back(taker);
    }

    pub(super) fn remove_taker(&mut self, name: &Name, ticket: TicketId) {
        let Some(takers) = self.takers.get_mut(name) else {
            return;
        };
        takers.retain(|taker| taker.ticket.id != ticket);
        if takers.is_empty() {
            self.takers.remove(name);
        }
    }

    /// The challenges that can wait no longer, each with the reason.
    pub(super) fn lapsed(
        &self,
        is_connected: impl Fn(&Name) -> bool,
        now: Instant,
    ) -> Vec<(TicketId, Dismissal)> {
        let mut lapsed = Vec::new();
        for Challenge { challenger, terms } in self.by_opponent.values().flatten() {
            if !is_connected(&terms.opponent) {
                lapsed.push((challenger.id, Dismissal::OpponentLeft));
            } else if now >= challenger.since + CHALLENGE_TIME {
                lapsed.push((challenger.id, Dismissal::Unanswered));
            }
        }
        lapsed
    }
}
