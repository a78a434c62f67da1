//! Who waits, and who meets whom. Requests and the time go in, and [`Decision`]s come out.

mod challenges;
mod dismissal;
mod pairing;
mod queue;
mod refusal;
mod room;
#[cfg(test)]
mod tests;
mod ticket;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::games::{Game, Level, Rules};
use challenges::Challenges;
pub use challenges::{CHALLENGE_TIME, Challenge, ChallengeTerms, Taker};
pub use dismissal::Dismissal;
pub use pairing::{Pairing, Participant, Venue};
use queue::Queue;
pub use refusal::Refusal;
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
    decisions: VecDeque<Decision>,
}

pub struct Policy {
    pub house_after: Option<Duration>,
    pub most_rooms: usize,
    pub most_house_matches: usize,
}

enum Place {
    Queue(&'static str, Name),
    Room(Name),
    /// Waits for an answer from this name.
    Challenger(Name),
    /// Waits under this name for any challenge.
    Taker(Name),
}

pub enum Request {
    Public(&'static Game),
    Room(RoomRequest),
    /// With the seat that the player wants.
    House(Arc<Rules>, Level, usize),
    Challenge(ChallengeTerms),
    /// Takes up the challenge of this ticket.
    Accept(TicketId),
    AnyChallenge(&'static Game),
}

pub enum Decision {
    /// How full the place is where `ticket` waits.
    Count {
        ticket: TicketId,
        game: &'static str,
        waiting: usize,
        seats: usize,
    },
    Paired(Pairing),
    /// The challenges to this name are no longer what they were.
    ChallengesChanged(Name),
    Dismissed {
        ticket: TicketId,
        reason: Dismissal,
    },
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

    pub fn poll_decision(&mut self) -> Option<Decision> {
        self.decisions.pop_front()
    }

    pub fn join(&mut self, ticket: Ticket, request: Request, now: Instant) -> Result<(), Refusal> {
        match request {
            Request::Public(game) => self.join_queue(ticket, game.name, now),
            Request::Room(request) => self.join_room(ticket, request)?,
            Request::House(rules, level, seat) => {
                self.check_house()?;
                self.count(ticket.id, &rules, 1);
                let mut pairing = Pairing::new(rules, Venue::House, vec![ticket], level);
                pairing.seats.swap(0, seat % pairing.rules.seats);
                self.pair(pairing);
            }
            Request::Challenge(terms) => self.challenge(Challenge {
                challenger: ticket,
                terms,
            })?,
            Request::Accept(challenger) => {
                let challenge = self
                    .challenges
                    .to(&ticket.name)
                    .iter()
                    .find(|it| it.challenger.id == challenger);
                let challenge = challenge.ok_or(Refusal::NoChallenge)?.clone();
                self.take_up(challenge, ticket.clone(), ticket.id)?;
            }
            Request::AnyChallenge(game) => self.await_challenge(ticket, game)?,
        }
        Ok(())
    }

    pub fn challenges(&self) -> &Challenges {
        &self.challenges
    }

    pub fn end_challenge(&mut self, challenger: TicketId, reason: Dismissal) {
        if let Some(Place::Challenger(_)) = self.places.get(&challenger) {
            self.leave(challenger);
            self.decisions.push_back(Decision::Dismissed {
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

    /// Those that are listed by name come first.
    pub fn rooms(&self, most: usize) -> Vec<RoomSummary> {
        let listed = self.rooms.iter().filter(|(_, room)| room.is_listed);
        let private = self.rooms.iter().filter(|(_, room)| !room.is_listed);
        listed
            .chain(private)
            .take(most)
            .map(|(name, room)| room.summary(name))
            .collect()
    }

    /// Starts the match of the room in which `ticket` waits, with house bots in the empty seats.
    pub fn fill_room(&mut self, ticket: TicketId, level: Level) -> Result<(), Refusal> {
        let Some(Place::Room(name)) = self.places.get(&ticket) else {
            return Err(Refusal::NotInRoom);
        };
        let name = name.clone();
        self.check_house()?;
        self.review_room(&name, Some(level));
        Ok(())
    }

    pub fn leave(&mut self, ticket: TicketId) {
        match self.places.remove(&ticket) {
            Some(Place::Queue(game, name)) => self.queue(game).remove(&name, ticket),
            Some(Place::Room(name)) => {
                if let Some(room) = self.rooms.get_mut(&name) {
                    room.tickets.retain(|other| other.id != ticket);
                }
                self.review_room(&name, None);
            }
            Some(Place::Challenger(opponent)) => {
                self.challenges.remove(&opponent, ticket);
                self.decisions
                    .push_back(Decision::ChallengesChanged(opponent));
            }
            Some(Place::Taker(name)) => self.challenges.remove_taker(&name, ticket),
            None => {}
        }
    }

    /// Pairs those whose wait has made them less choosy. Call it several times a second.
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

    /// Those who have waited longest in a game's public queue, up to a table of them.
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
            .filter(|_| self.check_house().is_ok())
    }

    /// For a match that is started outside the lobby, and is handed back with [`Self::finished`].
    pub fn note_pairing(&mut self, pairing: &Pairing) {
        for ticket in pairing.tickets() {
            self.places.remove(&ticket.id);
        }
        self.house_matches += usize::from(pairing.has_house());
    }

    pub fn finished(&mut self, pairing: &Pairing, now: Instant) {
        self.house_matches -= usize::from(pairing.has_house());
        if pairing.venue == Venue::Public {
            self.queue(pairing.rules.game.name).finished(pairing, now);
        }
    }

    /// Someone was gone before the match began. Puts the others back, and returns those it could
    /// not.
    pub fn fell_through(
        &mut self,
        pairing: &Pairing,
        present: &[TicketId],
        now: Instant,
    ) -> Vec<TicketId> {
        self.finished(pairing, now);
        let last = pairing.tickets().last().map(|ticket| ticket.id);
        let request = |ticket: &Ticket| match &pairing.venue {
            Venue::Public => Some(Request::Public(pairing.rules.game)),
            Venue::Room(name) => {
                // Only the last to come can have called for house bots.
                let house = pairing.house_level().filter(|_| Some(ticket.id) == last);
                Some(Request::Room(RoomRequest::again(
                    name.clone(),
                    pairing.rules.clone(),
                    house,
                )))
            }
            Venue::House | Venue::HostedLadder | Venue::Challenge | Venue::Tournament { .. } => {
                None
            }
        };
        let mut stranded = Vec::new();
        for ticket in pairing
            .tickets()
            .filter(|ticket| present.contains(&ticket.id))
        {
            if request(ticket)
                .is_none_or(|request| self.join(ticket.clone(), request, now).is_err())
            {
                stranded.push(ticket.id);
            }
        }
        stranded
    }

    fn challenge(&mut self, challenge: Challenge) -> Result<(), Refusal> {
        let Challenge { challenger, terms } = challenge.clone();
        if let Some(taker) = self
            .challenges
            .taker(&terms.opponent, terms.rules.game.name)
        {
            return self.take_up(challenge, taker, challenger.id);
        }
        // Two who challenge each other to the same match have agreed.
        let is_mirror = |theirs: &&Challenge| {
            let rules = &theirs.terms.rules;
            theirs.challenger.name == terms.opponent
                && rules.game.name == terms.rules.game.name
                && rules.public == terms.rules.public
                && rules.secret == terms.rules.secret
        };
        if let Some(theirs) = self
            .challenges
            .to(&challenger.name)
            .iter()
            .find(is_mirror)
            .cloned()
        {
            return self.take_up(theirs, challenger.clone(), challenger.id);
        }
        self.challenges.add(challenge)?;
        self.places
            .insert(challenger.id, Place::Challenger(terms.opponent.clone()));
        self.count(challenger.id, &terms.rules, 1);
        self.decisions
            .push_back(Decision::ChallengesChanged(terms.opponent));
        Ok(())
    }

    fn await_challenge(&mut self, ticket: Ticket, game: &'static Game) -> Result<(), Refusal> {
        let id = ticket.id;
        let oldest = self
            .challenges
            .to(&ticket.name)
            .iter()
            .find(|it| it.terms.rules.game.name == game.name);
        if let Some(challenge) = oldest.cloned() {
            return self.take_up(challenge, ticket, id);
        }
        self.places.insert(id, Place::Taker(ticket.name.clone()));
        self.challenges.add_taker(Taker {
            ticket,
            game: game.name,
        });
        self.decisions.push_back(Decision::Count {
            ticket: id,
            game: game.name,
            waiting: 1,
            seats: *game.seats.start(),
        });
        Ok(())
    }

    /// `newcomer` is the one of the two that has not been waiting.
    fn take_up(
        &mut self,
        challenge: Challenge,
        opponent: Ticket,
        newcomer: TicketId,
    ) -> Result<(), Refusal> {
        let rules = challenge.terms.rules.clone();
        if rules.seats > 2 {
            self.check_house()?;
        }
        self.leave(challenge.challenger.id);
        self.leave(opponent.id);
        self.count(newcomer, &rules, rules.seats);
        self.pair(challenge.pairing(opponent));
        Ok(())
    }

    fn join_queue(&mut self, ticket: Ticket, game: &'static str, now: Instant) {
        let id = ticket.id;
        let name = ticket.name.clone();
        self.places.insert(id, Place::Queue(game, name.clone()));
        let queue = self.queue(game);
        queue.add(ticket);
        let rules = queue.rules.clone();
        let waiting = queue.waiting();
        let pairings = queue.pair_newcomer(&name, now);
        self.count(id, &rules, waiting.min(rules.seats));
        for pairing in pairings {
            self.pair(pairing);
        }
    }

    fn join_room(&mut self, ticket: Ticket, request: RoomRequest) -> Result<(), Refusal> {
        let id = ticket.id;
        let name = request.name.clone();
        let house = request.house;
        if house.is_some() {
            self.check_house()?;
        }
        let is_full = self.rooms.len() >= self.policy.most_rooms;
        match self.rooms.get_mut(&name) {
            Some(room) => room.admit(ticket, &request)?,
            None if is_full => return Err(Refusal::Full("rooms")),
            None => {
                self.rooms.insert(
                    name.clone(),
                    Room {
                        is_listed: request.is_listed,
                        rules: request.rules?,
                        tickets: vec![ticket],
                    },
                );
            }
        }
        self.places.insert(id, Place::Room(name.clone()));
        self.review_room(&name, house);
        Ok(())
    }

    /// Tells a room its new count, and starts or closes it if it is full or empty.
    fn review_room(&mut self, name: &Name, house: Option<Level>) {
        let Some((name, room)) = self.rooms.remove_entry(name) else {
            return;
        };
        for ticket in &room.tickets {
            self.count(ticket.id, &room.rules, room.tickets.len());
        }
        if room.tickets.len() == room.rules.seats || house.is_some() {
            self.pair(Pairing::new(
                room.rules,
                Venue::Room(name),
                room.tickets,
                house.unwrap_or(Level::Strong),
            ));
        } else if !room.tickets.is_empty() {
            self.rooms.insert(name, room);
        }
    }

    fn queue(&mut self, game: &str) -> &mut Queue {
        self.queues.get_mut(game).expect("every game has a queue")
    }

    fn check_house(&self) -> Result<(), Refusal> {
        if self.house_matches < self.policy.most_house_matches {
            Ok(())
        } else {
            Err(Refusal::Full("house matches"))
        }
    }

    fn count(&mut self, ticket: TicketId, rules: &Rules, waiting: usize) {
        self.decisions.push_back(Decision::Count {
            ticket,
            game: rules.game.name,
            waiting,
            seats: rules.seats,
        });
    }

    fn pair(&mut self, pairing: Pairing) {
        self.note_pairing(&pairing);
        self.decisions.push_back(Decision::Paired(pairing));
    }
}

impl Request {
    /// Whether it asks for a match of its own in which the server runs house bots or a referee's
    /// program.
    pub fn starts_programs(&self) -> bool {
        match self {
            Self::Public(_) | Self::Accept(_) | Self::AnyChallenge(_) => false,
            Self::Challenge(terms) => {
                terms.rules.seats > 2 || terms.rules.setup.program().is_some()
            }
            Self::House(..) => true,
            Self::Room(room) => {
                room.house.is_some()
                    || room
                        .rules
                        .as_ref()
                        .is_ok_and(|rules| rules.setup.program().is_some())
            }
        }
    }
}
