//! The command `say`, and the limit on how much a client may talk.

use matchline_protocol::Control;

use crate::server::coordinator::Channel;
use crate::server::session::client::{Client, ClientKind};

const MOST_CHARACTERS: usize = 300;

/// `channel` is where the client is, if there is talk there.
pub fn say(client: &mut Client, channel: Option<&Channel>, text: &str) -> Result<Control, Control> {
    if !client.services.config.chat.enabled {
        let why = "the organiser has turned say off";
        return Err(Control::error("no-chat", why));
    }
    let Some(channel) = channel.filter(|_| client.kind() != ClientKind::Program) else {
        let advice = "say is for people in the lobby, in a room, or in a match by hand";
        return Err(Control::error("no-chat", advice));
    };
    if text.chars().count() > MOST_CHARACTERS {
        let advice = format!("say at most {MOST_CHARACTERS} characters at a time");
        return Err(Control::error("bad-command", advice));
    }
    client.check_guest()?;
    check_talk_rate(client)?;
    let place = match channel {
        Channel::Lobby => "lobby",
        Channel::Room(_) => "room",
        Channel::Match(_) => "match",
    };
    let line = Control::new("said")
        .with("from", client.presence.take_name())
        .with("in", place)
        .text(text);
    client.services.coordinator.say(channel, &line);
    Ok(Control::new("ok"))
}

/// Counts one line of talk or one challenge, and fails if the client or its address has sent too
/// many.
pub fn check_talk_rate(client: &Client) -> Result<(), Control> {
    if client.talk_rate.check().is_ok()
        && client.services.talk_throttle.allows(client.link.origin())
    {
        return Ok(());
    }
    let advice = "that is too many messages and challenges for one minute; wait a little";
    Err(Control::error("too-fast", advice))
}
