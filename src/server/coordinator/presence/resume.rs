//! How a new connection finds the session that it resumes.

use super::Presence;
use crate::net::{Resumption, RoundTrip};
use crate::secret::{fresh_token, hash};
use crate::server::coordinator::mailbox::Message;
use crate::server::coordinator::roster::Resuming;
use crate::server::coordinator::state::Coordinator;

impl Presence {
    /// Returns the secret with which another connection can resume this one.
    pub fn allow_resuming(&self, round_trip: RoundTrip) -> String {
        let token = fresh_token();
        let resuming = Resuming {
            secret_hash: hash(&token),
            round_trip,
        };
        self.coordinator
            .state()
            .roster
            .set_resuming(self.id, resuming);
        format!("{}-{token}", self.id)
    }
}

impl Coordinator {
    pub fn has_resumable_sessions(&self) -> bool {
        self.state().roster.has_resumable()
    }

    /// Returns the id of the connection whose secret this is.
    pub fn find_resumable(&self, secret: &str) -> Option<u64> {
        let (id, token) = secret.split_once('-')?;
        let id = id.parse().ok()?;
        self.state().roster.has_secret(id, token).then_some(id)
    }

    pub fn resume(&self, connection: u64, resumption: Resumption) {
        self.state()
            .roster
            .send(connection, Message::Resume(Box::new(resumption)));
    }
}
