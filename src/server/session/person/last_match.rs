//! A person's present or latest match, and the request that repeats it.

use matchline_protocol::Name;

use crate::games::{Game, Level, Settings};
use crate::runner::MatchStart;
use crate::secret;
use crate::server::session::play_request::{Opponents, PlayRequest};

#[derive(Clone)]
pub struct LastMatch {
    pub id: u64,
    pub players: Vec<Name>,
    game: &'static Game,
    /// The match's public settings.
    settings: Settings,
    seat: usize,
}

impl LastMatch {
    pub fn new(start: &MatchStart<'_>) -> Self {
        Self {
            id: start.id,
            players: start.players.to_vec(),
            game: start.rules.game,
            settings: start.rules.public.clone(),
            seat: start.seat,
        }
    }

    /// The other players, without house bots.
    pub fn opponents(&self) -> Vec<Name> {
        let mut others = self.players.clone();
        others.remove(self.seat);
        others.retain(|name| !name.as_str().starts_with("house-"));
        others
    }

    /// A request for the same game and settings. Against one opponent or the house, the seats move
    /// on by one.
    pub fn rematch(&self) -> PlayRequest {
        let opponents = match self.opponents().as_slice() {
            [] => Opponents::House {
                level: self.house_level(),
                seat: self.seat + 1,
            },
            [opponent] => Opponents::Named {
                name: opponent.clone(),
                yields_first_seat: self.seat == 0,
            },
            _ => Opponents::Room {
                name: self.rematch_room(),
                house: None,
                is_listed: false,
            },
        };
        PlayRequest {
            game: self.game,
            opponents,
            settings: self.settings.clone(),
        }
    }

    fn house_level(&self) -> Level {
        if self.players.contains(&Level::Random.player_name(1)) {
            Level::Random
        } else {
            Level::Strong
        }
    }

    /// The room in which three or more meet again. All the players get the same name, and nobody
    /// else can guess it.
    pub fn rematch_room(&self) -> Name {
        format!("rematch-{}", secret::stamp(self.id))
            .parse()
            .expect("a valid name")
    }
}
