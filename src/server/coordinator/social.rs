//! What players can find out about each other and tell each other: rooms, challenges and talk.

use std::sync::Arc;

use matchline_protocol::{Control, Name};

use super::mailbox::{Channel, ChatLine, Message};
use super::roster::{Availability, Listening};
use super::state::Coordinator;
use crate::games::Level;
use crate::lobby::{Challenge, Dismissal, Refusal, RoomSummary, Taker, TicketId};

const MOST_LISTED: usize = 100;

/// Who could answer a challenge to a name.
#[derive(Default)]
pub struct Reachability {
    pub is_connected: bool,
    pub has_person: bool,
    /// The games in which a connection of that name takes any challenge.
    pub open_games: Vec<&'static str>,
}

/// Who gets a line of talk, besides its speaker.
pub struct Hearers {
    pub names: Vec<Name>,
    /// How many connections miss talk in the lobby, since they have not said what they are.
    pub unannounced: usize,
}

impl Coordinator {
    pub fn reach(&self, name: &Name) -> Reachability {
        let mut reach = Reachability::default();
        for connection in self.state().roster.named(name) {
            reach.is_connected = true;
            reach.has_person |= connection.availability.is_person;
            reach.open_games.extend(connection.availability.open_game);
        }
        reach
    }

    pub fn set_availability(&self, connection: u64, availability: Availability) {
        self.state()
            .roster
            .set_availability(connection, availability);
    }

    /// The oldest first.
    pub fn challenges_to(&self, name: &Name) -> Vec<Challenge> {
        self.state().lobby.challenges().to(name).to_vec()
    }

    pub fn decline(&self, challenger: TicketId) {
        let mut state = self.state();
        state.lobby.end_challenge(challenger, Dismissal::Declined);
        self.apply_lobby_decisions(&mut state);
    }

    pub fn fill_room(&self, ticket: TicketId, level: Level) -> Result<(), Refusal> {
        let mut state = self.state();
        state.lobby.fill_room(ticket, level)?;
        self.apply_lobby_decisions(&mut state);
        Ok(())
    }

    pub fn rooms(&self) -> (Vec<RoomSummary>, Vec<Taker>) {
        let state = self.state();
        let rooms = state.lobby.rooms(MOST_LISTED);
        let takers = state.lobby.challenges().takers().take(MOST_LISTED);
        (rooms, takers.cloned().collect())
    }

    /// A private room too, since whoever knows its name may join it.
    pub fn room(&self, name: &Name) -> Option<RoomSummary> {
        self.state().lobby.room(name)
    }

    /// Who would hear the speaker in that channel.
    pub fn hearers(&self, speaker: u64, channel: &Channel) -> Vec<Name> {
        let roster = &self.state().roster;
        let others = roster.listeners(channel).filter(|&(id, ..)| id != speaker);
        others.map(|(.., name)| name.clone()).collect()
    }

    /// Records where a person listens, and under which name.
    pub fn set_listening(&self, connection: u64, listening: Option<Listening>) {
        self.state().roster.set_listening(connection, listening);
    }

    /// Sends the line to the people who listen in that channel, but for its speaker.
    pub fn say(&self, speaker: u64, channel: &Channel, line: &Control) -> Hearers {
        let said = Arc::new(ChatLine {
            channel: channel.clone(),
            line: line.clone(),
        });
        let roster = &self.state().roster;
        let mut names = Vec::new();
        for (id, connection, name) in roster.listeners(channel) {
            if id != speaker {
                connection.send(Message::Said(said.clone()));
                names.push(name.clone());
            }
        }
        let unannounced = match channel {
            Channel::Lobby => roster.unannounced(),
            Channel::Room(_) | Channel::Match(_) | Channel::Table(_) => 0,
        };
        Hearers { names, unannounced }
    }

    /// Sends the line to these players. Only a person who hears the lobby is shown it.
    pub fn tell_people(&self, names: &[Name], line: &Control) {
        let said = Arc::new(ChatLine {
            channel: Channel::Lobby,
            line: line.clone(),
        });
        let state = self.state();
        for connection in names.iter().flat_map(|name| state.roster.named(name)) {
            connection.send(Message::Said(said.clone()));
        }
    }
}
