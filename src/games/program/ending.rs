//! From a referee's scores and the seats' faults to an outcome.

use matchline_protocol::{Name, printable};

use super::step::End;
use crate::games::{Outcome, Placing, Verdict};

const LONGEST_TEXT: usize = 1000;
const LONGEST_ROLE: usize = 64;

/// A referee's text as one printable line.
pub fn tidy(text: &str, most_bytes: usize) -> String {
    printable(&text[..text.floor_char_boundary(most_bytes)]).into_owned()
}

/// Seats at fault lose and rank last, whatever their scores.
pub fn by_scores(end: End, at_fault: &[bool], players: &[Name]) -> Outcome {
    let seats = 0..players.len();
    let team = |seat: usize| end.teams.as_ref().map_or(seat as i64, |teams| teams[seat]);
    let is_ahead = |one: usize, other: usize| {
        !at_fault[one] && (at_fault[other] || end.scores[one] > end.scores[other])
    };
    let ranks: Vec<_> = seats
        .clone()
        .map(|seat| seats.clone().filter(|&other| is_ahead(other, seat)).count())
        .collect();
    let leaders: Vec<_> = seats
        .clone()
        .filter(|&seat| ranks[seat] == 0 && !at_fault[seat])
        .collect();
    let is_won = leaders
        .iter()
        .all(|&leader| team(leader) == team(leaders[0]));
    // Teams of one are no teams.
    let has_teams = seats
        .clone()
        .any(|seat| (0..seat).any(|other| team(other) == team(seat)));
    let placing = |seat: usize| {
        let leaders_verdict = if is_won { Verdict::Win } else { Verdict::Draw };
        let result = if leaders.contains(&seat) {
            leaders_verdict
        } else {
            Verdict::Loss
        };
        Placing {
            side: has_teams.then(|| format!("team {}", team(seat))),
            role: end
                .roles
                .as_ref()
                .map(|roles| tidy(&roles[seat], LONGEST_ROLE)),
            ..Placing::new(result, ranks[seat])
        }
    };
    let placings = seats.clone().map(placing).collect();
    let names: Vec<_> = leaders
        .iter()
        .map(|&leader| players[leader].as_str())
        .collect();
    let text = match &end.text {
        Some(text) => tidy(text, LONGEST_TEXT),
        None if names.is_empty() => "nobody won".into(),
        None => format!(
            "{} {}",
            names.join(", "),
            if is_won { "won" } else { "drew" }
        ),
    };
    Outcome {
        reason: end.reason,
        text,
        placings,
    }
}

/// Seats that are still in win. Those that were put out come next, and those at fault last.
pub fn by_faults(reason: &str, text: String, at_fault: &[bool], put_out: &[bool]) -> Outcome {
    let seats = 0..at_fault.len();
    let setback = |seat: usize| (at_fault[seat], put_out[seat]);
    let placing = |seat: usize| {
        let rank = seats
            .clone()
            .filter(|&other| setback(other) < setback(seat))
            .count();
        Placing::new(
            if rank == 0 && !at_fault[seat] {
                Verdict::Win
            } else {
                Verdict::Loss
            },
            rank,
        )
    };
    Outcome {
        reason: reason.into(),
        text,
        placings: seats.clone().map(placing).collect(),
    }
}
