//! Who is to play whom, and on what terms.

use std::sync::Arc;

use matchline_protocol::Name;

use super::Ticket;
use crate::games::{Level, Rules};

/// A match to be played. Hand it back to the lobby or the tournament that made it.
#[derive(Clone)]
pub struct Pairing {
    pub rules: Arc<Rules>,
    pub venue: Venue,
    pub seats: Vec<Participant>,
    /// The match's seed, if its tournament fixes that.
    pub seed: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Venue {
    Public,
    Room(Name),
    House,
    /// Rated, between hosted bots alone.
    HostedLadder,
    Challenge,
    Tournament {
        name: Name,
        fixture: usize,
    },
}

#[derive(Clone)]
pub enum Participant {
    Player(Ticket),
    House(Level),
    Hosted { name: Name, version: u32 },
}

/// One version of a player's hosted bot.
#[derive(PartialEq, Eq, Hash)]
pub struct BotVersion {
    pub name: Name,
    pub version: u32,
}

impl Participant {
    pub fn is_registered(&self) -> bool {
        match self {
            Self::Player(ticket) => ticket.is_registered,
            Self::Hosted { .. } => true,
            Self::House(_) => false,
        }
    }
}

impl Pairing {
    /// House bots of the given level take the seats that are left.
    pub fn new(rules: Arc<Rules>, venue: Venue, tickets: Vec<Ticket>, house: Level) -> Self {
        let mut seats: Vec<_> = tickets.into_iter().map(Participant::Player).collect();
        seats.resize_with(rules.seats, || Participant::House(house));
        Self {
            rules,
            venue,
            seats,
            seed: None,
        }
    }

    pub fn tickets(&self) -> impl Iterator<Item = &Ticket> {
        self.seats
            .iter()
            .filter_map(|participant| match participant {
                Participant::Player(ticket) => Some(ticket),
                Participant::House(_) | Participant::Hosted { .. } => None,
            })
    }

    /// Puts hosted bots in the first seats that house bots have.
    pub fn with_hosted(mut self, bots: impl IntoIterator<Item = BotVersion>) -> Self {
        let house_seats = self
            .seats
            .iter_mut()
            .filter(|participant| matches!(participant, Participant::House(_)));
        for (seat, BotVersion { name, version }) in house_seats.zip(bots) {
            *seat = Participant::Hosted { name, version };
        }
        self
    }

    /// The version of the hosted bot in each seat, or an empty list if the match has no hosted bot.
    pub fn versions(&self) -> Vec<Option<u32>> {
        let versions = self.seats.iter().map(|participant| match participant {
            Participant::Hosted { version, .. } => Some(*version),
            Participant::Player(_) | Participant::House(_) => None,
        });
        if versions.clone().any(|version| version.is_some()) {
            versions.collect()
        } else {
            Vec::new()
        }
    }

    /// The numbers of the seats that house bots do not have.
    pub fn player_seats(&self) -> Vec<usize> {
        (0..self.seats.len())
            .filter(|&seat| !matches!(self.seats[seat], Participant::House(_)))
            .collect()
    }

    /// Whether the match is rated if it comes to a result.
    pub fn is_rated(&self) -> bool {
        matches!(self.venue, Venue::Public | Venue::HostedLadder)
            && self.seats.iter().all(Participant::is_registered)
    }

    /// Whether a rating or a standing depends on the match.
    pub fn counts(&self) -> bool {
        self.is_rated() || matches!(self.venue, Venue::Tournament { .. })
    }

    pub fn has_house(&self) -> bool {
        self.house_level().is_some()
    }

    pub(super) fn house_level(&self) -> Option<Level> {
        self.seats.iter().find_map(|participant| match participant {
            Participant::House(level) => Some(*level),
            Participant::Player(_) | Participant::Hosted { .. } => None,
        })
    }

    /// Everyone's name, in seat order.
    pub fn names(&self) -> Vec<Name> {
        let mut house_bots = 0;
        let name = |participant: &Participant| match participant {
            Participant::Player(ticket) => ticket.name.clone(),
            Participant::Hosted { name, .. } => name.clone(),
            Participant::House(level) => {
                house_bots += 1;
                level.player_name(house_bots)
            }
        };
        self.seats.iter().map(name).collect()
    }
}
