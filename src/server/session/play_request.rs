//! What a player asks for. Every command that leads to a match gives a [`PlayRequest`].

use matchline_protocol::{Control, Name, quote};

use crate::catalogue::Catalogue;
use crate::games::{Game, Level, SettingError, Settings};
use crate::lobby::TicketId;

/// The settings that every game has. Checking them is always quick.
const COMMON_SETTINGS: [&str; 5] = ["seats", "seed", "time", "delay", "startup"];

pub struct PlayRequest {
    pub game: &'static Game,
    pub opponents: Opponents,
    /// Not yet checked against the game.
    pub settings: Settings,
}

pub enum Opponents {
    PublicQueue,
    Tournament(Name),
    Room {
        name: Name,
        /// The house bots that take the empty seats at once, if any are asked for.
        house: Option<Level>,
        is_listed: bool,
    },
    /// Those who wait in this room already.
    OpenRoom(Name),
    House {
        level: Level,
        seat: usize,
    },
    /// A connected player, or a hosted bot.
    Named {
        name: Name,
        yields_first_seat: bool,
    },
    /// The first player who sends a challenge.
    AnyChallenger,
    /// The player whose challenge waits under this ticket.
    Challenger(TicketId),
}

/// The command whose arguments are `GAME [KEY=VALUE ...]`.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Play,
    /// The opponent defaults to the house.
    Practice,
    /// A room must be named, and is listed under that name.
    Meet,
}

/// The `KEY=VALUE` arguments, with those that choose the opponents taken out of the settings.
struct PlayArguments {
    tournament: Option<Name>,
    room: Option<Name>,
    versus: Option<Name>,
    challenges: Option<String>,
    seat: Option<String>,
    settings: Settings,
}

impl PlayRequest {
    /// A request whose settings the opponent fixes.
    pub fn without_settings(game: &'static Game, opponents: Opponents) -> Self {
        Self {
            game,
            opponents,
            settings: Settings::default(),
        }
    }

    /// Reads `GAME [KEY=VALUE ...]`.
    pub fn parse(words: &[String], verb: Verb, catalogue: &Catalogue) -> Result<Self, Control> {
        let Some((game, pairs)) = words.split_first() else {
            let advice = format!("name a game: {}", catalogue.list());
            return Err(Control::error("bad-command", advice));
        };
        let game = find_game(game, catalogue)?;
        PlayArguments::parse(pairs)?.into_request(game, verb)
    }

    /// Reads the `[GAME] [KEY=VALUE ...]` that follow `challenge NAME`.
    pub fn parse_challenge(
        opponent: Name,
        words: &[String],
        default_game: &str,
        catalogue: &Catalogue,
    ) -> Result<Self, Control> {
        let (game, pairs) = match words.split_first() {
            Some((game, pairs)) if !game.contains('=') => (game.as_str(), pairs),
            _ => (default_game, words),
        };
        let game = find_game(game, catalogue)?;
        let mut arguments = PlayArguments::parse(pairs)?;
        if arguments.versus.is_some_and(|other| other != opponent) {
            return Err(bad_setting(SettingError::Repeated(quote("vs"))));
        }
        arguments.versus = Some(opponent);
        arguments.into_request(game, Verb::Play)
    }

    /// Whether checking the request may take long, because the game builds something from a setting
    /// of its own.
    pub fn may_be_slow(&self) -> bool {
        self.settings
            .iter()
            .any(|(key, _)| !COMMON_SETTINGS.contains(&key))
    }
}

impl PlayArguments {
    fn parse(pairs: &[String]) -> Result<Self, Control> {
        let mut settings = Settings::parse(pairs).map_err(bad_setting)?;
        let mut take_name = |key| {
            let name = settings.remove(key).map(|name| name.parse::<Name>());
            name.transpose().map_err(bad_setting)
        };
        Ok(Self {
            tournament: take_name("tournament")?,
            room: take_name("room")?,
            versus: take_name("vs")?,
            challenges: settings.remove("challenges"),
            seat: settings.remove("seat"),
            settings,
        })
    }

    fn into_request(self, game: &'static Game, verb: Verb) -> Result<PlayRequest, Control> {
        if verb == Verb::Meet && self.room.is_none() {
            let advice = format!("name a room, as in: meet {} room=ours", game.name);
            return Err(Control::error("bad-command", advice));
        }
        let opponents = match &self.challenges {
            Some(which) if which.eq_ignore_ascii_case("all") && self.has_only_challenges() => {
                Opponents::AnyChallenger
            }
            Some(_) => {
                return Err(bad_setting(
                    "the challenger fixes the settings; give challenges=all alone",
                ));
            }
            None => self.opponents(game, verb)?,
        };
        Ok(PlayRequest {
            game,
            opponents,
            settings: self.settings,
        })
    }

    fn has_only_challenges(&self) -> bool {
        self.tournament.is_none()
            && self.room.is_none()
            && self.versus.is_none()
            && self.seat.is_none()
            && self.settings.is_empty()
    }

    fn opponents(&self, game: &Game, verb: Verb) -> Result<Opponents, Control> {
        let house = match &self.versus {
            Some(name) => Level::from_house_name(name.as_str()),
            None => (verb == Verb::Practice).then_some(Level::Strong),
        };
        let seat = self.seat.as_deref().map_or(Ok(0), str::parse);
        let seat = seat.map_err(|_| bad_setting("seat must be a whole number; the first is 0"))?;
        if self.seat.is_some() && (house.is_none() || self.room.is_some()) {
            return Err(bad_setting(
                "a seat can be chosen only with vs=house or vs=house-random, outside a room",
            ));
        }
        if let Some(name) = &self.versus
            && house.is_none()
        {
            if self.tournament.is_some() || self.room.is_some() {
                return Err(bad_setting(
                    "in a room or a tournament, vs must be house or house-random",
                ));
            }
            return Ok(Opponents::Named {
                name: name.clone(),
                yields_first_seat: false,
            });
        }
        if house.is_some() && !game.source.has_house() {
            let game = game.name;
            return Err(bad_setting(format!(
                "{game} has no house bots; meet others with: play {game} room=NAME"
            )));
        }
        let has_settings = !self.settings.is_empty();
        match (self.tournament.clone(), self.room.clone(), house) {
            (Some(name), None, None) if !has_settings => Ok(Opponents::Tournament(name)),
            (Some(_), _, _) => Err(bad_setting(
                "the organiser fixes a tournament's settings; give tournament= alone",
            )),
            (None, Some(name), house) => Ok(Opponents::Room {
                name,
                house,
                is_listed: verb == Verb::Meet,
            }),
            (None, None, Some(level)) => Ok(Opponents::House { level, seat }),
            (None, None, None) if !has_settings => Ok(Opponents::PublicQueue),
            (None, None, None) => Err(bad_setting(
                "the public queue has fixed settings; add room=NAME or vs=house",
            )),
        }
    }
}

pub fn find_game(name: &str, catalogue: &Catalogue) -> Result<&'static Game, Control> {
    catalogue
        .find(name)
        .map_err(|error| Control::error("unknown-game", error))
}

pub fn bad_setting(why: impl std::fmt::Display) -> Control {
    Control::error("bad-setting", why)
}
