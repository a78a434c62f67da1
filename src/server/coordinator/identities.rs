//! Who a token, a session or a link belongs to, and what each of them may see.

use matchline_protocol::Name;

use super::mailbox::Message;
use super::state::{Coordinator, CoordinatorState};
use crate::access::{Identity, Privacy, Role, Viewer};
use crate::secret::{Credential, SecretHash, hash};
use crate::store::SignIn;

impl Coordinator {
    pub fn identify(&self, credential: Credential) -> Option<Identity> {
        self.state().identify(credential)
    }

    pub fn identity(&self, name: &Name) -> Option<Identity> {
        self.state().accounts.identity(name)
    }

    pub fn viewer(&self, identity: Option<Identity>) -> Viewer {
        let state = self.state();
        let mut privacy = Privacy {
            publishes_display_names: state.accounts.publishes_display_names(),
            ..Privacy::default()
        };
        for tournament in &state.tournaments {
            let headline = tournament.headline();
            let name = || tournament.name.clone();
            privacy
                .private_tournaments
                .extend(headline.private.then(name));
            privacy
                .sealed_tournaments
                .extend(headline.sealed.then(name));
        }
        Viewer::new(identity, privacy)
    }

    /// Begins a session with a token, or with a link's secret, which is then used up. Returns the
    /// session's secret.
    pub fn sign_in(&self, secret: &str) -> Option<(Identity, String)> {
        let hash = hash(secret.trim());
        let now_ms = now_ms();
        let mut state = self.state();
        let name = if let Some(name) = state.sign_ins.holder_of(&hash, true, now_ms).cloned() {
            state.sign_ins.end(&hash);
            name
        } else if state
            .first_link
            .take_if(|link| link.opens(&hash, true, now_ms))
            .is_some()
        {
            state.register_first_organiser()?
        } else {
            state.accounts.holder_of(&hash)?.clone()
        };
        let identity = state.accounts.identity(&name)?;
        Some((identity, state.sign_ins.issue(&name, false, now_ms)))
    }

    /// Ends a session, and the lobby's connections that were opened with it.
    pub fn sign_out(&self, session: SecretHash) {
        let mut state = self.state();
        state.sign_ins.end(&session);
        for connection in state.roster.connections() {
            if connection.credential == Some(Credential::Session(session)) {
                connection.send(Message::Kick);
            }
        }
    }

    /// Returns the secret of a link, or `None` if the account cannot be used.
    pub fn issue_link(&self, name: &Name) -> Option<String> {
        let mut state = self.state();
        let identity = state.accounts.identity(name)?;
        Some(state.sign_ins.issue(&identity.name, true, now_ms()))
    }

    /// Returns the secret of a link that makes an organiser's account, unless there is one.
    pub fn issue_first_link(&self) -> Option<String> {
        let mut state = self.state();
        if state.accounts.has_organiser() {
            return None;
        }
        let (link, secret) = SignIn::fresh(true, now_ms());
        state.first_link = Some(link);
        Some(secret)
    }
}

impl CoordinatorState {
    pub fn identify(&self, credential: Credential) -> Option<Identity> {
        self.accounts.identity(match &credential {
            Credential::Token(hash) => self.accounts.holder_of(hash)?,
            Credential::Session(hash) => self.sign_ins.holder_of(hash, false, now_ms())?,
        })
    }

    /// Ends all of a name's sessions and links, and closes its connections.
    pub fn disconnect(&mut self, name: &Name) {
        self.sign_ins.end_all(name);
        self.kick(name);
    }

    pub fn kick(&self, name: &Name) {
        for connection in self.roster.named(name) {
            connection.send(Message::Kick);
        }
    }

    fn register_first_organiser(&mut self) -> Option<Name> {
        if self.accounts.has_organiser() {
            return None;
        }
        let name = self.accounts.unused_name("organiser");
        self.disconnect(&name);
        self.accounts.issue_token(&name);
        self.accounts.set_role(&name, Role::Organiser);
        Some(name)
    }
}

fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
