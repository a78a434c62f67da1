//! The arguments of `play`.

use std::sync::Arc;

use matchline_protocol::{Control, Name};

use crate::games::{self, Game, Level, Rules, Settings};
use crate::lobby::{Request, RoomRequest};

pub struct Wish {
    pub game: &'static Game,
    pub place: Place,
}

pub enum Place {
    Lobby(Request),
    Tournament(Name),
}

impl Wish {
    pub fn public(game: &'static Game) -> Self {
        Self { game, place: Place::Lobby(Request::Public(game)) }
    }

    /// `practice` is a wish whose opponent defaults to the house.
    pub fn parse(words: &[String], practice: bool) -> Result<Self, Control> {
        let Some((game, pairs)) = words.split_first() else {
            return Err(Control::error("bad-command", format!("name a game: {}", games::names().join(", "))));
        };
        let game = games::find(game).map_err(|error| Control::error("unknown-game", error))?;
        let mut settings = Settings::parse(pairs).map_err(bad_setting)?;
        let mut name = |key| settings.remove(key).map(|name| name.parse::<Name>()).transpose().map_err(bad_setting);
        let (tournament, room) = (name("tournament")?, name("room")?);
        let level = |name: String| Level::from_house_name(&name).ok_or("vs must be house or house-random");
        let house =
            settings.remove("vs").map(level).transpose().map_err(bad_setting)?.or(practice.then_some(Level::Strong));
        let place = match (tournament, room, house) {
            (Some(name), None, None) if settings.is_empty() => Place::Tournament(name),
            (Some(_), _, _) => {
                return Err(bad_setting("the organiser fixes a tournament's settings; give tournament= alone"));
            }
            (None, Some(room), house) => Place::Lobby(Request::Room(RoomRequest::new(room, game, settings, house))),
            (None, None, Some(level)) => {
                Place::Lobby(Request::House(Arc::new(Rules::new(game, settings).map_err(bad_setting)?), level))
            }
            (None, None, None) if settings.is_empty() => return Ok(Self::public(game)),
            (None, None, None) => {
                return Err(bad_setting("the public queue has fixed settings; add room=NAME or vs=house"));
            }
        };
        Ok(Self { game, place })
    }
}

fn bad_setting(why: impl std::fmt::Display) -> Control {
    Control::error("bad-setting", why)
}
