//! `rooms`, `ratings` and `tournaments`. Each entry is a line with fields for a program and text
//! for a person.

use matchline_protocol::{Control, Name};

use super::play_request::find_game;
use crate::access::Viewer;
use crate::lobby::{RoomSummary, Taker};
use crate::server::services::Services;
use crate::store::LadderRow;
use crate::tournament::Headline;

const MOST_RATINGS: u64 = 50;
const MOST_TOURNAMENTS: usize = 20;

pub fn rooms(services: &Services) -> Vec<Control> {
    let (rooms, takers) = services.coordinator.rooms();
    let mut lines: Vec<_> = rooms.iter().map(room_line).collect();
    lines.extend(takers.iter().map(taker_line));
    let nothing = "No room is waiting. To open one, type: meet GAME room=NAME";
    or_info(lines, nothing)
}

fn room_line(room: &RoomSummary) -> Control {
    let RoomSummary { game, seats, .. } = room;
    let players: Vec<_> = room.players.iter().map(Name::as_str).collect();
    let line = Control::new("room")
        .with("game", game)
        .with("players", players.join(","))
        .with("seats", seats);
    let taken = format!("{} of {seats} seats taken", players.len());
    match &room.listed_name {
        Some(name) => {
            let text = format!("{taken}; to join, type: meet {game} room={name}");
            line.with("name", name).text(text)
        }
        None => line.text(format_args!("{taken}, in a private room")),
    }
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
