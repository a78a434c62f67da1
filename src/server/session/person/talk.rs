//! `say`.

use matchline_protocol::Control;

use crate::server::coordinator::Channel;
use crate::server::session::client::{Client, Style};

const MOST_CHARACTERS: usize = 300;

/// `channel` is where the client is, if there is talk there.
pub fn say(client: &mut Client, channel: Option<&Channel>, text: &str) -> Result<Control, Control> {
    if !client.services.config.chat.enabled {
        return Err(Control::error(
            "no-chat",
            "the organiser has turned say off",
        ));
    }
    let Some(channel) = channel.filter(|_| client.style() != Style::Program) else {
        return Err(Control::error(
            "no-chat",
            "say is for people in the lobby, in a room, or in a match by hand",
        ));
    };
    if text.chars().count() > MOST_CHARACTERS {
        return Err(Control::error(
            "bad-command",
            format!("say at most {MOST_CHARACTERS} characters at a time"),
        ));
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

/// Counts something that puts a line on other people's screens.
pub fn check_talk_rate(client: &Client) -> Result<(), Control> {
    if client.talk_rate.check().is_ok()
        && client.services.talk_throttle.allows(client.link.origin())
    {
        return Ok(());
    }
    Err(Control::error(
        "too-fast",
        "that is too many messages and challenges for one minute; wait a little",
    ))
}
