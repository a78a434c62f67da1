//! `login` and `register`.

use matchline_protocol::{Control, Name};

use super::hub::State;
use super::session::Session;

impl Session {
    pub fn login(&mut self, name: &str, token: Option<&str>) -> Result<Control, Control> {
        let hub = self.hub.clone();
        let mut state = hub.state();
        let mut name = read_name(name, &state)?;
        match token.map(|token| state.accounts.verify(&name, token)) {
            None => self.check_free(&name, &state)?,
            Some(Some(registered)) => name = registered,
            Some(None) => {
                if !hub.failed_logins.allows(self.link.address()) {
                    self.cut("too-many-logins", "failed to log in too often; wait a minute".into());
                }
                let advice = "that is not the token of this name; check both, or ask the organiser for a new token";
                return Err(Control::error("bad-token", advice));
            }
        }
        Ok(self.take_name(name, token.is_some(), &mut state))
    }

    pub async fn register(&mut self, name: &str) -> Result<Control, Control> {
        let hub = self.hub.clone();
        let (answer, receipt) = {
            let mut state = hub.state();
            let name = read_name(name, &state)?;
            self.check_free(&name, &state)?;
            if !hub.config.accounts.registration || !state.accounts.registration_open {
                return Err(Control::error("registration-closed", "ask the organiser for a token"));
            }
            hub.check_storage()?;
            if !hub.registrations.allows(self.link.address()) {
                return Err(Control::error(
                    "too-many-registrations",
                    "this address has registered too many names; wait, or play as a guest",
                ));
            }
            let (token, receipt) = state.accounts.issue_token(&name, &hub.store);
            (self.take_name(name, true, &mut state).with("token", token), receipt)
        };
        receipt.stored().await;
        Ok(answer.text("keep the token, which is shown only now; next time, type: login NAME TOKEN"))
    }

    fn check_free(&self, name: &Name, state: &State) -> Result<(), Control> {
        if state.accounts.is_registered(name) {
            Err(Control::error(
                "name-taken",
                format!("{name} is registered; log in with its token, or choose another name"),
            ))
        } else if state.roster.is_held(name) && self.name.as_ref() != Some(name) {
            Err(Control::new("error")
                .with("code", "name-taken")
                .with("reason", "name-in-use")
                .text(format!("{name} is connected already; choose another name")))
        } else {
            Ok(())
        }
    }

    fn take_name(&mut self, name: Name, is_registered: bool, state: &mut State) -> Control {
        state.roster.rename(self.id, Some(name.clone()));
        self.is_registered = is_registered;
        Control::new("ok").with("name", self.name.insert(name))
    }
}

fn read_name(text: &str, state: &State) -> Result<Name, Control> {
    match text.parse::<Name>() {
        Err(error) => Err(Control::error("bad-name", error)),
        Ok(name) if name.is_reserved() => {
            Err(Control::error("bad-name", "names that start with guest- or house- are the server's; choose another"))
        }
        Ok(name) if state.accounts.is_banned(&name) => {
            Err(Control::error("banned", format!("{name} is banned; talk to the organiser")))
        }
        Ok(name) => Ok(name),
    }
}
