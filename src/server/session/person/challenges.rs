//! The challenges that a person has received: finding one, declining it, and the news of them.

use matchline_protocol::{Control, Name, quote};

use super::last_match::LastMatch;
use super::talk::check_talk_rate;
use crate::lobby::{Challenge, Dismissal, Ticket};
use crate::server::session::client::Client;
use crate::server::session::lists::with_settings;

/// Tells the other players about a rematch of three or more, which waits for them in a room.
pub fn invite_to_rematch(client: &Client, last: &LastMatch) {
    let opponents = last.opponents();
    if opponents.len() > 1 && check_talk_rate(client).is_ok() {
        let name = client.presence.playing_name();
        let line = Control::new("rematch")
            .with("from", &name)
            .with("match", last.id)
            .with("room", last.rematch_room());
        let line = line.text(format_args!(
            "{name} waits for a rematch; to join, type: rematch"
        ));
        client.services.coordinator.tell_people(&opponents, &line);
    }
}

pub fn decline(client: &mut Client, name: Option<&str>) -> Result<Control, Control> {
    let challenger = find(client, name)?.challenger;
    client.services.coordinator.decline(challenger.id);
    client
        .known_challengers
        .retain(|known| known.id != challenger.id);
    Ok(Control::new("ok").with("name", challenger.name))
}

/// Spares a person the notice that a challenge is over, if it has just taken that challenge up
/// itself.
pub fn forget_taken_challenge(client: &mut Client, opponent: &Name) {
    if client.known_challengers.is_empty() {
        return;
    }
    let challenges = open_challenges(client);
    client
        .known_challengers
        .retain(|known| known.name != *opponent || still_stands(known, &challenges));
}

fn still_stands(challenger: &Ticket, challenges: &[Challenge]) -> bool {
    challenges
        .iter()
        .any(|challenge| challenge.challenger.id == challenger.id)
}

fn open_challenges(client: &Client) -> Vec<Challenge> {
    match client.presence.name() {
        Some(name) => client.services.coordinator.challenges_to(name),
        None => Vec::new(),
    }
}

/// The challenge from `name`, or without a name the only one that stands.
pub fn find(client: &Client, name: Option<&str>) -> Result<Challenge, Control> {
    let mut challenges = open_challenges(client);
    if let Some(name) = name {
        let named = challenges.into_iter().find(|challenge| {
            let challenger = challenge.challenger.name.as_str();
            challenger.eq_ignore_ascii_case(name)
        });
        return named.ok_or_else(|| {
            let text = format!("{} has no challenge to you", quote(name));
            Control::error("no-challenge", text)
        });
    }
    if challenges.len() > 1 {
        let names: Vec<_> = challenges
            .iter()
            .map(|challenge| challenge.challenger.name.as_str())
            .collect();
        let advice = format!("add a challenger's name: {}", names.join(", "));
        return Err(Control::error("bad-command", advice));
    }
    let advice = "no challenge to you stands; try: challenge NAME";
    challenges
        .pop()
        .ok_or_else(|| Control::error("no-challenge", advice))
}

/// Tells a person of the challenges that have come and gone since it was last told.
pub fn report_challenges(client: &mut Client) {
    if !client.is_person() {
        return;
    }
    let challenges = open_challenges(client);
    let challengers = challenges
        .iter()
        .map(|challenge| challenge.challenger.clone())
        .collect();
    let known = std::mem::replace(&mut client.known_challengers, challengers);
    for challenger in &known {
        if !still_stands(challenger, &challenges) {
            let name = &challenger.name;
            let text = format!("{name}'s challenge no longer stands");
            client.tell(&Control::new("unchallenged").with("from", name).text(text));
        }
    }
    for challenge in &challenges {
        let id = challenge.challenger.id;
        if !known.iter().any(|challenger| challenger.id == id) {
            client.tell(&challenge_line(challenge));
        }
    }
}

fn challenge_line(Challenge { challenger, terms }: &Challenge) -> Control {
    let name = &challenger.name;
    let game = terms.rules.game.name;
    let line = Control::new("challenged")
        .with("from", name)
        .with("game", game);
    with_settings(line, &terms.rules, &[]).text(format_args!(
        "{name} challenges you to {game}; type: accept {name}, or: decline {name}"
    ))
}

/// The text for a challenger whose wait has ended for this reason.
pub fn explain_dismissal(reason: Dismissal) -> Option<&'static str> {
    match reason {
        Dismissal::Declined => Some("your challenge was declined"),
        Dismissal::OpponentLeft => Some("the other player has left"),
        Dismissal::Unanswered => Some("your challenge got no answer in time"),
        _ => None,
    }
}
