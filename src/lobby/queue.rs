//! A game's public queue.
//!
//! Every possible table has a *reluctance*: how long someone must have waited to accept it. Recent
//! meetings raise it. It counts only while other players are on their way back, because with nobody
//! else to hope for, waiting gains nothing.
//!
//! Ratings play no part. A player who met only those nearest in rating would keep whatever lead
//! luck had given it.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashlink::LruCache;
use matchline_protocol::Name;

use super::{Pairing, Ticket, TicketId, Venue};
use crate::games::{Level, Rules};

/// The wait before meeting the last opponent again. It is shorter for earlier opponents.
const WAIT_FOR_REMATCH: Duration = Duration::from_secs(5);
const OPPONENTS_REMEMBERED: usize = 6;
/// How long after a match a player is expected to queue again.
const RETURN_TIME: Duration = Duration::from_secs(1);
/// Guests can take new names without end, so the history is bounded. The players who have been away
/// longest are forgotten first.
const PLAYERS_REMEMBERED: usize = 16_384;
/// How many of the earliest arrivals are considered as opponents, so that pairing costs the same in
/// any queue.
const CANDIDATES: usize = 48;
/// How much longer house bots hold back while hosted ones may yet get slots.
const WAIT_FOR_HOSTED: Duration = Duration::from_secs(10);

/// Orders the queue by arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueueKey(u64);

/// A possible opponent. The best one sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PossibleOpponent {
    reluctance: Duration,
    since: Instant,
    key: QueueKey,
}

/// Whether a table must wait out its reluctance.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    AfterReluctance,
    AtOnce,
}

pub struct Queue {
    pub rules: Arc<Rules>,
    pub expects_hosted: bool,
    /// One entry for each name, however many connections it has waiting. No entry is empty.
    waiting: BTreeMap<QueueKey, VecDeque<Ticket>>,
    keys: HashMap<Name, QueueKey>,
    arrivals: u64,
    histories: LruCache<Name, PlayerHistory>,
    /// How many of the queue's matches are being played.
    matches: usize,
    /// The players who are expected to queue again, with the time at which their matches ended.
    returning: HashMap<Name, Instant>,
}

#[derive(Default)]
struct PlayerHistory {
    /// The latest first.
    opponents: VecDeque<Name>,
    /// Above zero for a player who has had more early seats than late ones.
    early_seats: i64,
}

impl Queue {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self {
            rules,
            expects_hosted: false,
            waiting: BTreeMap::new(),
            keys: HashMap::new(),
            arrivals: 0,
            histories: LruCache::new(PLAYERS_REMEMBERED),
            matches: 0,
            returning: HashMap::new(),
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn add(&mut self, ticket: Ticket) {
        self.arrivals += 1;
        self.returning.remove(&ticket.name);
        let new_key = QueueKey(self.arrivals);
        let key = self.keys.entry(ticket.name.clone()).or_insert(new_key);
        self.waiting.entry(*key).or_default().push_back(ticket);
    }

    pub fn remove(&mut self, name: &Name, id: TicketId) {
        let Some(key) = self.keys.get(name) else {
            return;
        };
        let tickets = self.waiting.entry(*key).or_default();
        if let Some(position) = tickets.iter().position(|ticket| ticket.id == id) {
            tickets.remove(position);
        }
        if tickets.is_empty() {
            self.waiting.remove(key);
            self.keys.remove(name);
        }
    }

    pub fn forget(&mut self, name: &Name) {
        self.histories.remove(name);
    }

    #[cfg(test)]
    pub fn remembered(&self) -> impl Iterator<Item = &Name> {
        self.histories.iter().map(|(name, _)| name)
    }

    pub fn tickets_of(&self, name: &Name) -> Vec<TicketId> {
        let tickets = self
            .keys
            .get(name)
            .into_iter()
            .flat_map(|key| &self.waiting[key]);
        tickets.map(|ticket| ticket.id).collect()
    }

    pub fn pair_newcomer(&mut self, name: &Name, now: Instant) -> Vec<Pairing> {
        if self.expects_others() {
            let pairing = self.pair(self.keys[name], Timing::AfterReluctance, now);
            pairing.into_iter().collect()
        } else {
            self.pair_all(now)
        }
    }

    /// Serves the longest waiting first.
    pub fn pair_all(&mut self, now: Instant) -> Vec<Pairing> {
        self.returning
            .retain(|_, finished| now < *finished + RETURN_TIME);
        let timing = if self.expects_others() {
            Timing::AfterReluctance
        } else {
            Timing::AtOnce
        };
        let mut pairings = Vec::new();
        for key in self.longest_waiting() {
            while let Some(pairing) = self.pair(key, timing, now) {
                pairings.push(pairing);
            }
        }
        pairings
    }

    pub fn fill_with_house(&mut self, after: Duration, now: Instant) -> Option<Pairing> {
        if !self.rules.game.source.has_house() {
            return None;
        }
        let first_key = *self.front_keys().first()?;
        let waited = now.saturating_duration_since(self.first(first_key).since);
        let after = if self.expects_hosted {
            after + WAIT_FOR_HOSTED
        } else {
            after
        };
        (waited >= after).then(|| self.seat_front_table())
    }

    /// The players who have waited longest, up to a table of them.
    pub fn front_table(&self) -> Vec<Ticket> {
        self.front_keys()
            .into_iter()
            .map(|key| self.first(key).clone())
            .collect()
    }

    pub fn seat_front_table(&mut self) -> Pairing {
        self.seat(&self.front_keys())
    }

    fn front_keys(&self) -> Vec<QueueKey> {
        self.longest_waiting()
            .into_iter()
            .take(self.rules.seats)
            .collect()
    }

    pub fn finished(&mut self, pairing: &Pairing, now: Instant) {
        self.matches -= 1;
        self.returning
            .extend(pairing.tickets().map(|ticket| (ticket.name.clone(), now)));
    }

    fn expects_others(&self) -> bool {
        self.matches > 0 || !self.returning.is_empty()
    }

    fn first(&self, key: QueueKey) -> &Ticket {
        &self.waiting[&key][0]
    }

    fn longest_waiting(&self) -> Vec<QueueKey> {
        let mut keys: Vec<_> = self.waiting.keys().copied().collect();
        keys.sort_by_cached_key(|&key| (self.first(key).since, key));
        keys
    }

    /// Seats the player at `key` with those that it has met least lately, unless they should wait
    /// longer.
    fn pair(&mut self, key: QueueKey, timing: Timing, now: Instant) -> Option<Pairing> {
        let own = self.waiting.get(&key)?.front()?;
        let wanted = self.rules.seats - 1;
        let history = self.histories.peek(&own.name);
        let mut others: Vec<_> = self
            .waiting
            .iter()
            .filter(|&(&other, _)| other != key)
            .take(CANDIDATES)
            .map(|(&key, tickets)| PossibleOpponent {
                reluctance: reluctance(history, &tickets[0]),
                since: tickets[0].since,
                key,
            })
            .collect();
        others.sort_unstable();
        let table = others.get(..wanted)?;
        let total: Duration = table.iter().map(|other| other.reluctance).sum();
        let reluctance = total / wanted as u32;
        let since = table
            .iter()
            .fold(own.since, |since, other| since.min(other.since));
        if timing == Timing::AfterReluctance && now < since + reluctance {
            return None;
        }
        let keys: Vec<_> = table.iter().map(|other| other.key).chain([key]).collect();
        Some(self.seat(&keys))
    }

    fn seat(&mut self, keys: &[QueueKey]) -> Pairing {
        let mut tickets: Vec<_> = keys.iter().map(|&key| self.first(key).clone()).collect();
        tickets.sort_by_cached_key(|ticket| {
            let history = self.histories.peek(&ticket.name);
            let early_seats = history.map_or(0, |history| history.early_seats);
            (early_seats, self.keys[&ticket.name])
        });
        for (seat, ticket) in tickets.iter().enumerate() {
            self.remove(&ticket.name, ticket.id);
            let mut history = self.histories.remove(&ticket.name).unwrap_or_default();
            history.early_seats += tickets.len() as i64 - 1 - 2 * seat as i64;
            for other in tickets.iter().filter(|other| other.id != ticket.id) {
                history.opponents.retain(|name| *name != other.name);
                history.opponents.truncate(OPPONENTS_REMEMBERED - 1);
                history.opponents.push_front(other.name.clone());
            }
            self.histories.insert(ticket.name.clone(), history);
        }
        self.matches += 1;
        Pairing::new(self.rules.clone(), Venue::Public, tickets, Level::Strong)
    }
}

fn reluctance(history: Option<&PlayerHistory>, other: &Ticket) -> Duration {
    let opponents_since = history.and_then(|history| {
        let mut opponents = history.opponents.iter();
        opponents.position(|name| *name == other.name)
    });
    let recency = opponents_since.map_or(0, |count| OPPONENTS_REMEMBERED - count);
    WAIT_FOR_REMATCH * recency as u32 / OPPONENTS_REMEMBERED as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Settings, built_in};

    #[test]
    fn passing_guests_take_bounded_room_and_regulars_still_take_turns_to_start() {
        let rules = Rules::new(built_in("pentago").unwrap(), Settings::default()).unwrap();
        let mut queue = Queue::new(Arc::new(rules));
        let now = Instant::now();
        let mut starter = |names: [String; 2]| {
            for (connection, name) in (0..).zip(names) {
                let id = TicketId {
                    connection,
                    number: 0,
                };
                queue.add(Ticket {
                    id,
                    name: name.parse().unwrap(),
                    is_registered: false,
                    since: now,
                });
            }
            let pairing = queue.pair(queue.longest_waiting()[0], Timing::AtOnce, now);
            pairing.unwrap().names()[0].to_string()
        };
        // The history is full before the regulars come, and they outlast it several times over.
        for (round, expected) in ["ann", "bob"].iter().cycle().take(12).enumerate() {
            let guest_matches = if round == 0 {
                PLAYERS_REMEMBERED / 2
            } else {
                PLAYERS_REMEMBERED / 6
            };
            for guest in 0..guest_matches {
                starter(["a", "b"].map(|side| format!("{side}{round}-{guest}")));
            }
            let first = starter(["ann".into(), "bob".into()]);
            assert_eq!(first, *expected, "round {round}");
        }
        assert_eq!(queue.histories.len(), PLAYERS_REMEMBERED);
    }
}
