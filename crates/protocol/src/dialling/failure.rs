//! Why the server could not be used.

use anyhow::anyhow;

use crate::control::Control;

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

    /// Whether trying again later may help. A guest's name is taken until the server notices that
    /// its link is dead.
    pub fn may_pass(&self) -> bool {
        let passing = [
            "shutdown",
            "storage",
            "server-full",
            "too-fast",
            "room-changed",
            "idle",
            "name-in-use",
        ];
        matches!(self, Self::Lost(_)) || self.cause().is_some_and(|cause| passing.contains(&cause))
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
            Self::Refused(line) => match line.field("code") {
                Some(code) => anyhow!(
                    "the server refused ({code}): {}",
                    line.field("text").unwrap_or_default()
                ),
                None => anyhow!(
                    "the server ended the wait ({})",
                    line.field("reason").unwrap_or_default()
                ),
            },
        }
    }
}

impl From<anyhow::Error> for ServerFailure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}
