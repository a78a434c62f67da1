//! Turns a referee's scores and the seats' faults into an outcome.

use matchline_protocol::{Name, printable};
use serde_json::Number;

use super::step::End;
use crate::games::{Outcome, Placing, Verdict};

const LONGEST_TEXT: usize = 1000;
const LONGEST_ROLE: usize = 64;

/// A referee's text, cut to `most_bytes` and made into one printable line.
pub fn printable_prefix(text: &str, most_bytes: usize) -> String {
    printable(&text[..text.floor_char_boundary(most_bytes)]).into_owned()
}

/// Seats at fault lose and rank below all others, unless they are pardoned.
pub fn by_scores(end: End, at_fault: &[bool], players: &[Name], rules_version: u32) -> Outcome {
    let mut at_fault = at_fault.to_vec();
    for &seat in &end.pardon {
        at_fault[seat] = false;
    }
    let seats = || 0..players.len();
    let team = |seat: usize| end.teams.as_ref().map_or(seat as i64, |teams| teams[seat]);
    let is_ahead = |one: usize, other: usize| match (at_fault[one], at_fault[other]) {
        (false, true) => true,
        (true, false) => false,
        (true, true) if rules_version < 3 => false,
        _ => end.scores[one] > end.scores[other],
    };
    let rank = |seat: usize| seats().filter(|&other| is_ahead(other, seat)).count();
    let leaders: Vec<_> = seats()
        .filter(|&seat| rank(seat) == 0 && !at_fault[seat])
        .collect();
    let is_won = leaders
        .iter()
        .all(|&leader| team(leader) == team(leaders[0]));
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
            score: shortest_number(end.scores[seat]),
            side: side(end.teams.as_deref(), seat),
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

/// A whole number is written without a decimal point.
fn shortest_number(score: f64) -> Option<Number> {
    let whole = score as i64;
    if whole as f64 == score {
        Some(whole.into())
    } else {
        Number::from_f64(score)
    }
}

/// Where the seats stand when a fault ends their match.
pub struct Interruption<'a> {
    pub at_fault: &'a [bool],
    pub eliminated: &'a [bool],
    pub teams: Option<&'a [i64]>,
    /// What each seat gets if several share the first rank.
    pub shared_lead: Verdict,
}

impl Interruption<'_> {
    /// Teams that are still playing come first, then those that are out, and then those with a seat
    /// at fault. Without teams, each seat is a team.
    pub fn outcome(&self, reason: &str, text: String) -> Outcome {
        let seats = || 0..self.at_fault.len();
        let team = |seat: usize| self.teams.map_or(seat as i64, |teams| teams[seat]);
        let members = |seat: usize| seats().filter(move |&other| team(other) == team(seat));
        let has_fault = |seat: usize| members(seat).any(|member| self.at_fault[member]);
        let is_out = |seat: usize| members(seat).all(|member| self.eliminated[member]);
        let sort_key = |seat: usize| (has_fault(seat), self.at_fault[seat], is_out(seat));
        let rank = |seat: usize| {
            seats()
                .filter(|&other| sort_key(other) < sort_key(seat))
                .count()
        };
        let leads = |seat: usize| rank(seat) == 0 && !has_fault(seat);
        let leaders = seats().filter(|&seat| leads(seat)).count();
        let placing = |seat: usize| {
            let result = match leaders {
                _ if !leads(seat) => Verdict::Loss,
                1 => Verdict::Win,
                _ => self.shared_lead,
            };
            Placing {
                side: side(self.teams, seat),
                ..Placing::new(result, rank(seat))
            }
        };
        Outcome {
            reason: reason.into(),
            text,
            placings: seats().map(placing).collect(),
        }
    }
}

/// Whether any two seats are in one team.
pub fn has_team_mates(teams: &[i64]) -> bool {
    (0..teams.len()).any(|seat| teams[..seat].contains(&teams[seat]))
}

/// If every team has only one seat, the match is recorded without sides.
fn side(teams: Option<&[i64]>, seat: usize) -> Option<String> {
    let teams = teams.filter(|teams| has_team_mates(teams))?;
    Some(format!("team {}", teams[seat]))
}
