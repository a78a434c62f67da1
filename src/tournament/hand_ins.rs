//! What a version that is handed in means for a hosted tournament.

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::state::{Phase, Tournament};

/// A version that has its verdict.
pub struct HandIn {
    pub name: Name,
    pub version: u32,
    pub submitted_ms: i64,
    pub is_ready: bool,
    pub is_disabled: bool,
}

/// Where a deadline is `None`, it is the start.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum HandInEffect {
    /// It will play, unless a later one meets the deadline too.
    Counts {
        deadline_ms: Option<i64>,
    },
    /// The tournament has this version, and takes no other.
    Plays,
    AfterDeadline {
        deadline_ms: i64,
    },
    /// The tournament has started, or is a clone, and has another version of the author's or none.
    TooLate {
        playing: Option<u32>,
    },
    /// It met the deadline, but did not pass its trial.
    Failed {
        deadline_ms: Option<i64>,
    },
    NotEntered,
    Disabled,
}

impl Tournament {
    /// `None` if this tournament is no concern of the author's.
    pub fn effect_of_hand_in(&self, hand_in: &HandIn) -> Option<HandInEffect> {
        let name = &hand_in.name;
        if !self.plan.hosted || self.phase == Phase::Cancelled || self.plan.baselines.contains(name)
        {
            return None;
        }
        let by_deadline = |deadline_ms: Option<i64>| match deadline_ms {
            Some(deadline_ms) if deadline_ms < hand_in.submitted_ms => {
                HandInEffect::AfterDeadline { deadline_ms }
            }
            _ if !hand_in.is_ready => HandInEffect::Failed { deadline_ms },
            _ if hand_in.is_disabled => HandInEffect::Disabled,
            _ => HandInEffect::Counts { deadline_ms },
        };
        let beside = |playing: Option<u32>| {
            if playing == Some(hand_in.version) {
                HandInEffect::Plays
            } else {
                HandInEffect::TooLate { playing }
            }
        };
        Some(if let Some(extension) = self.extension_of(name) {
            let deadline_ms = self.deadline_under(extension);
            let awaits_start =
                self.own_deadline_ms().is_none() && deadline_ms < hand_in.submitted_ms;
            by_deadline((!awaits_start).then_some(deadline_ms))
        } else if !self.is_open() {
            beside(self.versions.get(name).copied())
        } else if self.contestant_count() > 0 && !self.remaining_entrants().contains(name) {
            HandInEffect::NotEntered
        } else if let Some(playing) = self.plan.kept_version_of(name) {
            beside(playing)
        } else {
            by_deadline(self.plan.deadline_ms)
        })
    }
}
