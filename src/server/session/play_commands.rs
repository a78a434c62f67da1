//! `play`, `practice`, `meet`, `join`, `challenge`, `accept` and `rematch`. Each makes a request,
//! and books a place for it.

use matchline_protocol::{Control, Name};

use super::booking::{Booking, book};
use super::client::{Client, ClientKind};
use super::destination::Destination;
use super::keep_alive::pinging;
use super::lists::find_room;
use super::person::challenges;
use super::play_request::{Opponents, PlayRequest, Verb, bad_setting};

/// Whether a command turns manual play on.
#[derive(Clone, Copy)]
enum Manual {
    Unchanged,
    /// On, unless the client is a program or gets no booking.
    ForPeople,
    /// On as soon as the settings are found valid, even if the booking then fails.
    Always,
}

pub async fn play(client: &mut Client, words: &[String], verb: Verb) -> Result<Booking, Control> {
    let request = PlayRequest::parse(words, verb, &client.services.config.catalogue)?;
    let manual = match verb {
        Verb::Play => Manual::Unchanged,
        Verb::Practice => Manual::Always,
        Verb::Meet => Manual::ForPeople,
    };
    submit(client, request, manual).await
}

pub async fn join(client: &mut Client, room: &str) -> Result<Booking, Control> {
    let (name, room) = find_room(&client.services, room)?;
    let request = PlayRequest::without_settings(room.rules.game, Opponents::OpenRoom(name));
    submit(client, request, Manual::ForPeople).await
}

/// The game defaults to one in which the opponent takes any challenge, or else to the first.
pub async fn challenge(
    client: &mut Client,
    name: &str,
    words: &[String],
) -> Result<Booking, Control> {
    let opponent: Name = name
        .parse()
        .map_err(|why| Control::error("bad-name", why))?;
    let catalogue = &client.services.config.catalogue;
    let open_games = client.services.coordinator.reach(&opponent).open_games;
    let default_game = open_games.first().unwrap_or(&catalogue.games()[0].name);
    let request = PlayRequest::parse_challenge(opponent, words, default_game, catalogue)?;
    submit(client, request, Manual::ForPeople).await
}

pub async fn accept(client: &mut Client, name: Option<&str>) -> Result<Booking, Control> {
    let challenge = challenges::find(client, name)?;
    let opponents = Opponents::Challenger(challenge.challenger.id);
    let request = PlayRequest::without_settings(challenge.terms.rules.game, opponents);
    let booking = submit(client, request, Manual::ForPeople).await?;
    challenges::forget_taken_challenge(client, &challenge.challenger.name);
    Ok(booking)
}

pub async fn rematch(client: &mut Client) -> Result<Booking, Control> {
    let Some(last) = client.last_match.clone() else {
        let advice = "there is no match to repeat; try: challenge NAME";
        return Err(Control::error("no-rematch", advice));
    };
    let coordinator = &client.services.coordinator;
    let is_first = coordinator.room(&last.rematch_room()).is_none();
    let booking = submit(client, last.rematch(), Manual::ForPeople).await?;
    if is_first {
        challenges::invite_to_rematch(client, &last);
    }
    Ok(booking)
}

async fn submit(
    client: &mut Client,
    request: PlayRequest,
    manual: Manual,
) -> Result<Booking, Control> {
    let game = request.game;
    let named_opponent = match &request.opponents {
        Opponents::Named { name, .. } => Some(name.clone()),
        _ => None,
    };
    let destination = check_settings(client, request).await?;

    if matches!(manual, Manual::Always) {
        client.manual = true;
    }
    let was_manual = client.manual;
    if matches!(manual, Manual::ForPeople) && client.kind() != ClientKind::Program {
        client.manual = true;
    }
    let booking = book(client, game, destination)
        .await
        .inspect_err(|_| client.manual = was_manual)?;
    if let Some(opponent) = named_opponent {
        challenges::forget_taken_challenge(client, &opponent);
    }
    Ok(booking)
}

/// Slow settings are checked off the network threads.
async fn check_settings(client: &mut Client, request: PlayRequest) -> Result<Destination, Control> {
    if !request.may_be_slow() {
        return Destination::of(request);
    }
    let services = &client.services;
    let checking = services.settings_pool.run(move || Destination::of(request));
    let checked = pinging(&mut client.link, &services.uptime, checking).await;
    checked.ok_or_else(|| bad_setting("the server failed on these settings; try others"))?
}
