//! `rooms`, `ratings` and `tournaments`. Each entry is a line with fields for a program and text
//! for a person.

use matchline_protocol::{Control, Name};

use crate::lobby::{RoomSummary, Taker};
use crate::server::services::Services;
use crate::store::Rung;
use crate::tournament::Headline;

const MOST_RUNGS: u64 = 50;
const MOST_TOURNAMENTS: usize = 20;

pub fn rooms(services: &Services) -> Vec<Control> {
    let (rooms, takers) = services.coordinator.rooms();
    let lines = rooms
        .iter()
        .map(room_line)
        .chain(takers.iter().map(taker_line))
        .collect();
    or_else(
        lines,
        "No room is waiting. To open one, type: meet GAME room=NAME",
    )
}

fn room_line(
    RoomSummary {
        listed_name,
        game,
        players,
        seats,
    }: &RoomSummary,
) -> Control {
    let players: Vec<_> = players.iter().map(Name::as_str).collect();
    let line = Control::new("room")
        .with("game", game)
        .with("players", players.join(","))
        .with("seats", seats);
    let taken = format!("{} of {seats} seats taken", players.len());
    match listed_name {
        Some(name) => line.with("name", name).text(format_args!(
            "{taken}; to join, type: meet {game} room={name}"
        )),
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

pub fn tournaments(services: &Services) -> Vec<Control> {
    let all = services.coordinator.tournaments();
    let lines = all
        .iter()
        .rev()
        .take(MOST_TOURNAMENTS)
        .map(|it| tournament_line(&it.name, &it.headline()))
        .collect();
    or_else(lines, "There are no tournaments.")
}

fn tournament_line(name: &Name, headline: &Headline) -> Control {
    let Headline {
        plan,
        entrants,
        decided,
        ..
    } = headline;
    let state = headline.state_word();
    let mut text = format!("{name} is {state}");
    if state == "open" && !plan.hosted {
        text += &format!(
            "; a registered bot enters with: matchline-adapter {} --tournament {name}",
            plan.game
        );
    }
    let line = Control::new("tournament")
        .with("name", name)
        .with("game", &plan.game)
        .with("state", state);
    line.with("entrants", entrants)
        .with("decided", decided)
        .text(text)
}

pub async fn ratings(services: &Services, game: &str) -> Result<Vec<Control>, Control> {
    let game = services
        .config
        .catalogue
        .find(game)
        .map_err(|error| Control::error("unknown-game", error))?
        .name;
    let ladder = services
        .read(move |reader| reader.ladder(game, None, 0, MOST_RUNGS))
        .await;
    let ladder = ladder
        .map_err(|why| Control::error("storage", format!("cannot read the ladder: {why}")))?;
    let nobody = "Nobody is rated in this season. A public match is rated when all its players \
                  are registered.";
    Ok(or_else(ladder.iter().map(rung_line).collect(), nobody))
}

fn rung_line(rung: &Rung) -> Control {
    Control::new("rating")
        .with("rank", rung.rank)
        .with("name", &rung.name)
        .with("rating", format_args!("{:.0}", rung.rating))
        .with("uncertainty", format_args!("{:.0}", rung.uncertainty))
        .with("wins", rung.wins)
        .with("draws", rung.draws)
        .with("losses", rung.losses)
        .text(rung.display_name.as_ref().unwrap_or(&rung.name))
}

fn or_else(lines: Vec<Control>, nothing: &str) -> Vec<Control> {
    if lines.is_empty() {
        vec![Control::new("info").text(nothing)]
    } else {
        lines
    }
}
