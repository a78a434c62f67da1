//! How a connection logs in, or registers a name.

use matchline_protocol::Name;

use super::{Login, Presence};
use crate::access::{Identity, Viewer};
use crate::secret::{Credential, hash};
use crate::server::coordinator::state::CoordinatorState;
use crate::store::Receipt;

#[derive(Debug, thiserror::Error)]
pub enum NameRefusal {
    #[error("names that start with guest- or house- are the server's; choose another")]
    Reserved,
    #[error("{0} is banned; talk to the organiser")]
    Banned(Name),
    #[error("{0} is registered; log in with its token, or choose another name")]
    Registered(Name),
    #[error("{0} is connected already; choose another name")]
    InUse(Name),
    #[error("that is not the token of this name; check both, or ask the organiser for a new token")]
    WrongToken,
    #[error("ask the organiser for a token")]
    RegistrationClosed,
}

impl Presence {
    /// Returns the name as it was registered.
    pub fn login(&mut self, name: Name, token: Option<&str>) -> Result<Name, NameRefusal> {
        let mut state = self.coordinator.state();
        check_allowed(&name, &state)?;
        let name = match token {
            Some(token) => state
                .accounts
                .holder_of(&hash(token))
                .filter(|holder| **holder == name)
                .cloned()
                .ok_or(NameRefusal::WrongToken)?,
            None => {
                self.check_free(&name, &state)?;
                name
            }
        };
        state.roster.rename(self.id, Some(name.clone()));
        self.login = Some(Login {
            name: name.clone(),
            is_registered: token.is_some(),
        });
        Ok(name)
    }

    /// Logs in as the account that a request to the site has proved, if that still holds.
    pub fn login_with(&mut self, credential: Credential) {
        let mut state = self.coordinator.state();
        if let Some(Identity { name, .. }) = state.identify(credential) {
            state.roster.rename(self.id, Some(name.clone()));
            state.roster.set_credential(self.id, credential);
            self.login = Some(Login {
                name,
                is_registered: true,
            });
        }
    }

    /// What the connection may see at this moment.
    pub fn viewer(&self) -> Viewer {
        let name = self.name().filter(|_| self.is_registered());
        let identity = name.and_then(|name| self.coordinator.identity(name));
        self.coordinator.viewer(identity)
    }

    /// Checks whether [`Self::register`] would work at this moment.
    pub fn may_register(&self, name: &Name) -> Result<(), NameRefusal> {
        self.check_registration(name, &self.coordinator.state())
    }

    /// Claims the name and logs in. Show the token only when the receipt says that it is stored.
    pub fn register(&mut self, name: Name) -> Result<(String, Receipt), NameRefusal> {
        let mut state = self.coordinator.state();
        self.check_registration(&name, &state)?;
        let issued = state.accounts.issue_token(&name);
        state.roster.rename(self.id, Some(name.clone()));
        self.login = Some(Login {
            name,
            is_registered: true,
        });
        Ok(issued)
    }

    fn check_registration(&self, name: &Name, state: &CoordinatorState) -> Result<(), NameRefusal> {
        check_allowed(name, state)?;
        self.check_free(name, state)?;
        if state.accounts.is_registration_open() {
            Ok(())
        } else {
            Err(NameRefusal::RegistrationClosed)
        }
    }

    fn check_free(&self, name: &Name, state: &CoordinatorState) -> Result<(), NameRefusal> {
        if state.accounts.is_registered(name) {
            Err(NameRefusal::Registered(name.clone()))
        } else if state.roster.is_held(name) && self.name() != Some(name) {
            Err(NameRefusal::InUse(name.clone()))
        } else {
            Ok(())
        }
    }
}

fn check_allowed(name: &Name, state: &CoordinatorState) -> Result<(), NameRefusal> {
    if name.is_reserved() {
        Err(NameRefusal::Reserved)
    } else if state.accounts.is_banned(name) {
        Err(NameRefusal::Banned(name.clone()))
    } else {
        Ok(())
    }
}
