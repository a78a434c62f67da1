//! Reads the arguments of `play`.

use std::sync::Arc;

use matchline_protocol::{Control, Name};

use crate::games::{self, Game, Level, Rules, Settings};
use crate::lobby::{Request, RoomRequest};

pub struct Wish {
    pub game: &'static Game,
    pub request: Request,
}

impl Wish {
    /// `practice` is a wish whose opponent defaults to the house.
    pub fn parse(words: &[String], practice: bool) -> Result<Self, Control> {
        let Some((game, pairs)) = words.split_first() else {
            return Err(Control::error("bad-command", format!("name a game: {}", games::names().join(", "))));
        };
        let game = games::find(game).map_err(|error| Control::error("unknown-game", error))?;
        let mut settings = Settings::parse(pairs).map_err(bad_setting)?;
        let room = settings.remove("room").map(|name| name.parse::<Name>()).transpose().map_err(bad_setting)?;
        let level = |name: String| Level::from_house_name(&name).ok_or("vs must be house or house-random");
        let house = settings.remove("vs").map(level).transpose().map_err(bad_setting)?;
        let request = match (room, house.or(practice.then_some(Level::Strong))) {
            (Some(room), house) => Request::Room(RoomRequest::new(room, game, settings, house)),
            (None, Some(level)) => Request::House(Arc::new(Rules::new(game, settings).map_err(bad_setting)?), level),
            (None, None) if settings.is_empty() => Request::Public(game),
            (None, None) => return Err(bad_setting("the public queue has fixed settings; add room=NAME or vs=house")),
        };
        Ok(Self { game, request })
    }

    /// Whether manual play applies.
    pub fn is_casual(&self) -> bool {
        !matches!(self.request, Request::Public(_))
    }

    /// The place, as `who` shows it. A room's name is all that keeps strangers out, so it is not told.
    pub fn place(&self) -> &'static str {
        if self.is_casual() { "a room" } else { "the public queue" }
    }
}

fn bad_setting(why: impl std::fmt::Display) -> Control {
    Control::error("bad-setting", why)
}
