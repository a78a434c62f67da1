//! Why the lobby turns a request down.

use matchline_protocol::Name;

use crate::games::SettingError;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("that room is for {0}; play {0} there, or name another room")]
    OtherGame(&'static str),
    #[error(
        "{key} differs from what the room's first player set ({theirs}); leave it out, or name \
         another room"
    )]
    OtherSetting { key: String, theirs: String },
    #[error(
        "{0} already waits in that room, and a name sits only once in a match; use another name"
    )]
    AlreadySeated(Name),
    #[error("the server has all the {0} that it allows; try again in a moment")]
    Full(&'static str),
    #[error("that challenge no longer stands")]
    NoChallenge,
    #[error("you are not waiting in a room; to open one, type: meet GAME room=NAME")]
    NotInRoom,
    #[error(
        "nobody waits in that room: its match has begun, or they have left; rooms lists others"
    )]
    NoRoom,
}

impl Refusal {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Setting(_) => "bad-setting",
            Self::OtherGame(_) | Self::OtherSetting { .. } => "room-mismatch",
            Self::AlreadySeated(_) => "already-seated",
            Self::Full(_) => "server-full",
            Self::NoChallenge => "no-challenge",
            Self::NotInRoom => "not-in-room",
            Self::NoRoom => "no-room",
        }
    }
}
