//! The commands `say` and `hearers`, and the limit on how much a client may talk.

use matchline_protocol::{Control, Name};

use crate::report::list;
use crate::server::coordinator::{Channel, Hearers};
use crate::server::session::client::{Client, ClientKind};
use crate::server::session::command::Speech;

const MOST_CHARACTERS: usize = 300;
/// As many as a match can have.
const MOST_NAMED: usize = 24;

/// `channel` is where the client is, if there is talk there.
fn check_channel<'a>(
    client: &Client,
    channel: Option<&'a Channel>,
) -> Result<&'a Channel, Control> {
    if !client.services.config.chat.enabled {
        let why = "the organiser has turned say off";
        return Err(Control::error("no-chat", why));
    }
    let advice = "say is for people in the lobby, in a room, or in a match by hand";
    channel
        .filter(|_| client.kind() != ClientKind::Program)
        .ok_or_else(|| Control::error("no-chat", advice))
}

/// Says who would hear a `say`.
pub fn hearers(client: &Client, channel: Option<&Channel>) -> Result<Control, Control> {
    let channel = check_channel(client, channel)?;
    let coordinator = &client.services.coordinator;
    let names = coordinator.hearers(client.presence.id(), channel);
    let named: Vec<_> = names.iter().take(MOST_NAMED).map(Name::as_str).collect();
    let place = place(channel);
    let text = if names.is_empty() {
        format!("No other person is {place}")
    } else {
        format!("say reaches every person {place}: {}", some_names(&names))
    };
    Ok(Control::new("ok")
        .with("in", channel.word())
        .with("count", names.len())
        .with("players", named.join(","))
        .text(text))
}

pub fn say(
    client: &mut Client,
    channel: Option<&Channel>,
    Speech { text, only_in }: &Speech,
) -> Result<Control, Control> {
    let channel = check_channel(client, channel)?;
    if only_in
        .as_ref()
        .is_some_and(|meant| meant != channel.word())
    {
        let why = format!("you are {} now, so that was not said", place(channel));
        return Err(Control::error("no-chat", why));
    }
    if text.chars().count() > MOST_CHARACTERS {
        let advice = format!("say at most {MOST_CHARACTERS} characters at a time");
        return Err(Control::error("bad-command", advice));
    }
    client.check_guest()?;
    check_talk_rate(client)?;
    let line = Control::new("said")
        .with("from", client.presence.take_name())
        .with("in", channel.word())
        .text(text);
    let speaker = client.presence.id();
    let hearers = client.services.coordinator.say(speaker, channel, &line);
    // The speaker reads the line first, and then who heard it.
    client.tell(&line);
    Ok(Control::new("ok")
        .with("heard", hearers.names.len())
        .text(describe(&hearers, channel)))
}

fn place(channel: &Channel) -> String {
    match channel {
        Channel::Lobby => "in the lobby".into(),
        Channel::Room(name) => format!("in the room {name}"),
        Channel::Match(_) => "in this match".into(),
        Channel::Table(_) => "still at your last match's table".into(),
    }
}

fn some_names(names: &[Name]) -> String {
    match names.split_at(names.len().min(MOST_NAMED)) {
        (named, []) => list(named),
        (named, others) => format!("{}, and {} more", list(named), others.len()),
    }
}

fn describe(hearers: &Hearers, channel: &Channel) -> String {
    let place = place(channel);
    let names = some_names(&hearers.names);
    let mut text = match channel {
        _ if hearers.names.is_empty() => format!("Nobody heard that: no other person is {place}"),
        Channel::Match(_) => format!("Sent to every person {place}, on any side: {names}"),
        _ => format!("Sent to every person {place}: {names}"),
    };
    if let Channel::Table(_) = channel {
        text += ". To talk in the lobby, type: leave";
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
