//! Edits a plan.

use anyhow::ensure;
use matchline_protocol::{Name, quote};
use serde::{Deserialize, Serialize};

use super::plan::{Format, Plan};
use super::variation::Variation;
use crate::games::Settings;

/// An edit of a [`Plan`]. Each option that is absent here keeps its value.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanChanges {
    pub format: Option<Format>,
    pub games: Option<u32>,
    pub rounds: Option<u32>,
    pub set: Settings,
    pub vary: Option<Variation>,
    pub unset: Vec<String>,
    pub wait_ms: Option<u64>,
    pub baselines: Option<Vec<Name>>,
    pub round_at_a_time: Option<bool>,
    pub start: Option<TimeSetting>,
    pub hosted: Option<bool>,
    pub deadline: Option<TimeSetting>,
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TimeSetting {
    OnOrder,
    UnixMs(i64),
}

impl TimeSetting {
    fn unix_ms(self) -> Option<i64> {
        match self {
            Self::OnOrder => None,
            Self::UnixMs(ms) => Some(ms),
        }
    }
}

impl Plan {
    /// Applies an edit. A change of format drops the options that only the old format had.
    pub fn changed(mut self, changes: PlanChanges) -> anyhow::Result<Self> {
        self.format = changes.format.unwrap_or(self.format);
        if !self.format.has_rounds_option() {
            self.rounds = None;
        }
        if self.format != Format::Gauntlet {
            self.baselines.clear();
        }
        self.games = changes.games.unwrap_or(self.games);
        self.rounds = changes.rounds.or(self.rounds);
        for key in changes.unset {
            let key = key.trim().to_ascii_lowercase();
            let was_varied = self.vary.take_if(|vary| vary.key == key).is_some();
            ensure!(
                self.settings.remove(&key).is_some() || was_varied,
                "{} is not among the settings that were changed; leave it out",
                quote(&key)
            );
        }
        self.settings = self.settings.overlaid(&changes.set);
        self.vary
            .take_if(|vary| changes.set.value(&vary.key).is_some());
        if let Some(vary) = changes.vary {
            ensure!(
                changes.set.value(&vary.key).is_none(),
                "{} is both set and varied; leave one out",
                quote(&vary.key)
            );
            self.settings.remove(&vary.key);
            self.vary = Some(vary.into());
        }
        self.wait_ms = changes.wait_ms.unwrap_or(self.wait_ms);
        self.baselines = changes.baselines.unwrap_or(self.baselines);
        self.round_at_a_time = changes.round_at_a_time.unwrap_or(self.round_at_a_time);
        if let Some(TimeSetting::UnixMs(deadline_ms)) = changes.deadline
            && self.starts_at_its_deadline()
        {
            self.start_at_ms = Some(deadline_ms);
        }
        self.start_at_ms = changes.start.map_or(self.start_at_ms, TimeSetting::unix_ms);
        self.hosted = changes.hosted.unwrap_or(self.hosted);
        if changes.deadline.is_some() || !self.hosted {
            self.kept_versions.clear();
            self.kept_draw = None;
        }
        self.deadline_ms = match changes.deadline {
            Some(deadline) => deadline.unix_ms(),
            None if self.hosted => self.deadline_ms,
            None => None,
        };
        if changes.seed.is_some() {
            self.seed = changes.seed;
            self.kept_deals = None;
            self.kept_draw = None;
        }
        Ok(self)
    }

    fn starts_at_its_deadline(&self) -> bool {
        self.deadline_ms.is_some() && self.start_at_ms == self.deadline_ms
    }
}
