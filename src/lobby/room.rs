//! Rooms, where players who know each other meet on their own terms.

use std::sync::Arc;

use matchline_protocol::Name;

use super::{Refusal, Ticket};
use crate::games::{Game, Level, Rules, SettingError, Settings};

pub struct Room {
    pub rules: Arc<Rules>,
    /// In order of arrival, which is seat order.
    pub tickets: Vec<Ticket>,
    pub is_listed: bool,
}

pub struct RoomSummary {
    /// Absent for a private room, whose name is all that keeps strangers out.
    pub listed_name: Option<Name>,
    pub rules: Arc<Rules>,
    pub players: Vec<Name>,
}

pub struct RoomRequest {
    pub name: Name,
    game: &'static Game,
    /// The settings that the player gave.
    named: Settings,
    /// The rules that `named` gives with the game's defaults. They are used only if this request
    /// opens the room.
    pub(super) rules: Result<Arc<Rules>, SettingError>,
    pub house: Option<Level>,
    /// Whether anyone may learn the room's name. It is used only if this request opens the room.
    pub is_listed: bool,
    /// Whether it opens the room, if nobody waits there.
    pub may_open: bool,
}

impl RoomRequest {
    pub fn new(name: Name, game: &'static Game, named: Settings, house: Option<Level>) -> Self {
        Self {
            name,
            game,
            rules: Rules::shared(game, named.clone()),
            named,
            house,
            is_listed: false,
            may_open: true,
        }
    }

    /// A request to reopen or rejoin a room whose match fell through.
    pub(super) fn again(name: Name, rules: Arc<Rules>, house: Option<Level>) -> Self {
        Self {
            name,
            game: rules.game,
            named: rules.public.clone(),
            rules: Ok(rules),
            house,
            is_listed: false,
            may_open: true,
        }
    }
}

impl Room {
    pub fn summary(&self, name: &Name) -> RoomSummary {
        let names = self.tickets.iter().map(|ticket| ticket.name.clone());
        RoomSummary {
            listed_name: self.is_listed.then(|| name.clone()),
            rules: self.rules.clone(),
            players: names.collect(),
        }
    }

    pub fn admit(&mut self, ticket: Ticket, request: &RoomRequest) -> Result<(), Refusal> {
        if request.game.name != self.rules.game.name {
            return Err(Refusal::OtherGame(self.rules.game.name));
        }
        if let Err(SettingError::Unknown { key, known }) = &request.rules {
            return Err(Refusal::Setting(SettingError::Unknown {
                key: key.clone(),
                known: known.clone(),
            }));
        }
        if let Some(key) = self.rules.conflict(&request.named) {
            let theirs = self.rules.public.value(&key).unwrap_or("nothing").into();
            return Err(Refusal::OtherSetting { key, theirs });
        }
        if self.tickets.iter().any(|seated| seated.name == ticket.name) {
            return Err(Refusal::AlreadySeated(ticket.name));
        }
        self.tickets.push(ticket);
        Ok(())
    }
}
