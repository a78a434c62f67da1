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

/// Where an author stands with a hosted tournament.
#[derive(Debug, PartialEq)]
pub enum Prospect {
    /// The latest ready version as of the deadline will play. Without a deadline, it is the start.
    Takes {
        deadline_ms: Option<i64>,
        is_extension: bool,
    },
    /// It has this version or none, and takes no other.
    Has(Option<u32>),
    NotEntered,
}

impl Tournament {
    /// `None` if this tournament is no concern of the author's.
    pub fn prospect_of(&self, name: &Name) -> Option<Prospect> {
        if !self.plan.hosted || self.phase == Phase::Cancelled || self.plan.baselines.contains(name)
        {
            return None;
        }
        Some(if let Some(extension) = self.extension_of(name) {
            Prospect::Takes {
                deadline_ms: Some(self.deadline_under(extension)),
                is_extension: true,
            }
        } else if !self.is_open() {
            Prospect::Has(self.version_of(name))
        } else if self.contestant_count() > 0 && !self.is_remaining(name) {
            Prospect::NotEntered
        } else if let Some(&kept) = self.kept_versions.get(name) {
            Prospect::Has(kept)
        } else {
            Prospect::Takes {
                deadline_ms: self.plan.deadline_ms,
                is_extension: false,
            }
        })
    }

    /// `None` if this tournament is no concern of the author's.
    pub fn effect_of_hand_in(&self, hand_in: &HandIn) -> Option<HandInEffect> {
        let by_deadline = |deadline_ms: Option<i64>| match deadline_ms {
            Some(deadline_ms) if deadline_ms < hand_in.submitted_ms => {
                HandInEffect::AfterDeadline { deadline_ms }
            }
            _ if !hand_in.is_ready => HandInEffect::Failed { deadline_ms },
            _ if hand_in.is_disabled => HandInEffect::Disabled,
            _ => HandInEffect::Counts { deadline_ms },
        };
        Some(match self.prospect_of(&hand_in.name)? {
            Prospect::Takes { deadline_ms, .. } => {
                // An extension that ends before a start which has not come lasts until that start.
                let has_passed = deadline_ms.is_some_and(|ms| ms < hand_in.submitted_ms);
                let awaits_start = self.own_deadline_ms().is_none() && has_passed;
                by_deadline(deadline_ms.filter(|_| !awaits_start))
            }
            Prospect::Has(playing) if playing == Some(hand_in.version) => HandInEffect::Plays,
            Prospect::Has(playing) => HandInEffect::TooLate { playing },
            Prospect::NotEntered => HandInEffect::NotEntered,
        })
    }
}
