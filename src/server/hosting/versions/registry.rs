//! The versions in memory. This copy answers every question, and each change goes on to the store.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::catalogue::Catalogue;
use crate::hosting::{
    BotFlags, HostedBots, Lack, Version, VersionKey, VersionNeeds, VersionStatus,
};
use crate::lobby::BotVersion;
use crate::store::{Change, HostedChange, Receipt, Writer};

/// How many versions of one account, in all games, may wait for their builds.
const MOST_BUILDING: usize = 3;

/// The locks in here may be taken under the coordinator's, and never the other way round.
pub struct Versions {
    pub(super) bots: Mutex<HostedBots>,
    /// Its lock may be taken under that of `bots`.
    pub(super) arrivals: Mutex<Vec<ArrivedUpload>>,
    /// Why the last try to build each waiting version was cut short, if one was.
    setbacks: Mutex<HashMap<VersionKey, String>>,
    /// Of the versions that are in a slot for their verdicts.
    progress: Mutex<HashMap<VersionKey, Progress>>,
    /// For those who await a version's verdict, so that a change wakes only its own. Its lock may
    /// be taken under that of `bots`.
    awaited: Mutex<HashMap<VersionKey, watch::Sender<()>>>,
    /// Fires whenever a version is handed in, has a setback, or gets its verdict.
    pub(super) changes: watch::Sender<()>,
    pub(super) store: Arc<Writer>,
}

/// How far a version with no verdict has come.
#[derive(Clone, Default, Serialize)]
pub struct Progress {
    pub stage: Stage,
    /// As far as it goes.
    #[serde(skip)]
    pub log: String,
    /// Why the last try was cut short, if one was.
    pub setback: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Waiting,
    Build,
    Trial,
}

#[derive(Clone, PartialEq)]
pub struct ArrivedUpload {
    pub game: &'static str,
    pub name: Name,
    pub unix_ms: i64,
}

impl Versions {
    pub fn new(bots: HostedBots, store: Arc<Writer>) -> Self {
        Self {
            bots: Mutex::new(bots),
            arrivals: Mutex::default(),
            setbacks: Mutex::default(),
            progress: Mutex::default(),
            awaited: Mutex::default(),
            changes: watch::Sender::default(),
            store,
        }
    }

    /// Fails if the account has too many versions that wait.
    pub fn check_backlog(&self, name: &Name) -> anyhow::Result<()> {
        let bots = self.bots.lock();
        let building = bots
            .versions_of(name)
            .filter(|version| version.is_building())
            .count();
        ensure!(
            building < MOST_BUILDING,
            "{name} has {building} versions that wait for their builds; let one finish"
        );
        Ok(())
    }

    /// The latest version, if it has this archive and has not failed.
    pub fn repeated(&self, game: &str, name: &Name, digest: &str) -> Option<Version> {
        self.latest(game, name)
            .filter(|latest| latest.sha256 == digest && latest.status != VersionStatus::Failed)
    }

    /// Call it only once the verdict is stored, since workers fetch the build from the store.
    pub fn publish_verdict(&self, version: Version) {
        let key = version.key();
        self.bots.lock().put(version);
        self.setbacks.lock().remove(&key);
        self.progress.lock().remove(&key);
        self.awaited.lock().remove(&key);
        self.changes.send_replace(());
    }

    /// Adds to the log that is shown until the verdict.
    pub fn note_progress(&self, version: &Version, stage: Stage, text: &str) {
        let mut all = self.progress.lock();
        let progress = all.entry(version.key()).or_default();
        progress.stage = stage;
        progress.log += text;
    }

    pub fn progress_of(&self, version: &VersionKey) -> Progress {
        let progress = self.progress.lock().get(version).cloned();
        Progress {
            setback: self.setbacks.lock().get(version).cloned(),
            ..progress.unwrap_or_default()
        }
    }

    pub fn note_setback(&self, version: &Version, why: String) {
        self.progress.lock().remove(&version.key());
        if !self.has(version) {
            return;
        }
        self.setbacks.lock().insert(version.key(), why);
        if let Some(awaited) = self.awaited.lock().get(&version.key()) {
            awaited.send_replace(());
        }
        self.changes.send_replace(());
    }

    /// Why the last try to build one of the player's waiting versions was cut short, if one was.
    pub fn setback_of(&self, game: &str, name: &Name) -> Option<String> {
        let setbacks = self.setbacks.lock();
        let is_own = |key: &VersionKey| key.game == game && key.name == *name;
        setbacks
            .iter()
            .find_map(|(key, why)| is_own(key).then(|| why.clone()))
    }

    /// Waits until the version is ready or has failed. Fails if its author is erased meanwhile.
    pub async fn await_verdict(
        &self,
        version: &Version,
        mut on_setback: impl FnMut(&str),
    ) -> anyhow::Result<Version> {
        let mut told = None;
        loop {
            let mut changes = {
                let bots = self.bots.lock();
                let current = bots.version(&version.game, &version.name, version.number);
                let current = current.context("the version has been erased")?;
                if !current.is_building() {
                    return Ok(current.clone());
                }
                let mut awaited = self.awaited.lock();
                awaited.entry(version.key()).or_default().subscribe()
            };
            let setback = self.setbacks.lock().get(&version.key()).cloned();
            if let Some(why) = setback.filter(|why| told.as_ref() != Some(why)) {
                on_setback(&why);
                told = Some(why);
            }
            // A verdict or an erasure drops the sender, which ends the wait too.
            let _ = changes.changed().await;
        }
    }

    /// What the archives of one account take, and those of all.
    pub fn stored_bytes(&self, name: &Name) -> (u64, u64) {
        let bots = self.bots.lock();
        (
            bots.versions_of(name).map(Version::stored_bytes).sum(),
            bots.stored_bytes(),
        )
    }

    pub fn has_archive(&self, digest: &str) -> bool {
        self.bots.lock().has_archive(digest)
    }

    /// The versions whose files may go, given what the tournaments need.
    pub fn spare(&self, needs: &[VersionNeeds]) -> Vec<Version> {
        self.bots.lock().spare(needs)
    }

    /// Deletes a version's archives, unless other versions have them too.
    pub fn discard(&self, mut version: Version) -> Receipt {
        let digests: Vec<_> = version.archives().map(String::from).collect();
        version.is_discarded = true;
        let mut bots = self.bots.lock();
        bots.put(version.clone());
        let submit = |change| self.store.submit(Change::Hosted(change));
        let mut receipt = submit(HostedChange::Discarded(version));
        for digest in digests {
            if !bots.has_archive(&digest) {
                receipt = submit(HostedChange::DeleteArchive(digest));
            }
        }
        receipt
    }

    /// Forgets a player's bots. Returns the digests of their archives that no other player has.
    pub fn erase(&self, name: &Name) -> Vec<String> {
        let mut bots = self.bots.lock();
        let versions = bots.remove(name);
        self.setbacks.lock().retain(|key, _| key.name != *name);
        self.awaited.lock().retain(|key, _| key.name != *name);
        self.changes.send_replace(());
        let mut digests: HashSet<_> = versions.iter().flat_map(Version::archives).collect();
        digests.retain(|digest| !bots.has_archive(digest));
        digests.into_iter().map(String::from).collect()
    }

    /// Whether the version is still there, and not only another under its name and number.
    pub fn has(&self, version: &Version) -> bool {
        let present = self.get(&version.game, &version.name, version.number);
        present.is_some_and(|present| present.submitted_ms == version.submitted_ms)
    }

    /// The number of the version that a deadline at that Unix time would take, or why there is none.
    pub fn choice_at(&self, game: &str, name: &Name, unix_ms: i64) -> Result<u32, Lack> {
        let bots = self.bots.lock();
        let version = bots.bot(game, name).and_then(|bot| bot.in_play_at(unix_ms));
        let lack = || bots.lack_at(game, name, unix_ms).unwrap_or(Lack::Absent);
        version.map(|version| version.number).ok_or_else(lack)
    }

    pub fn latest(&self, game: &str, name: &Name) -> Option<Version> {
        self.bots.lock().bot(game, name)?.versions.last().cloned()
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn get(&self, game: &str, name: &Name, number: u32) -> Option<Version> {
        self.bots.lock().version(game, name, number).cloned()
    }

    /// How many versions have no verdict, in the games that are served.
    pub fn unbuilt_count(&self, catalogue: &Catalogue) -> usize {
        let bots = self.bots.lock();
        let games = catalogue.games().iter();
        games.map(|game| bots.unbuilt_count(game.name)).sum()
    }

    /// Of those that `may_start`, the oldest one of the author who was served longest ago.
    pub fn next_unbuilt(
        &self,
        catalogue: &Catalogue,
        may_start: impl Fn(&Version) -> bool,
        last_served: impl Fn(&Name) -> Option<Instant>,
    ) -> Option<Version> {
        let bots = self.bots.lock();
        let mut candidates = Vec::new();
        for game in catalogue.games() {
            for version in bots.unbuilt(game.name).filter(|version| may_start(version)) {
                let served = last_served(&version.name);
                candidates.push((served, version));
                // No later version of this game can come before it.
                if served.is_none() {
                    break;
                }
            }
        }
        let turn = |&(served, version): &(_, &Version)| (served, version.submitted_ms);
        let (_, next) = candidates.into_iter().min_by_key(turn)?;
        Some(next.clone())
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

    /// How many players have handed in a bot of the game.
    pub fn bot_count(&self, game: &str) -> usize {
        self.bots.lock().bot_count(game)
    }

    /// The players whose bots of the game are baselines.
    pub fn baselines(&self, game: &str) -> Vec<Name> {
        let bots = self.bots.lock();
        let baselines = bots.bots(game).filter(|(_, bot)| bot.flags.is_baseline);
        baselines.map(|(name, _)| name.clone()).collect()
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
        self.bots.lock().is_baseline(name)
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
        let flags = bots.flags_mut(game, name);
        change(flags);
        self.store.submit(Change::Hosted(HostedChange::Flags {
            game: game.into(),
            name: name.clone(),
            flags: *flags,
        }));
        Ok(())
    }
}
