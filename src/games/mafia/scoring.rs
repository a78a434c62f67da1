//! Turns the winning side and the seats' forfeits into an outcome.

use matchline_protocol::Name;

use super::roles::{Role, Side};
use crate::games::{Outcome, Placing, Verdict};

/// `winner` is `None` if the days ran out. A seat that has forfeited loses, whatever its side did.
pub fn outcome(
    winner: Option<Side>,
    names: &[Name],
    roles: &[Role],
    forfeited: &[bool],
) -> Outcome {
    let seats = || 0..roles.len();
    let verdict = |seat: usize| match winner {
        _ if forfeited[seat] => Verdict::Loss,
        None => Verdict::Draw,
        Some(side) if side == roles[seat].side() => Verdict::Win,
        Some(_) => Verdict::Loss,
    };
    let losers_rank = seats()
        .filter(|&seat| verdict(seat) != Verdict::Loss)
        .count();
    let placing = |seat: usize| {
        let result = verdict(seat);
        let rank = match result {
            Verdict::Loss => losers_rank,
            _ => 0,
        };
        Placing {
            side: Some(roles[seat].side().word().into()),
            role: Some(roles[seat].word().into()),
            ..Placing::new(result, rank)
        }
    };
    let (reason, text) = match winner.map(Side::word) {
        Some(side) => (format!("{side}-win"), format!("the {side} wins")),
        None => ("day-limit".into(), "the last day has passed".into()),
    };
    let mafia: Vec<_> = seats()
        .filter(|&seat| roles[seat] == Role::Mafia)
        .map(|seat| names[seat].as_str())
        .collect();
    Outcome {
        reason,
        text: format!("{text}; the mafia were {}", mafia.join(", ")),
        placings: seats().map(placing).collect(),
    }
}
