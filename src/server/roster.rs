//! Who is connected, under which name, and how to reach them.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures::channel::mpsc;
use matchline_protocol::{Control, Name};
use tokio::sync::oneshot;

use super::session::Session;
use crate::lobby::TicketId;
use crate::net::{RoundTrip, Wire};
use crate::secret::is_hash_of;

/// What the rest of the server can tell a connection.
pub enum Message {
    /// A line for the client, if it still holds this ticket.
    About(TicketId, Control),
    /// The ticket has a match. The connection hands itself over, or drops the sender to decline.
    Seated(TicketId, oneshot::Sender<Box<Session>>),
    Unqueued(TicketId, &'static str),
    /// More of the match that is being watched, and its end.
    Story(TicketId, String),
    Watched(TicketId, Control),
    /// A new connection, whose client has got so many lines.
    Resume(Box<Wire>, u64),
    /// The organiser has removed this player.
    Kick,
    /// No new match will start.
    Closing,
    /// No match will go on.
    Abort,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Idle,
    Waiting { game: &'static str, place: &'static str },
    Playing,
}

#[derive(Default)]
pub struct Roster {
    connections: BTreeMap<u64, Entry>,
    /// How many connections hold each name.
    holders: HashMap<Name, usize>,
    opened: u64,
}

pub struct Entry {
    pub name: Option<Name>,
    pub activity: Activity,
    /// The hash of its secret, and its round trip, if it is resumable.
    lifeline: Option<([u8; 32], RoundTrip)>,
    mailbox: mpsc::UnboundedSender<Message>,
}

impl Entry {
    pub fn round_trip(&self) -> Option<Duration> {
        *self.lifeline.as_ref()?.1.lock()
    }
}

impl Message {
    pub fn queued(ticket: TicketId, game: &str, waiting: usize, seats: usize) -> Self {
        Self::About(ticket, Control::new("queued").with("game", game).with("waiting", waiting).with("seats", seats))
    }
}

impl Roster {
    pub fn open(&mut self) -> (u64, mpsc::UnboundedReceiver<Message>) {
        let (mailbox, messages) = mpsc::unbounded();
        self.opened += 1;
        self.connections.insert(self.opened, Entry { name: None, activity: Activity::Idle, lifeline: None, mailbox });
        (self.opened, messages)
    }

    pub fn close(&mut self, connection: u64) {
        self.rename(connection, None);
        self.connections.remove(&connection);
    }

    pub fn is_held(&self, name: &Name) -> bool {
        self.holders.contains_key(name)
    }

    pub fn rename(&mut self, connection: u64, name: Option<Name>) {
        let Some(entry) = self.connections.get_mut(&connection) else { return };
        name.iter().for_each(|name| *self.holders.entry(name.clone()).or_default() += 1);
        if let Some(old) = std::mem::replace(&mut entry.name, name)
            && let Some(others @ 1..) = self.holders.remove(&old).map(|count| count - 1)
        {
            self.holders.insert(old, others);
        }
    }

    pub fn set_activity(&mut self, connection: u64, activity: Activity) {
        self.connections.entry(connection).and_modify(|entry| entry.activity = activity);
    }

    pub fn add_lifeline(&mut self, connection: u64, secret_hash: [u8; 32], round_trip: RoundTrip) {
        self.connections.entry(connection).and_modify(|entry| entry.lifeline = Some((secret_hash, round_trip)));
    }

    pub fn has_secret(&self, connection: u64, token: &str) -> bool {
        self.connections
            .get(&connection)
            .and_then(|entry| entry.lifeline.as_ref())
            .is_some_and(|(hash, _)| is_hash_of(token, hash))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.connections.values()
    }

    pub fn send(&self, connection: u64, message: Message) {
        if let Some(entry) = self.connections.get(&connection) {
            let _ = entry.mailbox.unbounded_send(message);
        }
    }

    pub fn send_to_name(&self, name: &Name, message: impl Fn() -> Message) {
        let holders = self.connections.values().filter(|entry| entry.name.as_ref() == Some(name));
        holders.for_each(|entry| _ = entry.mailbox.unbounded_send(message()));
    }

    pub fn broadcast(&self, message: impl Fn() -> Message) {
        self.connections.values().for_each(|entry| _ = entry.mailbox.unbounded_send(message()));
    }
}
