//! Puts a client where it wants to wait, if the limits allow that.

use matchline_protocol::{Control, Name};

use super::client::{Client, Style};
use super::destination::Destination;
use super::inbox::Inbox;
use super::keep_alive::pinging;
use super::person::talk::check_talk_rate;
use crate::games::{Game, Level};
use crate::lobby::{CHALLENGE_TIME, ChallengeTerms, Refusal, Request, TicketId};
use crate::net::Pass;
use crate::server::coordinator::Channel;

/// What a client holds from its `play` to the end of that match.
pub struct Booking {
    pub ticket: TicketId,
    pub inbox: Inbox,
    pub game: &'static Game,
    pub allows_manual_play: bool,
    /// Where it talks and listens while it waits.
    pub channel: Option<Channel>,
    /// Told once, if it turns out that there is a wait.
    pub waiting_note: Option<Control>,
    /// For a person whose room went to house bots alone. It is shown under the first prompt.
    pub lonely_note: Option<Control>,
    /// Its place among the matches for which its address has the server run programs.
    house_pass: Option<Pass>,
}

pub async fn book(
    client: &mut Client,
    game: &'static Game,
    destination: Destination,
) -> Result<Booking, Control> {
    if let Some(objection) = game.objection_to(client.presence.playing_name().as_str()) {
        return Err(Control::error("bad-name", objection));
    }
    client.check_guest()?;
    client.services.check_storage()?;
    if client.services.coordinator.is_closing() {
        return Err(Control::error(
            "shutdown",
            "the server is stopping; try again when it is back",
        ));
    }
    let destination = match destination {
        Destination::Challenge(terms) => direct_challenge(client, terms)?,
        other => other,
    };
    let allows_manual_play = !matches!(
        destination,
        Destination::Lobby(Request::Public(_)) | Destination::Tournament(_)
    );
    let channel = match &destination {
        Destination::Lobby(Request::Room(room)) => Some(Channel::Room(room.name.clone())),
        _ => allows_manual_play.then_some(Channel::Lobby),
    };
    let lonely_note = match &destination {
        Destination::Lobby(Request::Room(room)) if room.house.is_some() => {
            let meet = format!("meet {} room={}", game.name, room.name);
            let text = format!(
                "House bots took the other seats. For a friend, type resign, and then both type: \
                 {meet}"
            );
            Some(
                Control::new("info")
                    .with("warning", "room-filled")
                    .with("room", &room.name)
                    .text(text),
            )
        }
        _ => None,
    };
    let takes_any_challenge = matches!(destination, Destination::Lobby(Request::AnyChallenge(_)));
    let waiting_note = waiting_note(client, game, &destination);
    let mut house_pass = None;
    let ticket = match destination {
        Destination::Tournament(name) => join_tournament(client, game, &name).await?,
        Destination::Challenge(ChallengeTerms {
            opponent, rules, ..
        }) => {
            let advice =
                "your address has two challenges of hosted bots under way; finish one first";
            let pass = client.services.challenge_gate.admit(client.link.origin());
            house_pass = Some(pass.map_err(|_| Control::error("server-full", advice))?);
            client
                .presence
                .challenge_hosted(&opponent, rules)
                .map_err(|why| Control::error("bad-setting", why))?
        }
        Destination::Lobby(request) => {
            if request.starts_programs() {
                house_pass = Some(claim_house_match(client)?);
            } else if matches!(request, Request::Public(_)) && game.has_referee_program() {
                house_pass = Some(claim_folder_seat(client)?);
            }
            client.presence.join_lobby(game, request).map_err(refused)?
        }
    };
    if !allows_manual_play && (client.manual || client.style() == Style::Person) {
        client.manual = false;
        client.explain(
            "Public matches have no manual play: the clock is a bot's, and a mistake loses.",
        );
        client.explain("To play by hand, type leave, and then practice GAME.");
    }
    client.set_open_game(takes_any_challenge.then_some(game.name));
    client.fit_limits_to(game);
    let inbox = Inbox::new(game.blank_answers || client.manual);
    Ok(Booking {
        ticket,
        inbox,
        game,
        allows_manual_play,
        channel,
        waiting_note,
        lonely_note,
        house_pass,
    })
}

/// Gives the empty seats of the client's room to house bots.
pub fn fill(
    client: &Client,
    booking: Option<&mut Booking>,
    level: Level,
) -> Result<Control, Control> {
    let booking = booking.ok_or_else(|| refused(Refusal::NotInRoom))?;
    if !booking.game.engine.has_house() {
        return Err(Control::error(
            "bad-setting",
            format!("{} has no house bots; wait for others", booking.game.name),
        ));
    }
    let pass = if booking.house_pass.is_none() {
        Some(claim_house_match(client)?)
    } else {
        None
    };
    client
        .services
        .coordinator
        .fill_room(booking.ticket, level)
        .map_err(refused)?;
    booking.house_pass = booking.house_pass.take().or(pass);
    Ok(Control::new("ok"))
}

fn refused(refusal: Refusal) -> Control {
    Control::error(refusal.code(), refusal)
}

/// A bot that takes challenges comes first. After it a person looks for a person, and a program for
/// a hosted bot.
fn direct_challenge(client: &Client, terms: ChallengeTerms) -> Result<Destination, Control> {
    let ChallengeTerms {
        opponent, rules, ..
    } = &terms;
    let game = rules.game;
    let coordinator = &client.services.coordinator;
    let reach = coordinator.reach(opponent);
    let is_self = *opponent == client.presence.playing_name();
    let is_open = reach.open_games.contains(&game.name);
    let prefers_connection = !is_self && (is_open || reach.has_person && client.manual);
    if !prefers_connection && (!reach.is_connected || coordinator.hosts_bot(opponent, game.name)) {
        return Ok(Destination::Challenge(terms));
    }
    let objection = if is_self {
        Some("no name has two seats in a match; challenge someone else".into())
    } else if !is_open && !reach.has_person {
        Some(format!(
            "{opponent} takes no {} challenges; a bot does with the adapter's --accept-challenges",
            game.name
        ))
    } else if rules.seats > 2 && !game.engine.has_house() {
        Some(format!(
            "{} has no house bots for the other seats; meet in a room",
            game.name
        ))
    } else {
        game.objection_to(opponent.as_str())
    };
    if let Some(objection) = objection {
        return Err(Control::error("bad-setting", objection));
    }
    if reach.has_person {
        check_talk_rate(client)?;
    }
    Ok(Destination::Lobby(Request::Challenge(terms)))
}

fn waiting_note(client: &Client, game: &Game, destination: &Destination) -> Option<Control> {
    let Destination::Lobby(request) = destination else {
        return None;
    };
    let waiting = |what| Control::new("info").with("waiting", what);
    match request {
        Request::Public(_) if !client.knows_house_wait => Some(
            match client
                .services
                .config
                .house
                .after
                .0
                .filter(|_| game.engine.has_house())
            {
                Some(after) => {
                    waiting("queue")
                        .with("house", after.as_millis())
                        .text(format_args!(
                            "if too few others come, bots take the empty seats after about {}",
                            humantime::format_duration(after)
                        ))
                }
                None => waiting("queue")
                    .text("house bots do not join this queue, so the match waits for others"),
            },
        ),
        Request::Room(room) if room.house.is_none() && client.is_person() => {
            let mut text = format!(
                "Friends join you with: meet {} room={}",
                game.name, room.name
            );
            if game.engine.has_house() {
                text += " - or type fill, and bots take the empty seats.";
            }
            if !client.manual {
                text += " To play by hand, type manual on now.";
            }
            Some(waiting("room").with("room", &room.name).text(text))
        }
        Request::Challenge(ChallengeTerms { opponent, .. }) => {
            let most = humantime::format_duration(CHALLENGE_TIME);
            let text = format!("waiting up to {most} for {opponent} to take up the challenge");
            Some(waiting("answer").with("players", opponent).text(text))
        }
        Request::AnyChallenge(_) => {
            let name = client.presence.playing_name();
            Some(waiting("challenge").text(format_args!("waiting for challenges to {name}")))
        }
        _ => None,
    }
}

fn claim_house_match(client: &Client) -> Result<Pass, Control> {
    let advice = "your address has all the matches with house bots or its own referee that it \
                  may; finish one first";
    client
        .services
        .house_gate
        .admit(client.link.origin())
        .map_err(|_| Control::error("server-full", advice))
}

fn claim_folder_seat(client: &Client) -> Result<Pass, Control> {
    let advice = "your address has all the public seats in games from folders that it may; try \
                  again after a match";
    client
        .services
        .folder_seat_gate
        .admit(client.link.origin())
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
