//! What one seat knows, as values for its page.

use serde::Serialize;

use super::lines::{Announcement, FIRST_WITH_SUBJECT, MESSAGES};
use super::memory::{Memory, Moment};
use super::roles::Role;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SeatView<'a> {
    /// What can be said, in the order of the messages' numbers.
    Phrases(Vec<Phrase>),
    Heard(&'a Announcement<'a>),
    Town(Town<'a>),
}

#[derive(Serialize)]
pub struct Phrase {
    text: &'static str,
    has_subject: bool,
}

#[derive(Serialize)]
pub struct Town<'a> {
    role: Role,
    day: u32,
    /// The round of talk. `None` at night.
    round: Option<u32>,
    rounds: u32,
    players: Vec<Neighbour<'a>>,
}

#[derive(Serialize)]
struct Neighbour<'a> {
    name: &'a str,
    is_dead: bool,
    /// A role, or a side that this seat has learnt.
    known: Option<&'static str>,
    /// An index into the players.
    vote: Option<usize>,
}

impl<'a> SeatView<'a> {
    pub fn phrases() -> Self {
        let phrase = |(number, text): (usize, &'static str)| Phrase {
            text: text.trim_end(),
            has_subject: number >= FIRST_WITH_SUBJECT,
        };
        Self::Phrases(MESSAGES.into_iter().enumerate().map(phrase).collect())
    }

    /// The night begins with the verdict, because a villager is told nothing more until dawn.
    pub fn town(memory: &'a Memory, rounds: u32) -> Self {
        let round = match memory.moment {
            Moment::Talk { round } => Some(round),
            Moment::NotBegun | Moment::Verdict | Moment::Night => None,
        };
        let neighbour = |index: usize| {
            let player = &memory.players[index];
            let role = player
                .shown_role
                .or((index == memory.own).then_some(memory.role));
            let side = player
                .is_mafia
                .map(|is_mafia| if is_mafia { "mafia" } else { "village" });
            Neighbour {
                name: &player.name,
                is_dead: player.is_dead,
                known: role.map(Role::word).or(side),
                vote: player.vote.filter(|_| round.is_some()),
            }
        };
        Self::Town(Town {
            role: memory.role,
            day: memory.day,
            round,
            rounds,
            players: (0..memory.players.len()).map(neighbour).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::mafia::memory::KnownPlayer;
    use crate::games::{Presentation, Screen};

    #[test]
    fn the_largest_town_fits_in_a_line() {
        let player = |number| KnownPlayer {
            name: format!("{number:031}"),
            shown_role: Some(Role::Villager),
            ..KnownPlayer::default()
        };
        let mut memory = Memory::default();
        memory.players = (0..24).map(player).collect();
        let mut screen = Screen::default();
        screen.view(&SeatView::town(&memory, 200));
        let json = screen
            .text(Presentation::Values)
            .strip_prefix("@view text=");
        let view: serde_json::Value = serde_json::from_str(json.unwrap()).unwrap();
        assert_eq!(view["town"]["players"][23]["known"], "villager");
    }
}
