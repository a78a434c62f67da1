//! Why the server could not be used.

use anyhow::anyhow;

use crate::control::Control;

/// The refusals after which trying again may help. `name-in-use` is one, because a guest's name
/// stays taken until the server notices that its old link is dead.
const TEMPORARY_CAUSES: [&str; 7] = [
    "shutdown",
    "storage",
    "server-full",
    "too-fast",
    "room-changed",
    "idle",
    "name-in-use",
];

pub enum ServerFailure {
    /// The connection could not be made, or broke.
    Lost(anyhow::Error),
    /// An `@error`, or an `@unqueued`.
    Refused(Control),
    Other(anyhow::Error),
}

impl ServerFailure {
    pub fn lost() -> Self {
        Self::Lost(anyhow!("the connection to the server is lost"))
    }

    /// Whether trying again later may help.
    pub fn is_temporary(&self) -> bool {
        match self.cause() {
            Some(cause) => TEMPORARY_CAUSES.contains(&cause),
            None => matches!(self, Self::Lost(_)),
        }
    }

    pub fn is_shutdown(&self) -> bool {
        self.cause() == Some("shutdown")
    }

    pub fn is_session_gone(&self) -> bool {
        self.cause() == Some("no-session")
    }

    pub fn is_server_full(&self) -> bool {
        self.cause() == Some("server-full")
    }

    fn cause(&self) -> Option<&str> {
        let Self::Refused(line) = self else {
            return None;
        };
        line.field("reason").or(line.field("code"))
    }

    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Lost(error) | Self::Other(error) => error,
            Self::Refused(line) => {
                let field = |key| line.field(key).unwrap_or_default();
                match line.field("code") {
                    Some(code) => anyhow!("the server refused ({code}): {}", field("text")),
                    None => anyhow!("the server ended the wait ({})", field("reason")),
                }
            }
        }
    }
}

impl From<anyhow::Error> for ServerFailure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}
