//! The command `say`, and the limit on how much a client may talk.

use matchline_protocol::Control;

use crate::report::list;
use crate::server::coordinator::{Channel, Hearers};
use crate::server::session::client::{Client, ClientKind};

const MOST_CHARACTERS: usize = 300;
/// As many as a match can have.
const MOST_NAMED: usize = 24;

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
    let speaker = client.presence.id();
    let hearers = client.services.coordinator.say(speaker, channel, &line);
    // The speaker reads the line first, and then who heard it.
    client.tell(&line);
    Ok(Control::new("ok")
        .with("heard", hearers.names.len())
        .text(describe(&hearers, channel)))
}

fn describe(hearers: &Hearers, channel: &Channel) -> String {
    let place = match channel {
        Channel::Lobby => "in the lobby".into(),
        Channel::Room(name) => format!("in the room {name}"),
        Channel::Match(_) => "in this match".into(),
    };
    let (named, others) = hearers.names.split_at(hearers.names.len().min(MOST_NAMED));
    let mut text = match channel {
        _ if named.is_empty() => format!("Nobody heard that: no other person is {place}"),
        Channel::Match(_) => format!("Sent to every person {place}, on any side: {}", list(named)),
        _ => format!("Sent to every person {place}: {}", list(named)),
    };
    if !others.is_empty() {
        text += &format!(", and {} more", others.len());
    }
    if hearers.unannounced > 0 {
        text += ". Someone who has connected hears nothing until they type: login NAME";
    }
    text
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
