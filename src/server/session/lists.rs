//! `rooms`, `ratings` and `tournaments`. Each entry is a line with fields for a program and text
//! for a person.

use matchline_protocol::{Control, Name};

use super::booking::refused;
use super::play_request::find_game;
use crate::access::Viewer;
use crate::games::Rules;
use crate::lobby::{Refusal, RoomSummary, Taker};
use crate::server::services::Services;
use crate::store::LadderRow;
use crate::tournament::Headline;

const MOST_RATINGS: u64 = 50;
const MOST_TOURNAMENTS: usize = 20;

pub fn rooms(services: &Services) -> Vec<Control> {
    let (rooms, takers) = services.coordinator.rooms();
    let listed = |room: &RoomSummary| room_line(room, room.listed_name.as_ref(), false);
    let mut lines: Vec<_> = rooms.iter().map(listed).collect();
    lines.extend(takers.iter().map(taker_line));
    let nothing = "No room is waiting. To open one, type: meet GAME room=NAME";
    or_info(lines, nothing)
}

pub fn find_room(services: &Services, name: &str) -> Result<(Name, RoomSummary), Control> {
    let found = || {
        let name = name.parse().ok()?;
        let room = services.coordinator.room(&name)?;
        Some((name, room))
    };
    found().ok_or_else(|| refused(Refusal::NoRoom))
}

pub fn room(services: &Services, name: &str) -> Result<Control, Control> {
    let (name, room) = find_room(services, name)?;
    Ok(room_line(&room, Some(&name), true))
}

fn room_line(room: &RoomSummary, name: Option<&Name>, has_settings: bool) -> Control {
    let (game, seats) = (room.rules.game.name, room.rules.seats);
    let players: Vec<_> = room.players.iter().map(Name::as_str).collect();
    let mut line = Control::new("room")
        .with("game", game)
        .with("players", players.join(","))
        .with("seats", seats);
    if has_settings {
        line = with_settings(line, &room.rules, &["seats", "name"]);
    }
    let taken = format!("{} of {seats} seats taken", players.len());
    match name {
        Some(name) => {
            let text = format!("{taken}; to join, type: meet {game} room={name}");
            line.with("name", name).text(text)
        }
        None => line.text(format_args!("{taken}, in a private room")),
    }
}

/// Adds the keys of the secret settings that a player has chosen, and the public settings.
pub fn with_settings(mut line: Control, rules: &Rules, left_out: &[&str]) -> Control {
    let preset: Vec<_> = rules.secret.iter().map(|(key, _)| key).collect();
    if !preset.is_empty() {
        line = line.with("preset", preset.join(","));
    }
    for (key, value) in rules.public.iter() {
        if !left_out.contains(&key) {
            line = line.with(key, value);
        }
    }
    line
}

fn taker_line(Taker { ticket, game }: &Taker) -> Control {
    let name = &ticket.name;
    let text = format!("{name} takes any challenge; type: challenge {name} {game}");
    Control::new("open")
        .with("name", name)
        .with("game", game)
        .text(text)
}

pub fn tournaments(services: &Services, viewer: &Viewer) -> Vec<Control> {
    let headlines = services.coordinator.headlines(viewer);
    let latest = headlines.iter().take(MOST_TOURNAMENTS);
    let lines = latest.map(|headline| tournament_line(headline)).collect();
    or_info(lines, "There are no tournaments.")
}

fn tournament_line(headline: &Headline) -> Control {
    let plan = &headline.plan;
    let name = &plan.name;
    let state = headline.state_word();
    let mut text = format!("{name} is {state}");
    if state == "open" && !plan.hosted {
        text += &format!(
            "; a registered bot enters with: matchline-adapter {} --tournament {name}",
            plan.game
        );
    }
    Control::new("tournament")
        .with("name", name)
        .with("game", &plan.game)
        .with("state", state)
        .with("entrants", headline.entrants)
        .with("decided", headline.decided)
        .text(text)
}

pub async fn ratings(
    services: &Services,
    game: &str,
    viewer: Viewer,
) -> Result<Vec<Control>, Control> {
    let game = find_game(game, &services.config.catalogue)?.name;
    let ladder = services
        .read(move |reader| reader.ladder(&viewer, game, None, 0, MOST_RATINGS))
        .await
        .map_err(|why| Control::error("storage", format!("cannot read the ladder: {why}")))?;
    let nobody = "Nobody is rated in this season. A public match is rated when all its players \
                  are registered.";
    Ok(or_info(ladder.iter().map(rating_line).collect(), nobody))
}

fn rating_line(row: &LadderRow) -> Control {
    Control::new("rating")
        .with("rank", row.rank)
        .with("name", &row.name)
        .with("rating", format_args!("{:.0}", row.rating))
        .with("uncertainty", format_args!("{:.0}", row.uncertainty))
        .with("wins", row.wins)
        .with("draws", row.draws)
        .with("losses", row.losses)
        .text(row.display_name.as_ref().unwrap_or(&row.name))
}

/// Replaces an empty list with a line that says `nothing`.
fn or_info(lines: Vec<Control>, nothing: &str) -> Vec<Control> {
    if lines.is_empty() {
        vec![Control::new("info").text(nothing)]
    } else {
        lines
    }
}
