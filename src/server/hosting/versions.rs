//! Every version that has been handed in. This copy in memory answers every question, and each
//! change goes on to the store.

use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::catalogue::Catalogue;
use crate::hosting::{BotFlags, Bundle, HostedBot, HostedBots, Version, VersionStatus};
use crate::lobby::BotVersion;
use crate::store::{Change, HostedChange, Receipt, Writer};
use crate::tournament::{EligibleBots, HostedEntry, Plan};

/// How many versions of one account, in all games, may wait for their builds.
const MOST_BUILDING: usize = 3;

/// The lock in here may be taken under the coordinator's, and never the other way round.
pub struct Versions {
    bots: Mutex<HostedBots>,
    /// Fires whenever a version is handed in or gets its verdict.
    changes: watch::Sender<()>,
    store: Arc<Writer>,
}

impl Versions {
    pub fn new(bots: HostedBots, store: Arc<Writer>) -> Self {
        Self {
            bots: Mutex::new(bots),
            changes: watch::Sender::default(),
            store,
        }
    }

    /// Fails unless the account may hand in `bytes` more.
    pub fn check_room(&self, name: &Name, bytes: u64, most_megabytes: u64) -> anyhow::Result<()> {
        let bots = self.bots.lock();
        let building = bots
            .versions_of(name)
            .filter(|version| version.is_building())
            .count();
        ensure!(
            building < MOST_BUILDING,
            "{name} has {building} versions that wait for their builds; let one finish"
        );
        let used: u64 = bots.versions_of(name).map(|version| version.bytes).sum();
        ensure!(
            used + bytes <= most_megabytes << 20,
            "the versions of {name} would take more than {most_megabytes} MiB; ask the organiser \
             to raise account_megabytes"
        );
        Ok(())
    }

    /// The same archive as the latest version's makes no new version, unless that one failed.
    pub fn add(
        &self,
        game: &str,
        name: Name,
        bundle: Bundle,
        is_directory: bool,
    ) -> (Version, Receipt) {
        let mut bots = self.bots.lock();
        let earlier = &bots.bot_mut(game, &name).versions;
        if let Some(latest) = earlier.last()
            && latest.sha256 == bundle.digest
            && latest.status != VersionStatus::Failed
        {
            return (latest.clone(), self.store.submit(Change::Barrier));
        }
        let version = Version {
            game: game.into(),
            name,
            number: earlier.len() as u32 + 1,
            sha256: bundle.digest.clone(),
            status: VersionStatus::Building,
            submitted_ms: jiff::Timestamp::now().as_millisecond(),
            built: None,
            bytes: bundle.bytes.len() as u64,
            is_directory,
        };
        bots.put(version.clone());
        self.changes.send_replace(());
        let change = HostedChange::Version {
            version: version.clone(),
            bundle: Some(bundle),
            log: String::new(),
        };
        (version, self.store.submit(Change::Hosted(change)))
    }

    /// Call it only once the verdict is stored, since workers fetch the build from the store.
    pub fn publish_verdict(&self, version: Version) {
        self.bots.lock().put(version);
        self.changes.send_replace(());
    }

    /// Waits until the version is ready or has failed.
    pub async fn await_verdict(&self, version: &Version) -> Version {
        let mut changes = self.changes();
        loop {
            if let Some(current) = self.get(&version.game, &version.name, version.number)
                && !current.is_building()
            {
                return current;
            }
            // The sender is in `self`, so this cannot fail.
            let _ = changes.changed().await;
        }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn get(&self, game: &str, name: &Name, number: u32) -> Option<Version> {
        self.bots.lock().version(game, name, number).cloned()
    }

    /// The versions that have no verdict, in the games that are served, the oldest first.
    pub fn unbuilt(&self, catalogue: &Catalogue) -> Vec<Version> {
        let bots = self.bots.lock();
        let mut unbuilt: Vec<_> = catalogue
            .games()
            .iter()
            .flat_map(|game| bots.bots(game.name))
            .flat_map(|(_, bot)| &bot.versions)
            .filter(|version| version.is_building())
            .cloned()
            .collect();
        unbuilt.sort_by_key(|version| version.submitted_ms);
        unbuilt
    }

    /// The version that plays for a name now.
    pub fn in_play(&self, game: &str, name: &Name) -> Option<Version> {
        self.bots.lock().bot(game, name)?.in_play().cloned()
    }

    /// Whether this version is ready and no later one is. A player's rating is that version's.
    pub fn is_latest_ready(&self, game: &str, name: &Name, number: u32) -> bool {
        let bots = self.bots.lock();
        let latest = bots
            .bot(game, name)
            .and_then(|bot| bot.latest_ready_at(i64::MAX));
        latest.is_some_and(|latest| latest.number == number)
    }

    pub fn has_any_in_play(&self, game: &str) -> bool {
        self.bots
            .lock()
            .bots(game)
            .any(|(_, bot)| bot.in_play().is_some())
    }

    /// The version that plays now, for each bot of the game.
    pub fn all_in_play(&self, game: &str) -> Vec<BotVersion> {
        let bots = self.bots.lock();
        let in_play = bots.bots(game).filter_map(|(_, bot)| bot.in_play());
        in_play
            .map(|version| BotVersion {
                name: version.name.clone(),
                version: version.number,
            })
            .collect()
    }

    pub fn flags(&self, game: &str, name: &Name) -> BotFlags {
        self.bots
            .lock()
            .bot(game, name)
            .map(|bot| bot.flags)
            .unwrap_or_default()
    }

    /// Whether the name's bot is a baseline, in any game.
    pub fn is_baseline(&self, name: &Name) -> bool {
        self.bots
            .lock()
            .bots_of(name)
            .any(|bot| bot.flags.is_baseline)
    }

    pub fn change_flags(
        &self,
        game: &str,
        name: &Name,
        change: impl FnOnce(&mut BotFlags),
    ) -> anyhow::Result<()> {
        let mut bots = self.bots.lock();
        bots.bot(game, name).with_context(|| {
            format!("{name} has handed in no {game} bot; `matchline submission list` shows who has")
        })?;
        let flags = &mut bots.bot_mut(game, name).flags;
        change(flags);
        self.store.submit(Change::Hosted(HostedChange::Flags {
            game: game.into(),
            name: name.clone(),
            flags: *flags,
        }));
        Ok(())
    }

    /// The versions that would play in a hosted tournament. `None` while its deadline lies ahead,
    /// or while a version that met the deadline is still being built.
    pub fn for_tournament(&self, plan: &Plan) -> Option<EligibleBots> {
        let now_ms = jiff::Timestamp::now().as_millisecond();
        let bots = self.bots.lock();
        if let Some(deadline_ms) = plan.deadline_ms {
            let mut versions = bots.bots(&plan.game).flat_map(|(_, bot)| &bot.versions);
            let is_awaited =
                |version: &Version| version.is_building() && version.submitted_ms <= deadline_ms;
            if now_ms < deadline_ms || versions.any(is_awaited) {
                return None;
            }
        }
        let as_of_ms = plan.deadline_ms.unwrap_or(now_ms);
        let entry = |(name, bot): (&Name, &HostedBot)| {
            let version = match plan.kept_versions.iter().find(|(kept, _)| kept == name) {
                Some((_, number)) => bots.version(&plan.game, name, (*number)?),
                // The deadline binds only the entrants.
                None if plan.baselines.contains(name) => bot.in_play_at(as_of_ms).or(bot.in_play()),
                None => bot.in_play_at(as_of_ms),
            }?;
            (!bot.flags.is_disabled).then(|| HostedEntry {
                name: version.name.clone(),
                version: version.number,
                submitted_ms: version.submitted_ms,
                is_baseline: bot.flags.is_baseline,
            })
        };
        let mut entries: Vec<_> = bots.bots(&plan.game).filter_map(entry).collect();
        entries.sort_by_cached_key(|bot| bot.name.as_str().to_ascii_lowercase());
        Some(EligibleBots {
            as_of_ms,
            bots: entries,
        })
    }
}
