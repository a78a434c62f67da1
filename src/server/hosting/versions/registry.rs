//! The versions in memory. This copy answers every question, and each change goes on to the store.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::Name;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;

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
        let mut changes = self.changes();
        let mut told = None;
        loop {
            let current = self.get(&version.game, &version.name, version.number);
            let current = current.context("the version has been erased")?;
            if !current.is_building() {
                return Ok(current);
            }
            let setback = self.setbacks.lock().get(&version.key()).cloned();
            if let Some(why) = setback.filter(|why| told.as_ref() != Some(why)) {
                on_setback(&why);
                told = Some(why);
            }
            // The sender is in `self`, so this cannot fail.
            let _ = changes.changed().await;
        }
    }

    /// What the archives of one account take, and those of all.
    pub fn stored_bytes(&self, name: &Name) -> (u64, u64) {
        let bots = self.bots.lock();
        (
            bots.versions_of(name).map(Version::stored_bytes).sum(),
            bots.all_versions().map(Version::stored_bytes).sum(),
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
        self.changes.send_replace(());
        let mut digests: HashSet<_> = versions.iter().flat_map(Version::archives).collect();
        for digest in bots.all_versions().flat_map(Version::archives) {
            digests.remove(digest);
        }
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
        let flags = &mut bots.bot_mut(game, name).flags;
        change(flags);
        self.store.submit(Change::Hosted(HostedChange::Flags {
            game: game.into(),
            name: name.clone(),
            flags: *flags,
        }));
        Ok(())
    }
}
