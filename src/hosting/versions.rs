//! The versions of hosted bots, and which of them is in play.

use std::collections::HashMap;

use bytes::Bytes;
use matchline_protocol::{Control, Name};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Databases hold this as JSON, so fields may be added but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub game: String,
    pub name: Name,
    /// Counts from 1, for each player and game.
    pub number: u32,
    /// The digest of the archive that was handed in.
    pub sha256: String,
    pub status: VersionStatus,
    pub submitted_ms: i64,
    /// The digest of the built folder's archive, once it is ready.
    pub built: Option<String>,
    /// The size of the uploaded and the built archive together.
    pub bytes: u64,
    /// Whether it is a directory bot, and so has no command.
    pub is_directory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VersionStatus {
    Building,
    Ready,
    Failed,
}

/// An archive, with its digest.
#[derive(Clone)]
pub struct Bundle {
    pub digest: String,
    pub bytes: Bytes,
}

/// What the organiser has decided about a player's bot in one game.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BotFlags {
    pub is_disabled: bool,
    /// The bot is a reference for others to be measured against, and enters no tournament by
    /// itself.
    pub is_baseline: bool,
}

#[derive(Default)]
pub struct HostedBot {
    pub flags: BotFlags,
    /// The oldest first.
    pub versions: Vec<Version>,
}

#[derive(Default)]
pub struct HostedBots {
    by_game: HashMap<String, HashMap<Name, HostedBot>>,
}

impl Version {
    /// The line that tells an author that the version is ready or has failed.
    pub fn verdict_line(&self) -> Control {
        Control::new("ok")
            .with("version", self.number)
            .with("sha256", &self.sha256)
            .with("status", self.status.word())
    }

    pub fn is_building(&self) -> bool {
        self.status == VersionStatus::Building
    }
}

impl VersionStatus {
    pub fn word(self) -> &'static str {
        match self {
            Self::Building => "building",
            Self::Ready => "ready",
            Self::Failed => "failed",
        }
    }
}

impl Bundle {
    pub fn new(bytes: Bytes) -> Self {
        Self {
            digest: hex::encode(Sha256::digest(&bytes)),
            bytes,
        }
    }
}

impl HostedBot {
    /// The latest ready version that had been handed in by then, unless the bot is disabled.
    pub fn in_play_at(&self, unix_ms: i64) -> Option<&Version> {
        self.latest_ready_at(unix_ms)
            .filter(|_| !self.flags.is_disabled)
    }

    pub fn latest_ready_at(&self, unix_ms: i64) -> Option<&Version> {
        self.versions.iter().rfind(|version| {
            version.status == VersionStatus::Ready && version.submitted_ms <= unix_ms
        })
    }

    pub fn in_play(&self) -> Option<&Version> {
        self.in_play_at(i64::MAX)
    }
}

impl HostedBots {
    pub fn bot(&self, game: &str, name: &Name) -> Option<&HostedBot> {
        self.by_game.get(game)?.get(name)
    }

    pub fn bots(&self, game: &str) -> impl Iterator<Item = (&Name, &HostedBot)> {
        self.by_game.get(game).into_iter().flatten()
    }

    pub fn version(&self, game: &str, name: &Name, number: u32) -> Option<&Version> {
        let index = (number as usize).checked_sub(1)?;
        self.bot(game, name)?.versions.get(index)
    }

    /// A player's versions in all games.
    pub fn versions_of(&self, name: &Name) -> impl Iterator<Item = &Version> {
        self.bots_of(name).flat_map(|bot| &bot.versions)
    }

    /// A player's bots in all games.
    pub fn bots_of(&self, name: &Name) -> impl Iterator<Item = &HostedBot> {
        self.by_game.values().filter_map(|bots| bots.get(name))
    }

    /// Adds the next version, or replaces one whose status has changed.
    pub fn put(&mut self, version: Version) {
        let versions = &mut self.bot_mut(&version.game, &version.name).versions;
        match versions.get_mut(version.number as usize - 1) {
            Some(earlier) => *earlier = version,
            None => versions.push(version),
        }
    }

    pub fn bot_mut(&mut self, game: &str, name: &Name) -> &mut HostedBot {
        self.by_game
            .entry(game.into())
            .or_default()
            .entry(name.clone())
            .or_default()
    }
}
