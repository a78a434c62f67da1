//! The `@info` lines that tell a client what it waits for, and what it can do about that.

use matchline_protocol::Control;

use super::client::Client;
use crate::games::Game;
use crate::lobby::{CHALLENGE_TIME, ChallengeTerms, Request, RoomRequest};

pub fn waiting_note(client: &Client, game: &Game, request: &Request) -> Option<Control> {
    match request {
        Request::Public(_) if !client.knows_house_wait => Some(queue_note(client, game)),
        Request::Room(room) if room.house.is_none() && client.is_person() => {
            let mut text = format!(
                "Friends join you with: meet {} room={}",
                game.name, room.name
            );
            if game.source.has_house() {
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

/// For a request that gives a room's empty seats to house bots at once.
pub fn room_filled_note(game: &Game, room: &RoomRequest) -> Option<Control> {
    room.house.is_some().then(|| {
        let meet = format!("meet {} room={}", game.name, room.name);
        let text = format!(
            "House bots took the other seats. For a friend, type resign, and then both type: {meet}"
        );
        Control::new("info")
            .with("warning", "room-filled")
            .with("room", &room.name)
            .text(text)
    })
}

fn queue_note(client: &Client, game: &Game) -> Control {
    let note = waiting("queue");
    match client.services.config.house.after.duration() {
        Some(after) if game.source.has_house() => {
            let time = humantime::format_duration(after);
            let text =
                format!("if too few others come, bots take the empty seats after about {time}");
            note.with("house", after.as_millis()).text(text)
        }
        _ => note.text("house bots do not join this queue, so the match waits for others"),
    }
}

fn waiting(what: &str) -> Control {
    Control::new("info").with("waiting", what)
}
