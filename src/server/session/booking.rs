//! Puts a client where it wants to wait, if the limits allow that.

use std::sync::Arc;

use matchline_protocol::{Control, Name};

use super::client::{Client, ClientKind};
use super::destination::Destination;
use super::inbox::Inbox;
use super::keep_alive::pinging;
use super::person::talk::check_talk_rate;
use super::play_request::bad_setting;
use super::waiting_notes::{room_filled_note, waiting_note};
use crate::games::{Game, Level};
use crate::lobby::{ChallengeTerms, Refusal, Request, TicketId};
use crate::net::{Gate, Pass};
use crate::server::coordinator::Channel;

/// What a client holds from its `play` to the end of that match.
pub struct Booking {
    pub ticket: TicketId,
    pub inbox: Inbox,
    pub game: &'static Game,
    pub allows_manual_play: bool,
    pub is_in_public_queue: bool,
    /// Where the client talks and listens while it waits.
    pub channel: Option<Channel>,
    /// Sent once, if it turns out that the client has to wait.
    pub waiting_note: Option<Control>,
    /// For a person whose room went to house bots alone. It is shown under the first prompt.
    pub room_filled_note: Option<Control>,
    /// Counts against the limit of the client's address on matches that make the server run
    /// programs.
    limit_pass: Option<Pass>,
}

/// A [`Destination`], once it is known who will answer a challenge.
enum Route {
    Lobby(Request),
    Tournament(Name),
    HostedBot(ChallengeTerms),
}

pub async fn book(
    client: &mut Client,
    game: &'static Game,
    destination: Destination,
) -> Result<Booking, Control> {
    check_may_play(client, game)?;
    let route = match destination {
        Destination::Lobby(request) => Route::Lobby(request),
        Destination::Tournament(name) => Route::Tournament(name),
        Destination::Challenge(terms) => route_challenge(client, terms)?,
    };
    let is_in_public_queue = matches!(route, Route::Lobby(Request::Public(_)));
    if is_in_public_queue {
        check_not_suspended(client, game)?;
    }
    let takes_any_challenge = matches!(route, Route::Lobby(Request::AnyChallenge(_)));
    let allows_manual_play = !is_in_public_queue && !matches!(route, Route::Tournament(_));
    let channel = match &route {
        Route::Lobby(Request::Room(room)) => Some(Channel::Room(room.name.clone())),
        _ => allows_manual_play.then_some(Channel::Lobby),
    };
    let room_filled_note = match &route {
        Route::Lobby(Request::Room(room)) => room_filled_note(game, room),
        _ => None,
    };
    let waiting_note = match &route {
        Route::Lobby(request) => waiting_note(client, game, request),
        Route::Tournament(_) | Route::HostedBot(_) => None,
    };
    let config = &client.services.config;
    if config.hosting.slots.is_some() {
        let origin = client.link.origin();
        let is_exempt = config.limits.exempt_loopback && origin.is_loopback();
        client.presence.set_origin((!is_exempt).then_some(origin));
    }
    let mut limit_pass = None;
    let ticket = match route {
        Route::Tournament(name) => join_tournament(client, game, &name).await?,
        Route::HostedBot(terms) => {
            limit_pass = Some(claim_hosted_challenge(client)?);
            client
                .presence
                .challenge_hosted(terms)
                .map_err(bad_setting)?
        }
        Route::Lobby(request) => {
            if request.starts_programs() {
                limit_pass = Some(claim_house_match(client)?);
            } else if is_in_public_queue && game.has_referee_program() {
                limit_pass = Some(claim_folder_seat(client)?);
            }
            client.presence.join_lobby(game, request).map_err(refused)?
        }
    };
    if !allows_manual_play && (client.manual || client.kind() == ClientKind::Person) {
        client.manual = false;
        client.explain(
            "Public matches have no manual play: the clock is a bot's, and a mistake loses.",
        );
        client.explain("To play by hand, type leave, and then practice GAME.");
    }
    client.set_open_game(takes_any_challenge.then_some(game.name));
    client.fit_line_limit_to(game);
    let inbox = Inbox::new(game.blank_answers || client.manual);
    Ok(Booking {
        ticket,
        inbox,
        game,
        allows_manual_play,
        is_in_public_queue,
        channel,
        waiting_note,
        room_filled_note,
        limit_pass,
    })
}

fn check_may_play(client: &Client, game: &Game) -> Result<(), Control> {
    if let Some(objection) = game.objection_to(client.presence.playing_name().as_str()) {
        return Err(Control::error("bad-name", objection));
    }
    client.check_guest()?;
    client.services.check_storage()?;
    if client.services.coordinator.is_closing() {
        let advice = "the server is stopping; try again when it is back";
        return Err(Control::error("shutdown", advice));
    }
    Ok(())
}

fn check_not_suspended(client: &Client, game: &Game) -> Result<(), Control> {
    match client.presence.name() {
        Some(name) if client.services.coordinator.is_suspended(name, game.name) => {
            let advice = "the referee has failed after your replies in several rated matches; ask \
                          the organiser to look, and play in rooms until then";
            Err(Control::error("suspended", advice))
        }
        _ => Ok(()),
    }
}

/// Gives the empty seats of the client's room to house bots.
pub fn fill(
    client: &Client,
    booking: Option<&mut Booking>,
    level: Level,
) -> Result<Control, Control> {
    let booking = booking.ok_or_else(|| refused(Refusal::NotInRoom))?;
    if !booking.game.source.has_house() {
        let advice = format!("{} has no house bots; wait for others", booking.game.name);
        return Err(bad_setting(advice));
    }
    let pass = if booking.limit_pass.is_none() {
        Some(claim_house_match(client)?)
    } else {
        None
    };
    let coordinator = &client.services.coordinator;
    coordinator
        .fill_room(booking.ticket, level)
        .map_err(refused)?;
    booking.limit_pass = booking.limit_pass.take().or(pass);
    Ok(Control::new("ok"))
}

pub fn refused(refusal: Refusal) -> Control {
    Control::error(refusal.code(), refusal)
}

/// Decides whether a challenge goes to a connected player or to a hosted bot. A connection that
/// takes any challenge comes first. After that, a person is matched with a person, and a program
/// with a hosted bot.
fn route_challenge(client: &Client, terms: ChallengeTerms) -> Result<Route, Control> {
    let opponent = &terms.opponent;
    let game = terms.rules.game;
    let coordinator = &client.services.coordinator;
    let reach = coordinator.reach(opponent);
    let is_self = *opponent == client.presence.playing_name();
    let is_open = reach.open_games.contains(&game.name);
    let prefers_connection = !is_self && (is_open || (reach.has_person && client.manual));
    if !prefers_connection && coordinator.hosts_bot(opponent, game.name) {
        return Ok(Route::HostedBot(terms));
    }
    let refusal = |reason: &str, text: String| {
        let error = Control::new("error").with("code", "bad-setting");
        Err(error.with("reason", reason).text(text))
    };
    if is_self {
        let advice = "no name has two seats in a match; challenge someone else";
        return Err(bad_setting(advice));
    }
    if !reach.is_connected {
        return refusal("absent", explain_absence(client, opponent, game));
    }
    if !is_open && !reach.has_person {
        let advice = format!(
            "{opponent} takes no {} challenges; a bot does with the adapter's --accept-challenges",
            game.name
        );
        return refusal("not-open", advice);
    }
    if terms.rules.seats > 2 && !game.source.has_house() {
        let advice = format!(
            "{} has no house bots for the other seats; meet in a room",
            game.name
        );
        return refusal("no-house", advice);
    }
    if let Some(objection) = game.objection_to(opponent.as_str()) {
        return Err(bad_setting(objection));
    }
    if reach.has_person {
        check_talk_rate(client)?;
    }
    Ok(Route::Lobby(Request::Challenge(terms)))
}

/// A person is looking for a friend, and a program may be looking for a hosted bot.
fn explain_absence(client: &Client, opponent: &Name, game: &Game) -> String {
    if client.is_person() {
        format!(
            "{opponent} is not connected under that name; who lists those who are, and a friend \
             must first type: login NAME"
        )
    } else if client.services.config.hosting.slots.is_some() {
        format!(
            "{opponent} has no hosted {} bot and is not connected",
            game.name
        )
    } else {
        format!("{opponent} is not connected; check the name")
    }
}

fn claim_house_match(client: &Client) -> Result<Pass, Control> {
    let advice = "your address has all the matches with house bots or its own referee that it \
                  may; finish one first";
    claim(&client.services.house_gate, client, advice)
}

fn claim_folder_seat(client: &Client) -> Result<Pass, Control> {
    let advice = "your address has all the public seats in games from folders that it may; try \
                  again after a match";
    claim(&client.services.folder_seat_gate, client, advice)
}

fn claim_hosted_challenge(client: &Client) -> Result<Pass, Control> {
    let advice = "your address has two challenges of hosted bots under way; finish one first";
    claim(&client.services.challenge_gate, client, advice)
}

fn claim(gate: &Arc<Gate>, client: &Client, advice: &str) -> Result<Pass, Control> {
    gate.admit(client.link.origin())
        .map_err(|_| Control::error("server-full", advice))
}

async fn join_tournament(
    client: &mut Client,
    game: &'static Game,
    name: &Name,
) -> Result<TicketId, Control> {
    if !client.presence.is_registered() {
        let advice = "tournaments are for registered names; register, or give the adapter --name";
        return Err(Control::error("tournament", advice));
    }
    let joining = client.presence.join_tournament(game, name);
    pinging(&mut client.link, &client.services.uptime, joining)
        .await
        .map_err(|why| Control::error("tournament", why))
}
