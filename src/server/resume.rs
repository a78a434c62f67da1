//! `resumable` and `resume`: a session that outlives its connection.

use matchline_protocol::Control;

use super::roster::Message;
use super::session::Session;
use crate::secret::{fresh_token, hash};

impl Session {
    /// Answers by itself, because the counting of lines begins right after the answer.
    pub fn become_resumable(&mut self) {
        if self.link.lifeline().is_some() {
            return self.tell(&Control::error("bad-command", "this session is resumable already"));
        }
        let (grace, token) = (self.hub.config.limits.grace, fresh_token());
        self.tell(
            &Control::new("ok").with("secret", format_args!("{}-{token}", self.id)).with("grace", grace.as_millis()),
        );
        let round_trip = self.link.add_lifeline(grace);
        self.hub.state().roster.add_lifeline(self.id, hash(&token), round_trip);
    }

    /// Gives this connection to the session whose secret it has. That session answers, and this one is left with no input.
    pub fn resume(&mut self, secret: &str, got: u64) -> Result<(), Control> {
        let hub = self.hub.clone();
        let state = hub.state();
        let owner = secret
            .split_once('-')
            .and_then(|(id, token)| id.parse().ok().filter(|&id| state.roster.has_secret(id, token)));
        match owner.filter(|_| self.link.lifeline().is_none()) {
            Some(owner) => self
                .link
                .detach()
                .into_iter()
                .for_each(|wire| state.roster.send(owner, Message::Resume(wire.into(), got))),
            None => {
                return Err(Control::error("no-session", "there is no such session any more; log in and play afresh"));
            }
        }
        Ok(())
    }
}
