//! Who is connected, under which name, and how to reach them.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use matchline_protocol::Name;

use super::mailbox::{Channel, MailSender, Mailbox, Message};
use crate::lobby::{Dismissal, TicketId};
use crate::net::{Origin, RoundTrip};
use crate::secret::{Credential, is_hash_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Occupation {
    Idle,
    Waiting {
        game: &'static str,
        place: &'static str,
    },
    Playing,
}

/// What other players can send to a connection.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Availability {
    /// Only a person is sent talk, and news of challenges.
    pub is_person: bool,
    /// The game in which the connection takes any challenge. This lasts until it leaves, or asks
    /// for another kind of match.
    pub open_game: Option<&'static str>,
}

/// Where a person hears talk.
#[derive(Clone, PartialEq)]
pub struct Listening {
    pub channel: Channel,
    /// It is kept here, since one who drops out of a match gives up the name.
    pub name: Name,
}

#[derive(Default)]
pub struct Roster {
    connections: BTreeMap<u64, Connection>,
    /// How many connections hold each name.
    holders: HashMap<Name, usize>,
    /// By connection. They are few beside the bots, and are searched often.
    listeners: BTreeMap<u64, Listening>,
    last_connection: u64,
    resumable: usize,
}

pub struct Connection {
    pub name: Option<Name>,
    /// Whether it has been told goodbye, and has given up its name.
    pub is_closing: bool,
    /// What it came with by the web port, if anything.
    pub credential: Option<Credential>,
    pub occupation: Occupation,
    pub availability: Availability,
    /// The address whose share of the slots it uses, unless that is exempt from the limits.
    origin: Option<Origin>,
    resuming: Option<Resuming>,
    mailbox: MailSender,
}

/// What is known about a connection that can be resumed.
pub struct Resuming {
    pub secret_hash: [u8; 32],
    pub round_trip: RoundTrip,
}

impl Connection {
    pub fn round_trip(&self) -> Option<Duration> {
        *self.resuming.as_ref()?.round_trip.lock()
    }

    /// The message is dropped if the connection is being closed.
    pub fn send(&self, message: Message) {
        self.mailbox.send(message);
    }
}

impl Roster {
    pub fn open(&mut self) -> (u64, Mailbox) {
        let (sender, mailbox) = Mailbox::open();
        self.last_connection += 1;
        let connection = Connection {
            name: None,
            is_closing: false,
            credential: None,
            occupation: Occupation::Idle,
            availability: Availability::default(),
            origin: None,
            resuming: None,
            mailbox: sender,
        };
        self.connections.insert(self.last_connection, connection);
        (self.last_connection, mailbox)
    }

    pub fn close(&mut self, id: u64) {
        self.rename(id, None);
        self.listeners.remove(&id);
        if let Some(connection) = self.connections.remove(&id)
            && connection.resuming.is_some()
        {
            self.resumable -= 1;
        }
    }

    pub fn begin_closing(&mut self, id: u64) {
        self.rename(id, None);
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.is_closing = true;
        }
        // Who has dropped out of a match may be a secret.
        if !(self.listeners.get(&id)).is_some_and(|it| matches!(it.channel, Channel::Match(_))) {
            self.listeners.remove(&id);
        }
    }

    pub fn is_held(&self, name: &Name) -> bool {
        self.holders.contains_key(name)
    }

    pub fn rename(&mut self, id: u64, name: Option<Name>) {
        let Some(connection) = self.connections.get_mut(&id) else {
            return;
        };
        if let Some(name) = &name {
            *self.holders.entry(name.clone()).or_default() += 1;
        }
        if let Some(old) = std::mem::replace(&mut connection.name, name)
            && let Some(count) = self.holders.get_mut(&old)
        {
            *count -= 1;
            if *count == 0 {
                self.holders.remove(&old);
            }
        }
    }

    pub fn set_credential(&mut self, id: u64, credential: Credential) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.credential = Some(credential);
        }
    }

    pub fn set_occupation(&mut self, id: u64, occupation: Occupation) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.occupation = occupation;
        }
    }

    pub fn set_availability(&mut self, id: u64, availability: Availability) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.availability = availability;
        }
    }

    pub fn set_listening(&mut self, id: u64, listening: Option<Listening>) {
        match listening {
            Some(listening) => self.listeners.insert(id, listening),
            None => self.listeners.remove(&id),
        };
    }

    pub fn set_origin(&mut self, id: u64, origin: Option<Origin>) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.origin = origin;
        }
    }

    pub fn origin(&self, id: u64) -> Option<Origin> {
        self.connections.get(&id)?.origin
    }

    pub fn named(&self, name: &Name) -> impl Iterator<Item = &Connection> {
        self.connections()
            .filter(move |connection| connection.name.as_ref() == Some(name))
    }

    pub fn set_resuming(&mut self, id: u64, resuming: Resuming) {
        if let Some(connection) = self.connections.get_mut(&id) {
            if connection.resuming.is_none() {
                self.resumable += 1;
            }
            connection.resuming = Some(resuming);
        }
    }

    pub fn has_resumable(&self) -> bool {
        self.resumable > 0
    }

    pub fn has_secret(&self, id: u64, token: &str) -> bool {
        let resuming = self
            .connections
            .get(&id)
            .and_then(|connection| connection.resuming.as_ref());
        resuming.is_some_and(|resuming| is_hash_of(token, &resuming.secret_hash))
    }

    pub fn connections(&self) -> impl ExactSizeIterator<Item = &Connection> {
        self.connections.values()
    }

    /// Each connection that listens in the channel, with its number and its name.
    pub fn listeners(&self, channel: &Channel) -> impl Iterator<Item = (u64, &Connection, &Name)> {
        self.listeners
            .iter()
            .filter(move |(_, listening)| listening.channel.hears(channel))
            .filter_map(|(&id, listening)| Some((id, self.connections.get(&id)?, &listening.name)))
    }

    /// How many connections have yet to get a name.
    pub fn unannounced(&self) -> usize {
        let is_unannounced = |it: &&Connection| it.name.is_none() && !it.is_closing;
        self.connections().filter(is_unannounced).count()
    }

    pub fn dismiss(&self, ticket: TicketId, reason: Dismissal) {
        self.send(ticket.connection, Message::Dismissed { ticket, reason });
    }

    pub fn send(&self, id: u64, message: Message) {
        if let Some(connection) = self.connections.get(&id) {
            connection.send(message);
        }
    }
}
