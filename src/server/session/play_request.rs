//! The arguments of `play`.

use std::sync::Arc;

use matchline_protocol::{Control, Name};

use crate::catalogue::Catalogue;
use crate::games::{Game, Level, Rules, Settings};
use crate::lobby::{Request, RoomRequest, Terms};

pub struct PlayRequest {
    pub game: &'static Game,
    pub destination: Destination,
}

pub enum Destination {
    Lobby(Request),
    Tournament(Name),
    /// Against a name, which may be connected or have a hosted bot.
    Challenge(Terms),
}

/// The command that the words came with.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Play,
    /// The opponent defaults to the house.
    Practice,
    /// It needs a room, which is listed by name.
    Meet,
}

impl PlayRequest {
    pub fn public(game: &'static Game) -> Self {
        Self {
            game,
            destination: Destination::Lobby(Request::Public(game)),
        }
    }

    /// Whether parsing these words may take long, because a game has to build something from
    /// settings of its own.
    pub fn may_be_slow(words: &[String]) -> bool {
        const PLAIN_KEYS: [&str; 9] = [
            "room",
            "vs",
            "tournament",
            "seat",
            "seats",
            "seed",
            "time",
            "delay",
            "startup",
        ];
        let mut keys = words
            .iter()
            .filter_map(|word| word.split_once('='))
            .map(|(key, _)| key);
        keys.any(|key| {
            !PLAIN_KEYS
                .iter()
                .any(|plain| plain.eq_ignore_ascii_case(key))
        })
    }

    pub fn parse(words: &[String], verb: Verb, catalogue: &Catalogue) -> Result<Self, Control> {
        let Some((game, pairs)) = words.split_first() else {
            return Err(Control::error(
                "bad-command",
                format!("name a game: {}", catalogue.list()),
            ));
        };
        let game = catalogue
            .find(game)
            .map_err(|error| Control::error("unknown-game", error))?;
        let mut settings = Settings::parse(pairs).map_err(bad_setting)?;
        let mut name = |key| {
            settings
                .remove(key)
                .map(|name| name.parse::<Name>())
                .transpose()
                .map_err(bad_setting)
        };
        let tournament = name("tournament")?;
        let room = name("room")?;
        let opponent = name("vs")?;
        if verb == Verb::Meet && room.is_none() {
            return Err(Control::error(
                "bad-command",
                format!("name a room, as in: meet {} room=ours", game.name),
            ));
        }
        if let Some(which) = settings.remove("challenges") {
            if !which.eq_ignore_ascii_case("all") || pairs.len() > 1 {
                return Err(bad_setting(
                    "the challenger fixes the settings; give challenges=all alone",
                ));
            }
            return Ok(Self {
                game,
                destination: Destination::Lobby(Request::AnyChallenge(game)),
            });
        }
        let house = opponent
            .as_ref()
            .and_then(|name| Level::from_house_name(name.as_str()));
        let seat = settings
            .remove("seat")
            .map(|seat| seat.parse::<usize>())
            .transpose();
        let seat = seat.map_err(|_| bad_setting("seat must be a whole number; the first is 0"))?;
        let is_alone_with_house =
            room.is_none() && (house.is_some() || verb == Verb::Practice && opponent.is_none());
        if seat.is_some() && !is_alone_with_house {
            return Err(bad_setting(
                "a seat can be chosen only with vs=house or vs=house-random, outside a room",
            ));
        }
        if let Some(opponent) = opponent.filter(|_| house.is_none()) {
            if tournament.is_some() || room.is_some() {
                return Err(bad_setting(
                    "in a room or a tournament, vs must be house or house-random",
                ));
            }
            let rules = Arc::new(Rules::new(game, settings).map_err(bad_setting)?);
            return Ok(Self {
                game,
                destination: Destination::Challenge(Terms {
                    opponent,
                    rules,
                    yields_first_seat: false,
                }),
            });
        }
        let house = house.or((verb == Verb::Practice).then_some(Level::Strong));
        if house.is_some() && !game.engine.has_house() {
            let advice = format!(
                "{} has no house bots; meet others with: play {} room=NAME",
                game.name, game.name
            );
            return Err(bad_setting(advice));
        }
        let destination = match (tournament, room, house) {
            (Some(name), None, None) if settings.is_empty() => Destination::Tournament(name),
            (Some(_), _, _) => {
                return Err(bad_setting(
                    "the organiser fixes a tournament's settings; give tournament= alone",
                ));
            }
            (None, Some(room), house) => {
                let mut request = RoomRequest::new(room, game, settings, house);
                request.is_listed = verb == Verb::Meet;
                Destination::Lobby(Request::Room(request))
            }
            (None, None, Some(level)) => {
                let rules = Arc::new(Rules::new(game, settings).map_err(bad_setting)?);
                Destination::Lobby(Request::House(rules, level, seat.unwrap_or(0)))
            }
            (None, None, None) if settings.is_empty() => return Ok(Self::public(game)),
            (None, None, None) => {
                return Err(bad_setting(
                    "the public queue has fixed settings; add room=NAME or vs=house",
                ));
            }
        };
        Ok(Self { game, destination })
    }
}

fn bad_setting(why: impl std::fmt::Display) -> Control {
    Control::error("bad-setting", why)
}
