//! Who waits, and who meets whom. Requests and the time go in, and [`Event`]s come out.

mod queue;
mod room;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::games::{Game, Level, Rules, SettingError};
use queue::Queue;
use room::Room;
pub use room::RoomRequest;

pub struct Lobby {
    queues: HashMap<&'static str, Queue>,
    rooms: HashMap<Name, Room>,
    places: HashMap<TicketId, Place>,
    house_matches: usize,
    policy: Policy,
    events: VecDeque<Event>,
}

pub struct Policy {
    pub house_after: Option<Duration>,
    pub most_rooms: usize,
    pub most_house_matches: usize,
}

/// One connection's wish for one match.
#[derive(Clone, Debug)]
pub struct Ticket {
    pub id: TicketId,
    pub name: Name,
    pub rating: f64,
    pub since: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TicketId {
    pub connection: u64,
    pub number: u64,
}

enum Place {
    Queue(&'static str, Name),
    Room(Name),
}

pub enum Request {
    Public(&'static Game),
    Room(RoomRequest),
    House(Arc<Rules>, Level),
}

pub enum Event {
    /// How full the place is where `ticket` waits.
    Count {
        ticket: TicketId,
        game: &'static str,
        waiting: usize,
        seats: usize,
    },
    Paired(Pairing),
}

/// A match to be played. Hand it back with [`Lobby::finished`] or [`Lobby::fell_through`].
pub struct Pairing {
    pub rules: Arc<Rules>,
    pub venue: Venue,
    pub seats: Vec<Entrant>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Venue {
    Public,
    Room(Name),
    House,
    Tournament { name: Name, fixture: usize },
}

pub enum Entrant {
    Player(Ticket),
    House(Level),
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("that room is for {0}; play {0} there, or name another room")]
    OtherGame(&'static str),
    #[error("{key} differs from what the room's first player set ({theirs}); leave it out, or name another room")]
    OtherSetting { key: String, theirs: String },
    #[error("{0} already waits in that room, and a name sits only once in a match; use another name")]
    AlreadySeated(Name),
    #[error("the server has all the {0} that it allows; try again in a moment")]
    Full(&'static str),
}

impl Lobby {
    /// `public` holds the rules of each game's public queue.
    pub fn new(public: impl IntoIterator<Item = Arc<Rules>>, policy: Policy) -> Self {
        Self {
            queues: public.into_iter().map(|rules| (rules.game.name, Queue::new(rules))).collect(),
            rooms: HashMap::new(),
            places: HashMap::new(),
            house_matches: 0,
            policy,
            events: VecDeque::new(),
        }
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn join(&mut self, ticket: Ticket, request: Request, now: Instant) -> Result<(), Refusal> {
        match request {
            Request::Public(game) => self.join_queue(ticket, game.name, now),
            Request::Room(request) => self.join_room(ticket, request)?,
            Request::House(rules, level) => {
                self.check_house()?;
                self.count(ticket.id, &rules, 1);
                self.pair(Pairing::new(rules, Venue::House, vec![ticket], level));
            }
        }
        Ok(())
    }

    pub fn leave(&mut self, ticket: TicketId) {
        match self.places.remove(&ticket) {
            Some(Place::Queue(game, name)) => self.queue(game).remove(&name, ticket),
            Some(Place::Room(name)) => {
                self.rooms.entry(name.clone()).and_modify(|room| room.tickets.retain(|other| other.id != ticket));
                self.review_room(&name, None);
            }
            None => {}
        }
    }

    /// Pairs those whose wait has made them less choosy. Call it several times a second.
    pub fn tick(&mut self, now: Instant) {
        for game in self.queues.keys().copied().collect::<Vec<_>>() {
            self.queue(game).pair_all(now).into_iter().for_each(|pairing| self.pair(pairing));
            while let Some(after) = self.policy.house_after.filter(|_| self.check_house().is_ok())
                && let Some(pairing) = self.queue(game).fill_with_house(after, now)
            {
                self.pair(pairing);
            }
        }
    }

    pub fn finished(&mut self, pairing: &Pairing, now: Instant) {
        self.house_matches -= usize::from(pairing.has_house());
        if pairing.venue == Venue::Public {
            self.queue(pairing.rules.game.name).finished(pairing, now);
        }
    }

    /// Someone was gone before the match began. Puts the others back, and returns those it could not.
    pub fn fell_through(&mut self, pairing: &Pairing, present: &[TicketId], now: Instant) -> Vec<TicketId> {
        self.finished(pairing, now);
        let last = pairing.tickets().last().map(|ticket| ticket.id);
        let request = |ticket: &Ticket| match &pairing.venue {
            Venue::Public => Some(Request::Public(pairing.rules.game)),
            Venue::Room(name) => {
                // Only the last to come can have called for house bots.
                let house = pairing.house_level().filter(|_| Some(ticket.id) == last);
                Some(Request::Room(RoomRequest::again(name.clone(), pairing.rules.clone(), house)))
            }
            Venue::House | Venue::Tournament { .. } => None,
        };
        let mut stranded = Vec::new();
        for ticket in pairing.tickets().filter(|ticket| present.contains(&ticket.id)) {
            if request(ticket).is_none_or(|request| self.join(ticket.clone(), request, now).is_err()) {
                stranded.push(ticket.id);
            }
        }
        stranded
    }

    fn join_queue(&mut self, ticket: Ticket, game: &'static str, now: Instant) {
        let (id, name) = (ticket.id, ticket.name.clone());
        self.places.insert(id, Place::Queue(game, name.clone()));
        let queue = self.queue(game);
        queue.add(ticket);
        let (rules, waiting, pairings) = (queue.rules.clone(), queue.waiting(), queue.pair_newcomer(&name, now));
        self.count(id, &rules, waiting);
        pairings.into_iter().for_each(|pairing| self.pair(pairing));
    }

    fn join_room(&mut self, ticket: Ticket, request: RoomRequest) -> Result<(), Refusal> {
        let (id, name, house) = (ticket.id, request.name.clone(), request.house);
        if house.is_some() {
            self.check_house()?;
        }
        let is_full = self.rooms.len() >= self.policy.most_rooms;
        match self.rooms.get_mut(&name) {
            Some(room) => room.admit(ticket, &request)?,
            None if is_full => return Err(Refusal::Full("rooms")),
            None => _ = self.rooms.insert(name.clone(), Room { rules: request.rules?, tickets: vec![ticket] }),
        }
        self.places.insert(id, Place::Room(name.clone()));
        self.review_room(&name, house);
        Ok(())
    }

    /// Tells a room its new count, and starts or closes it if it is full or empty.
    fn review_room(&mut self, name: &Name, house: Option<Level>) {
        let Some((name, room)) = self.rooms.remove_entry(name) else { return };
        room.tickets.iter().for_each(|ticket| self.count(ticket.id, &room.rules, room.tickets.len()));
        if room.tickets.len() == room.rules.seats || house.is_some() {
            self.pair(Pairing::new(room.rules, Venue::Room(name), room.tickets, house.unwrap_or(Level::Strong)));
        } else if !room.tickets.is_empty() {
            self.rooms.insert(name, room);
        }
    }

    fn queue(&mut self, game: &str) -> &mut Queue {
        self.queues.get_mut(game).expect("every game has a queue")
    }

    fn check_house(&self) -> Result<(), Refusal> {
        if self.house_matches < self.policy.most_house_matches { Ok(()) } else { Err(Refusal::Full("house matches")) }
    }

    fn count(&mut self, ticket: TicketId, rules: &Rules, waiting: usize) {
        self.events.push_back(Event::Count { ticket, game: rules.game.name, waiting, seats: rules.seats });
    }

    fn pair(&mut self, pairing: Pairing) {
        pairing.tickets().for_each(|ticket| _ = self.places.remove(&ticket.id));
        self.house_matches += usize::from(pairing.has_house());
        self.events.push_back(Event::Paired(pairing));
    }
}

impl Pairing {
    /// House bots of the given level take the seats that are left.
    pub fn new(rules: Arc<Rules>, venue: Venue, tickets: Vec<Ticket>, house: Level) -> Self {
        let mut seats: Vec<_> = tickets.into_iter().map(Entrant::Player).collect();
        seats.resize_with(rules.seats, || Entrant::House(house));
        Self { rules, venue, seats }
    }

    pub fn tickets(&self) -> impl Iterator<Item = &Ticket> {
        self.seats.iter().filter_map(|entrant| match entrant {
            Entrant::Player(ticket) => Some(ticket),
            Entrant::House(_) => None,
        })
    }

    pub fn has_house(&self) -> bool {
        self.house_level().is_some()
    }

    fn house_level(&self) -> Option<Level> {
        self.seats.iter().find_map(|entrant| if let Entrant::House(level) = entrant { Some(*level) } else { None })
    }

    /// Everyone's name, in seat order.
    pub fn names(&self) -> Vec<Name> {
        let mut house_bots = 0;
        let name = |entrant: &Entrant| match entrant {
            Entrant::Player(ticket) => ticket.name.clone(),
            Entrant::House(level) => {
                house_bots += 1;
                level.player_name(house_bots)
            }
        };
        self.seats.iter().map(name).collect()
    }
}

impl Request {
    pub fn calls_house(&self) -> bool {
        matches!(self, Self::House(..) | Self::Room(RoomRequest { house: Some(_), .. }))
    }
}

impl Refusal {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Setting(_) => "bad-setting",
            Self::OtherGame(_) | Self::OtherSetting { .. } => "room-mismatch",
            Self::AlreadySeated(_) => "already-seated",
            Self::Full(_) => "server-full",
        }
    }
}
