//! Rooms, where players who know each other meet on their own terms.

use std::sync::Arc;

use matchline_protocol::Name;

use super::{Refusal, Ticket};
use crate::games::{Game, Level, Rules, SettingError, Settings};

pub struct Room {
    pub rules: Arc<Rules>,
    /// In order of arrival, which is seat order.
    pub tickets: Vec<Ticket>,
}

pub struct RoomRequest {
    pub(super) name: Name,
    game: &'static Game,
    named: Settings,
    /// What `named` comes to alone. It matters only to the first in the room.
    pub(super) rules: Result<Arc<Rules>, SettingError>,
    pub(super) house: Option<Level>,
}

impl RoomRequest {
    pub fn new(name: Name, game: &'static Game, named: Settings, house: Option<Level>) -> Self {
        Self { name, game, rules: Rules::new(game, named.clone()).map(Arc::new), named, house }
    }

    pub(super) fn again(name: Name, rules: Arc<Rules>, house: Option<Level>) -> Self {
        Self { name, game: rules.game, named: rules.public.clone(), rules: Ok(rules), house }
    }
}

impl Room {
    pub fn admit(&mut self, ticket: Ticket, request: &RoomRequest) -> Result<(), Refusal> {
        if request.game.name != self.rules.game.name {
            return Err(Refusal::OtherGame(self.rules.game.name));
        }
        if let Err(SettingError::Unknown { key, known }) = &request.rules {
            return Err(SettingError::Unknown { key: key.clone(), known: known.clone() }.into());
        }
        if let Some(key) = self.rules.conflict(&request.named) {
            let theirs = self.rules.public.value(&key).unwrap_or("nothing").to_owned();
            return Err(Refusal::OtherSetting { key, theirs });
        }
        if self.tickets.iter().any(|seated| seated.name == ticket.name) {
            return Err(Refusal::AlreadySeated(ticket.name));
        }
        self.tickets.push(ticket);
        Ok(())
    }
}
