//! Where a request waits, once its settings have been checked against its game.

use matchline_protocol::{Control, Name};

use super::play_request::{Opponents, PlayRequest, bad_setting};
use crate::games::Rules;
use crate::lobby::{ChallengeTerms, Request, RoomRequest};

pub enum Destination {
    Lobby(Request),
    Tournament(Name),
    /// A challenge to a name, which may be connected or have a hosted bot.
    Challenge(ChallengeTerms),
}

impl Destination {
    /// This takes long only if [`PlayRequest::may_be_slow`].
    pub fn of(request: PlayRequest) -> Result<Self, Control> {
        let PlayRequest {
            game,
            opponents,
            settings,
        } = request;
        let rules = |settings| Rules::shared(game, settings).map_err(bad_setting);
        Ok(match opponents {
            Opponents::PublicQueue => Self::Lobby(Request::Public(game)),
            Opponents::Tournament(name) => Self::Tournament(name),
            Opponents::Room {
                name,
                house,
                is_listed,
            } => {
                let mut room = RoomRequest::new(name, game, settings, house);
                room.is_listed = is_listed;
                Self::Lobby(Request::Room(room))
            }
            Opponents::OpenRoom(name) => {
                let mut room = RoomRequest::new(name, game, settings, None);
                room.may_open = false;
                Self::Lobby(Request::Room(room))
            }
            Opponents::House { level, seat } => Self::Lobby(Request::House {
                rules: rules(settings)?,
                level,
                seat,
            }),
            Opponents::Named {
                name,
                yields_first_seat,
            } => Self::Challenge(ChallengeTerms {
                opponent: name,
                rules: rules(settings)?,
                yields_first_seat,
            }),
            Opponents::AnyChallenger => Self::Lobby(Request::AnyChallenge(game)),
            Opponents::Challenger(ticket) => Self::Lobby(Request::Accept(ticket)),
        })
    }
}
