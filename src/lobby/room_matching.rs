//! How the lobby fills rooms, and turns them into matches.

use matchline_protocol::Name;

use super::room::{Room, RoomRequest, RoomSummary};
use super::{Lobby, Pairing, Place, Refusal, Ticket, TicketId, Venue};
use crate::games::Level;

impl Lobby {
    /// Summarises at most `most` rooms. Listed rooms come before private ones.
    pub fn rooms(&self, most: usize) -> Vec<RoomSummary> {
        let listed = self.rooms.iter().filter(|(_, room)| room.is_listed);
        let private = self.rooms.iter().filter(|(_, room)| !room.is_listed);
        listed
            .chain(private)
            .take(most)
            .map(|(name, room)| room.summary(name))
            .collect()
    }

    pub fn room(&self, name: &Name) -> Option<RoomSummary> {
        Some(self.rooms.get(name)?.summary(name))
    }

    /// Starts the match of the room in which `ticket` waits, with house bots in the empty seats.
    pub fn fill_room(&mut self, ticket: TicketId, level: Level) -> Result<(), Refusal> {
        let Some(Place::Room(name)) = self.places.get(&ticket) else {
            return Err(Refusal::NotInRoom);
        };
        let name = name.clone();
        self.check_house_limit()?;
        self.update_room(&name, Some(level));
        Ok(())
    }

    pub(super) fn join_room(
        &mut self,
        ticket: Ticket,
        request: RoomRequest,
    ) -> Result<(), Refusal> {
        let id = ticket.id;
        let name = request.name.clone();
        let house = request.house;
        if house.is_some() {
            self.check_house_limit()?;
        }
        let is_full = self.rooms.len() >= self.policy.most_rooms;
        match self.rooms.get_mut(&name) {
            Some(room) => room.admit(ticket, &request)?,
            None if !request.may_open => return Err(Refusal::NoRoom),
            None if is_full => return Err(Refusal::Full("rooms")),
            None => {
                let room = Room {
                    is_listed: request.is_listed,
                    rules: request.rules?,
                    tickets: vec![ticket],
                };
                self.rooms.insert(name.clone(), room);
            }
        }
        self.places.insert(id, Place::Room(name.clone()));
        self.update_room(&name, house);
        Ok(())
    }

    /// Tells a room's players how many wait. Starts its match if it is full or `house` fills it,
    /// and closes it if it is empty.
    pub(super) fn update_room(&mut self, name: &Name, house: Option<Level>) {
        let Some((name, room)) = self.rooms.remove_entry(name) else {
            return;
        };
        for ticket in &room.tickets {
            self.report_waiting(ticket.id, &room.rules, room.tickets.len());
        }
        if room.tickets.len() == room.rules.seats || house.is_some() {
            let level = house.unwrap_or(Level::Strong);
            let pairing = Pairing::new(room.rules, Venue::Room(name), room.tickets, level);
            self.pair(pairing);
        } else if !room.tickets.is_empty() {
            self.rooms.insert(name, room);
        }
    }
}
