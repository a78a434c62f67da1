//! How a match ended.

use std::cmp::Ordering;

use matchline_protocol::VerbPhrase;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// One word, the same for every seat.
    pub reason: String,
    /// The reason as a sentence for people.
    pub text: String,
    pub placings: Vec<Placing>,
}

/// One seat's share of an [`Outcome`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    pub result: Verdict,
    /// How many seats did better.
    pub rank: usize,
    /// Present in a game that has scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<serde_json::Number>,
    /// The team, in games that have teams.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// What the fault was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<VerbPhrase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Win,
    Loss,
    Draw,
    Aborted,
}

/// What takes a seat out of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    Timeout,
    Disconnect,
    Resign,
    BadReply,
    IllegalMove,
}

impl Outcome {
    /// The highest score wins, several highest draw, and the rest lose.
    pub fn ranked<S: Ord>(reason: &str, text: String, scores: &[S]) -> Self {
        let rank_of = |own: &S| scores.iter().filter(|&other| other > own).count();
        let leaders = scores.iter().filter(|score| rank_of(score) == 0).count();
        let placing = |score: &S| match rank_of(score) {
            0 if leaders == 1 => Placing::new(Verdict::Win, 0),
            0 => Placing::new(Verdict::Draw, 0),
            rank => Placing::new(Verdict::Loss, rank),
        };
        Self {
            reason: reason.into(),
            text,
            placings: scores.iter().map(placing).collect(),
        }
    }

    pub fn aborted(reason: &str, text: &str, seats: usize) -> Self {
        Self {
            reason: reason.into(),
            text: text.into(),
            placings: vec![Placing::new(Verdict::Aborted, 0); seats],
        }
    }

    /// The text, and each fault that it does not mention.
    pub fn story(&self) -> String {
        let mut story = self.text.clone();
        for (seat, placing) in self.placings.iter().enumerate() {
            if let Some(detail) = &placing.detail
                && !self.text.contains(&**detail)
            {
                story += &format!("; seat {seat} {detail}");
            }
        }
        story
    }

    pub fn is_aborted(&self) -> bool {
        self.placings
            .iter()
            .any(|placing| placing.result == Verdict::Aborted)
    }
}

impl Placing {
    pub fn new(result: Verdict, rank: usize) -> Self {
        Self {
            result,
            rank,
            score: None,
            side: None,
            role: None,
            fault: None,
            detail: None,
        }
    }

    pub fn is_ally_of(&self, other: &Self) -> bool {
        self.side.is_some() && self.side == other.side
    }

    /// Whether this seat is on a team and has lost by its own fault, whatever the team's result.
    pub fn is_team_dropout(&self) -> bool {
        self.side.is_some() && self.fault.is_some() && self.result == Verdict::Loss
    }

    /// This seat's result against one opponent. At equal rank, a team's dropout is behind a seat
    /// that played to the end.
    pub fn verdict_against(&self, other: &Self) -> Verdict {
        let place = |placing: &Self| (placing.rank, placing.is_team_dropout());
        match place(self).cmp(&place(other)) {
            Ordering::Less => Verdict::Win,
            Ordering::Equal => Verdict::Draw,
            Ordering::Greater => Verdict::Loss,
        }
    }
}

impl Verdict {
    pub fn score(self) -> f64 {
        match self {
            Self::Win => 1.0,
            Self::Draw | Self::Aborted => 0.5,
            Self::Loss => 0.0,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Loss => "loss",
            Self::Draw => "draw",
            Self::Aborted => "aborted",
        }
    }
}

impl Fault {
    pub const ALL: [Self; 5] = [
        Self::Timeout,
        Self::Disconnect,
        Self::Resign,
        Self::BadReply,
        Self::IllegalMove,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Disconnect => "disconnect",
            Self::Resign => "resign",
            Self::BadReply => "bad-reply",
            Self::IllegalMove => "illegal-move",
        }
    }
}
