//! Who waits, and who meets whom. Requests and the time go in, and [`LobbyDecision`]s come out.

mod challenge_matching;
mod challenges;
mod decision;
mod dismissal;
mod pairing;
mod queue;
mod refusal;
mod request;
mod room;
mod room_matching;
#[cfg(test)]
mod tests;
mod ticket;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::games::Rules;
use challenges::Challenges;
pub use challenges::{CHALLENGE_TIME, Challenge, ChallengeTerms, Taker};
pub use decision::LobbyDecision;
pub use dismissal::Dismissal;
pub use pairing::{BotVersion, Pairing, Participant, Venue};
use queue::Queue;
pub use refusal::Refusal;
pub use request::Request;
use room::Room;
pub use room::{RoomRequest, RoomSummary};
pub use ticket::{Ticket, TicketId};

pub struct Lobby {
    queues: HashMap<&'static str, Queue>,
    rooms: HashMap<Name, Room>,
    challenges: Challenges,
    places: HashMap<TicketId, Place>,
    house_matches: usize,
    policy: Policy,
    decisions: VecDeque<LobbyDecision>,
}

pub struct Policy {
    pub house_after: Option<Duration>,
    pub most_rooms: usize,
    pub most_house_matches: usize,
}

/// Where a ticket waits.
enum Place {
    Queue {
        game: &'static str,
        player: Name,
    },
    Room(Name),
    /// Waits for an answer from this name.
    Challenger(Name),
    /// Waits under this name for any challenge.
    Taker(Name),
}

impl Lobby {
    /// `public` holds the rules of each game's public queue.
    pub fn new(public: impl IntoIterator<Item = Arc<Rules>>, policy: Policy) -> Self {
        Self {
            queues: public
                .into_iter()
                .map(|rules| (rules.game.name, Queue::new(rules)))
                .collect(),
            rooms: HashMap::new(),
            challenges: Challenges::default(),
            places: HashMap::new(),
            house_matches: 0,
            policy,
            decisions: VecDeque::new(),
        }
    }

    pub fn poll_decision(&mut self) -> Option<LobbyDecision> {
        self.decisions.pop_front()
    }

    pub fn join(&mut self, ticket: Ticket, request: Request, now: Instant) -> Result<(), Refusal> {
        match request {
            Request::Public(game) => self.join_queue(ticket, game.name, now),
            Request::Room(request) => self.join_room(ticket, request)?,
            Request::House { rules, level, seat } => {
                self.check_house_limit()?;
                self.report_waiting(ticket.id, &rules, 1);
                let mut pairing = Pairing::new(rules, Venue::House, vec![ticket], level);
                pairing.seats.swap(0, seat % pairing.rules.seats);
                self.pair(pairing);
            }
            Request::Challenge(terms) => self.challenge(ticket, terms)?,
            Request::Accept(challenger) => self.accept(ticket, challenger)?,
            Request::AnyChallenge(game) => self.await_challenge(ticket, game)?,
        }
        Ok(())
    }

    pub fn leave(&mut self, ticket: TicketId) {
        match self.places.remove(&ticket) {
            Some(Place::Queue { game, player }) => self.queue(game).remove(&player, ticket),
            Some(Place::Room(name)) => {
                if let Some(room) = self.rooms.get_mut(&name) {
                    room.tickets.retain(|other| other.id != ticket);
                }
                self.update_room(&name, None);
            }
            Some(Place::Challenger(opponent)) => {
                self.challenges.remove(&opponent, ticket);
                self.decisions
                    .push_back(LobbyDecision::ChallengesChanged(opponent));
            }
            Some(Place::Taker(name)) => self.challenges.remove_taker(&name, ticket),
            None => {}
        }
    }

    /// Takes all of a name's tickets out of a game's public queue, and returns them.
    pub fn leave_queue(&mut self, game: &str, name: &Name) -> Vec<TicketId> {
        let tickets = self.queue(game).tickets_of(name);
        for &ticket in &tickets {
            self.leave(ticket);
        }
        tickets
    }

    /// Drops what the queues remember of a name that nobody will use again.
    pub fn forget(&mut self, name: &Name) {
        for queue in self.queues.values_mut() {
            queue.forget(name);
        }
    }

    #[cfg(test)]
    pub fn remembered(&self) -> Vec<String> {
        let names = self.queues.values().flat_map(Queue::remembered);
        names.map(Name::to_string).collect()
    }

    /// Pairs the players who have now waited long enough. Call it several times a second.
    pub fn tick(&mut self, now: Instant) {
        for game in self.queues.keys().copied().collect::<Vec<_>>() {
            for pairing in self.queue(game).pair_all(now) {
                self.pair(pairing);
            }
            while let Some(after) = self.house_after()
                && let Some(pairing) = self.queue(game).fill_with_house(after, now)
            {
                self.pair(pairing);
            }
        }
    }

    /// The players who have waited longest in a game's public queue, up to a table of them.
    pub fn longest_waiting(&mut self, game: &str) -> Vec<Ticket> {
        self.queue(game).front_table()
    }

    /// Takes [`Self::longest_waiting`] out of their queue, for a match that the caller fills and
    /// starts.
    pub fn seat_longest_waiting(&mut self, game: &str) -> Pairing {
        self.queue(game).seat_front_table()
    }

    /// Says whether hosted bots could fill a game's queue. If so, house bots leave them some time.
    pub fn expect_hosted(&mut self, game: &str, is_expected: bool) {
        self.queue(game).expects_hosted = is_expected;
    }

    /// When house bots may take empty seats in a public queue, if they may at present.
    pub fn house_after(&self) -> Option<Duration> {
        self.policy
            .house_after
            .filter(|_| self.check_house_limit().is_ok())
    }

    /// Counts a match as started. A caller that makes its own pairing must call this, and later
    /// [`Self::finished`].
    pub fn note_pairing(&mut self, pairing: &Pairing) {
        for ticket in pairing.tickets() {
            self.places.remove(&ticket.id);
        }
        if pairing.has_house() {
            self.house_matches += 1;
        }
    }

    pub fn finished(&mut self, pairing: &Pairing, now: Instant) {
        if pairing.has_house() {
            self.house_matches -= 1;
        }
        if pairing.venue == Venue::Public {
            self.queue(pairing.rules.game.name).finished(pairing, now);
        }
    }

    /// Handles a match that a player left before it began. Puts the `present` players back where
    /// they waited, and returns those who could not be put back.
    pub fn fell_through(
        &mut self,
        pairing: &Pairing,
        present: &[TicketId],
        now: Instant,
    ) -> Vec<TicketId> {
        self.finished(pairing, now);
        let mut stranded = Vec::new();
        for ticket in pairing.tickets() {
            if !present.contains(&ticket.id) {
                continue;
            }
            let is_back = match Request::to_rejoin(pairing, ticket.id) {
                Some(request) => self.join(ticket.clone(), request, now).is_ok(),
                None => false,
            };
            if !is_back {
                stranded.push(ticket.id);
            }
        }
        stranded
    }

    fn join_queue(&mut self, ticket: Ticket, game: &'static str, now: Instant) {
        let id = ticket.id;
        let name = ticket.name.clone();
        let place = Place::Queue {
            game,
            player: name.clone(),
        };
        self.places.insert(id, place);
        let queue = self.queue(game);
        queue.add(ticket);
        let rules = queue.rules.clone();
        let waiting = queue.waiting();
        let pairings = queue.pair_newcomer(&name, now);
        self.report_waiting(id, &rules, waiting.min(rules.seats));
        for pairing in pairings {
            self.pair(pairing);
        }
    }

    fn queue(&mut self, game: &str) -> &mut Queue {
        self.queues.get_mut(game).expect("every game has a queue")
    }

    fn check_house_limit(&self) -> Result<(), Refusal> {
        if self.house_matches < self.policy.most_house_matches {
            Ok(())
        } else {
            Err(Refusal::Full("house matches"))
        }
    }

    fn report_waiting(&mut self, ticket: TicketId, rules: &Rules, waiting: usize) {
        self.decisions.push_back(LobbyDecision::Count {
            ticket,
            game: rules.game.name,
            waiting,
            seats: rules.seats,
        });
    }

    fn pair(&mut self, pairing: Pairing) {
        self.note_pairing(&pairing);
        self.decisions.push_back(LobbyDecision::Paired(pairing));
    }
}
