//! The commands `login` and `register`.

use matchline_protocol::{Control, Name};

use super::client::Client;
use super::keep_alive::pinging;
use crate::server::coordinator::NameRefusal;

pub fn login(client: &mut Client, name: &str, token: Option<&str>) -> Result<Control, Control> {
    let login = client.presence.login(read_name(name)?, token);
    if matches!(login, Err(NameRefusal::WrongToken)) {
        client.count_failed_login();
        if token.is_some_and(|word| word.chars().all(char::is_alphabetic)) {
            let advice = "that is not the token of this name. A name is one word, and the word \
                          after it is taken for its token";
            return Err(Control::error("bad-token", advice));
        }
    }
    Ok(Control::new("ok").with("name", login?))
}

pub async fn register(client: &mut Client, name: &str) -> Result<Control, Control> {
    let services = &client.services;
    let name = read_name(name)?;
    client.presence.may_register(&name)?;
    if !services.config.accounts.allows_registration() {
        return Err(NameRefusal::RegistrationClosed.into());
    }
    services.check_storage()?;
    if !services.registrations.allows(client.link.origin()) {
        let advice = "this address has registered too many names; wait, or play as a guest";
        return Err(Control::error("too-many-registrations", advice));
    }
    let (token, receipt) = client.presence.register(name.clone())?;
    let stored = pinging(&mut client.link, &services.uptime, receipt.stored_or_lost()).await;
    stored.map_err(|why| Control::error("storage", why))?;
    let advice = "keep the token, which is shown only now; next time, type: login NAME TOKEN";
    Ok(Control::new("ok")
        .with("name", name)
        .with("token", token)
        .text(advice))
}

fn read_name(text: &str) -> Result<Name, Control> {
    text.parse().map_err(|why| Control::error("bad-name", why))
}

impl From<NameRefusal> for Control {
    fn from(refusal: NameRefusal) -> Self {
        let code = match refusal {
            NameRefusal::Reserved => "bad-name",
            NameRefusal::Banned(_) => "banned",
            NameRefusal::Registered(_) | NameRefusal::InUse(_) => "name-taken",
            NameRefusal::WrongToken => "bad-token",
            NameRefusal::RegistrationClosed => "registration-closed",
        };
        let mut line = Self::new("error").with("code", code);
        if let NameRefusal::InUse(_) = refusal {
            line = line.with("reason", "name-in-use");
        }
        line.text(refusal)
    }
}
