//! How the lobby turns challenges into matches.

use std::time::Instant;

use matchline_protocol::Name;

use super::challenges::{Challenge, ChallengeTerms, Challenges, Taker};
use super::{Dismissal, Lobby, LobbyDecision, Place, Refusal, Ticket, TicketId};
use crate::games::Game;

impl Lobby {
    pub fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    pub fn end_challenge(&mut self, challenger: TicketId, reason: Dismissal) {
        if let Some(Place::Challenger(_)) = self.places.get(&challenger) {
            self.leave(challenger);
            self.decisions.push_back(LobbyDecision::Dismissed {
                ticket: challenger,
                reason,
            });
        }
    }

    /// Ends the challenges whose opponents have left, or have taken too long.
    pub fn end_lapsed_challenges(&mut self, is_connected: impl Fn(&Name) -> bool, now: Instant) {
        for (challenger, reason) in self.challenges.lapsed(is_connected, now) {
            self.end_challenge(challenger, reason);
        }
    }

    pub(super) fn challenge(
        &mut self,
        challenger: Ticket,
        terms: ChallengeTerms,
    ) -> Result<(), Refusal> {
        let id = challenger.id;
        let game = terms.rules.game.name;
        if let Some(taker) = self.challenges.taker(&terms.opponent, game) {
            return self.load_rules(Challenge { challenger, terms }, taker, id);
        }
        // Two who challenge each other to the same match have agreed.
        let is_mirror = |theirs: &&Challenge| {
            let rules = &theirs.terms.rules;
            theirs.challenger.name == terms.opponent
                && rules.game.name == game
                && rules.public == terms.rules.public
                && rules.secret == terms.rules.secret
        };
        let received = self.challenges.to(&challenger.name);
        if let Some(theirs) = received.iter().find(is_mirror).cloned() {
            return self.load_rules(theirs, challenger, id);
        }
        let opponent = terms.opponent.clone();
        let rules = terms.rules.clone();
        self.challenges.add(Challenge { challenger, terms })?;
        self.places.insert(id, Place::Challenger(opponent.clone()));
        self.report_waiting(id, &rules, 1);
        self.decisions
            .push_back(LobbyDecision::ChallengesChanged(opponent));
        Ok(())
    }

    pub(super) fn accept(&mut self, ticket: Ticket, challenger: TicketId) -> Result<(), Refusal> {
        let id = ticket.id;
        let received = self.challenges.to(&ticket.name);
        let challenge = received
            .iter()
            .find(|challenge| challenge.challenger.id == challenger)
            .ok_or(Refusal::NoChallenge)?;
        self.load_rules(challenge.clone(), ticket, id)
    }

    pub(super) fn await_challenge(
        &mut self,
        ticket: Ticket,
        game: &'static Game,
    ) -> Result<(), Refusal> {
        let id = ticket.id;
        let received = self.challenges.to(&ticket.name);
        let oldest = received
            .iter()
            .find(|challenge| challenge.terms.rules.game.name == game.name);
        if let Some(challenge) = oldest.cloned() {
            return self.load_rules(challenge, ticket, id);
        }
        self.places.insert(id, Place::Taker(ticket.name.clone()));
        self.challenges.add_taker(Taker {
            ticket,
            game: game.name,
        });
        self.decisions.push_back(LobbyDecision::Count {
            ticket: id,
            game: game.name,
            waiting: 1,
            seats: *game.seats.start(),
        });
        Ok(())
    }

    /// Pairs a challenge with its opponent. `newcomer` is the one of the two that has not been
    /// waiting.
    fn load_rules(
        &mut self,
        challenge: Challenge,
        opponent: Ticket,
        newcomer: TicketId,
    ) -> Result<(), Refusal> {
        let rules = challenge.terms.rules.clone();
        if rules.seats > 2 {
            self.check_house_limit()?;
        }
        self.leave(challenge.challenger.id);
        self.leave(opponent.id);
        self.report_waiting(newcomer, &rules, rules.seats);
        self.pair(challenge.pairing(opponent));
        Ok(())
    }
}
