//! Turns a referee's scores and the seats' faults into an outcome.

use matchline_protocol::{Name, printable};

use super::step::End;
use crate::games::{Outcome, Placing, Verdict};

const LONGEST_TEXT: usize = 1000;
const LONGEST_ROLE: usize = 64;

/// A referee's text, cut to `most_bytes` and made into one printable line.
pub fn printable_prefix(text: &str, most_bytes: usize) -> String {
    printable(&text[..text.floor_char_boundary(most_bytes)]).into_owned()
}

/// Seats at fault lose and rank last, whatever their scores.
pub fn by_scores(end: End, at_fault: &[bool], players: &[Name]) -> Outcome {
    let seats = || 0..players.len();
    let team = |seat: usize| end.teams.as_ref().map_or(seat as i64, |teams| teams[seat]);
    let is_ahead = |one: usize, other: usize| {
        !at_fault[one] && (at_fault[other] || end.scores[one] > end.scores[other])
    };
    let rank = |seat: usize| seats().filter(|&other| is_ahead(other, seat)).count();
    let leaders: Vec<_> = seats()
        .filter(|&seat| rank(seat) == 0 && !at_fault[seat])
        .collect();
    let is_won = leaders
        .iter()
        .all(|&leader| team(leader) == team(leaders[0]));
    // If every team has only one seat, the match is recorded without teams.
    let has_teams = seats().any(|seat| (0..seat).any(|other| team(other) == team(seat)));

    let mut placings = Vec::new();
    for seat in seats() {
        let result = if !leaders.contains(&seat) {
            Verdict::Loss
        } else if is_won {
            Verdict::Win
        } else {
            Verdict::Draw
        };
        let role = end.roles.as_ref().map(|roles| &roles[seat]);
        placings.push(Placing {
            side: has_teams.then(|| format!("team {}", team(seat))),
            role: role.map(|role| printable_prefix(role, LONGEST_ROLE)),
            ..Placing::new(result, rank(seat))
        });
    }

    let names: Vec<_> = leaders
        .iter()
        .map(|&leader| players[leader].as_str())
        .collect();
    let text = match &end.text {
        Some(text) => printable_prefix(text, LONGEST_TEXT),
        None if names.is_empty() => "nobody won".into(),
        None if is_won => format!("{} won", names.join(", ")),
        None => format!("{} drew", names.join(", ")),
    };
    Outcome {
        reason: end.reason,
        text,
        placings,
    }
}

/// Seats that are still playing win. Eliminated seats come next, and seats at fault come last.
pub fn by_faults(reason: &str, text: String, at_fault: &[bool], eliminated: &[bool]) -> Outcome {
    let seats = || 0..at_fault.len();
    let sort_key = |seat: usize| (at_fault[seat], eliminated[seat]);
    let placing = |seat: usize| {
        let rank = seats()
            .filter(|&other| sort_key(other) < sort_key(seat))
            .count();
        let has_won = rank == 0 && !at_fault[seat];
        let result = if has_won { Verdict::Win } else { Verdict::Loss };
        Placing::new(result, rank)
    };
    Outcome {
        reason: reason.into(),
        text,
        placings: seats().map(placing).collect(),
    }
}
