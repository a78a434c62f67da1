//! Chooses the versions that play in a hosted tournament.

use std::collections::HashMap;

use matchline_protocol::Name;

use super::registry::Versions;
use crate::hosting::{HostedBot, Version};
use crate::report::list;
use crate::tournament::{EligibleBots, HostedEntry, Plan};

/// Why a tournament cannot have its versions.
#[derive(Debug, thiserror::Error)]
pub enum NoField {
    #[error("the deadline has not passed; try again when it has")]
    DeadlineAhead,
    /// These players have met the deadline with versions that have no verdict yet.
    #[error("a version of {} is still being built; try again when it has its verdict", list(.0))]
    Building(Vec<Name>),
    /// The version that met the deadline lost its files before any tournament needed them.
    #[error(
        "{} met the deadline, but its files were deleted to make room; choose a later deadline",
        .0.title()
    )]
    Discarded(Box<Version>),
}

impl Versions {
    /// The versions that would play in a hosted tournament. It waits only for the builds of the
    /// players that it `wants`, which is also told whether their bots are baselines.
    pub fn for_tournament(
        &self,
        plan: &Plan,
        wants: impl Fn(&Name, bool) -> bool,
    ) -> Result<EligibleBots, NoField> {
        let kept = plan.kept_versions_by_name();
        let bots = self.bots.lock();
        let arrivals = self.arrivals.lock();
        let now_ms = jiff::Timestamp::now().as_millisecond();
        let is_wanted = |name: &Name| {
            let flags = bots
                .bot(&plan.game, name)
                .map(|bot| bot.flags)
                .unwrap_or_default();
            !flags.is_disabled && wants(name, flags.is_baseline)
        };
        if let Some(deadline_ms) = plan.deadline_ms {
            if now_ms <= deadline_ms {
                return Err(NoField::DeadlineAhead);
            }
            let arriving = arrivals
                .iter()
                .filter(|upload| upload.game == plan.game && upload.unix_ms <= deadline_ms)
                .map(|upload| &upload.name);
            let building = bots
                .bots(&plan.game)
                .filter(|(_, bot)| bot.awaits_build_at(deadline_ms))
                .map(|(name, _)| name);
            let mut awaited: Vec<_> = arriving.chain(building).cloned().collect();
            awaited.retain(|name| is_wanted(name) && !kept.contains_key(name));
            awaited.sort();
            awaited.dedup();
            if !awaited.is_empty() {
                return Err(NoField::Building(awaited));
            }
        }
        let as_of_ms = plan.deadline_ms.unwrap_or(now_ms);
        let mut entries = Vec::new();
        for (name, bot) in bots.bots(&plan.game) {
            match version_under(plan, &kept, name, bot, as_of_ms) {
                Some(version) if !version.is_discarded => entries.push(HostedEntry {
                    name: version.name.clone(),
                    version: version.number,
                    submitted_ms: version.submitted_ms,
                    is_baseline: bot.flags.is_baseline,
                }),
                Some(version) if is_wanted(name) => {
                    return Err(NoField::Discarded(version.clone().into()));
                }
                _ => {}
            }
        }
        entries.sort_by_key(|bot| bot.name.clone());
        Ok(EligibleBots {
            as_of_ms,
            bots: entries,
        })
    }
}

fn version_under<'a>(
    plan: &Plan,
    kept: &HashMap<Name, Option<u32>>,
    name: &Name,
    bot: &'a HostedBot,
    as_of_ms: i64,
) -> Option<&'a Version> {
    let version = match kept.get(name) {
        Some(&number) => bot.version(number?),
        // The deadline binds only the entrants.
        None if plan.baselines.contains(name) => bot.in_play_at(as_of_ms).or(bot.in_play()),
        None => bot.in_play_at(as_of_ms),
    };
    version.filter(|_| !bot.flags.is_disabled)
}
