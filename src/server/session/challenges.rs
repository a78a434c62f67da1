//! `challenge`, `accept`, `decline` and `rematch`, and the news of challenges.

use matchline_protocol::{Control, Name, quote};

use super::client::{Client, LastMatch};
use super::play_request::{Destination, PlayRequest};
use super::talk::check_talk_rate;
use crate::games::Level;
use crate::lobby::{Challenge, Request};

/// The words of a `play` that does what `challenge NAME [GAME] [KEY=VALUE ...]` does.
pub fn challenge_words(
    client: &Client,
    name: &str,
    mut words: Vec<String>,
) -> Result<Vec<String>, Control> {
    let name: Name = name
        .parse()
        .map_err(|why| Control::error("bad-name", why))?;
    if words.first().is_none_or(|word| word.contains('=')) {
        let open_game = client
            .services
            .coordinator
            .reach(&name)
            .open_games
            .first()
            .copied();
        words.insert(
            0,
            open_game
                .unwrap_or(client.services.config.catalogue.games()[0].name)
                .into(),
        );
    }
    words.push(format!("vs={name}"));
    Ok(words)
}

/// The words of a `play` on the last match's public settings.
pub fn rematch_words(last: &LastMatch) -> Vec<String> {
    let mut words = vec![last.rules.game.name.to_owned()];
    match last.opponents().as_slice() {
        [] => {
            let was_random = last.players.contains(&Level::Random.player_name(1));
            words.push(
                if was_random {
                    "vs=house-random"
                } else {
                    "vs=house"
                }
                .into(),
            );
            words.push(format!("seat={}", last.seat + 1));
        }
        [opponent] => words.push(format!("vs={opponent}")),
        _ => words.push(format!("room={}", last.rematch_room)),
    }
    words.extend(
        last.rules
            .public
            .iter()
            .map(|(key, value)| format!("{key}={value}")),
    );
    words
}

/// A rematch of three or more is a room, of which the others have to hear.
pub fn invite_to_rematch(client: &Client, last: &LastMatch) {
    let opponents = last.opponents();
    if opponents.len() > 1 && check_talk_rate(client).is_ok() {
        let name = client.presence.playing_name();
        let line = Control::new("rematch")
            .with("from", &name)
            .with("match", last.id);
        let line = line.text(format_args!(
            "{name} waits for a rematch; to join, type: rematch"
        ));
        client.services.coordinator.tell_people(&opponents, &line);
    }
}

/// The challenger's name, and the request that takes its challenge up.
pub fn acceptance(client: &Client, name: Option<&str>) -> Result<(Name, PlayRequest), Control> {
    let Challenge { challenger, terms } = find(client, name)?;
    let destination = Destination::Lobby(Request::Accept(challenger.id));
    Ok((
        challenger.name,
        PlayRequest {
            game: terms.rules.game,
            destination,
        },
    ))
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
    let challenges = standing(client);
    client.known_challengers.retain(|known| {
        known.name != *opponent || challenges.iter().any(|it| it.challenger.id == known.id)
    });
}

fn standing(client: &Client) -> Vec<Challenge> {
    client.presence.name().map_or(Vec::new(), |name| {
        client.services.coordinator.challenges_to(name)
    })
}

fn find(client: &Client, name: Option<&str>) -> Result<Challenge, Control> {
    let mut challenges = standing(client);
    if let Some(name) = name {
        let named = challenges
            .into_iter()
            .find(|it| it.challenger.name.as_str().eq_ignore_ascii_case(name));
        return named.ok_or_else(|| {
            Control::error(
                "no-challenge",
                format!("{} has no challenge to you", quote(name)),
            )
        });
    }
    if challenges.len() > 1 {
        let names: Vec<_> = challenges
            .iter()
            .map(|challenge| challenge.challenger.name.as_str())
            .collect();
        return Err(Control::error(
            "bad-command",
            format!("add a challenger's name: {}", names.join(", ")),
        ));
    }
    challenges.pop().ok_or_else(|| {
        Control::error(
            "no-challenge",
            "no challenge to you stands; try: challenge NAME",
        )
    })
}

/// Tells a person of the challenges that have come and gone since it was last told.
pub fn report_challenges(client: &mut Client) {
    if !client.is_person() {
        return;
    }
    let challenges = standing(client);
    let challengers = challenges
        .iter()
        .map(|challenge| challenge.challenger.clone())
        .collect();
    let known = std::mem::replace(&mut client.known_challengers, challengers);
    for gone in known
        .iter()
        .filter(|known| challenges.iter().all(|it| it.challenger.id != known.id))
    {
        let text = format!("{}'s challenge no longer stands", gone.name);
        client.tell(
            &Control::new("unchallenged")
                .with("from", &gone.name)
                .text(text),
        );
    }
    for new in challenges
        .iter()
        .filter(|it| known.iter().all(|known| it.challenger.id != known.id))
    {
        client.tell(&challenge_line(new));
    }
}

fn challenge_line(Challenge { challenger, terms }: &Challenge) -> Control {
    let name = &challenger.name;
    let game = terms.rules.game.name;
    let mut line = Control::new("challenged")
        .with("from", name)
        .with("game", game);
    let preset: Vec<_> = terms.rules.secret.iter().map(|(key, _)| key).collect();
    if !preset.is_empty() {
        line = line.with("preset", preset.join(","));
    }
    for (key, value) in terms.rules.public.iter() {
        line = line.with(key, value);
    }
    line.text(format_args!(
        "{name} challenges you to {game}; type: accept {name}, or: decline {name}"
    ))
}

/// Why a challenger's wait has ended.
pub fn explain_ending(reason: &str) -> Option<&'static str> {
    match reason {
        "declined" => Some("your challenge was declined"),
        "opponent-left" => Some("the other player has left"),
        "unanswered" => Some("your challenge got no answer in time"),
        _ => None,
    }
}
