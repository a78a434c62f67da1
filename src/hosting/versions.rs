//! The versions of hosted bots, and which of them is in play.

use std::collections::{HashMap, HashSet};

use matchline_bot_process::bundle::Contents;
use matchline_protocol::{Control, Name};
use serde::{Deserialize, Serialize};

const MOST_FILES_LISTED: usize = 1000;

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
    /// Whether its archives were deleted, to make room.
    #[serde(default)]
    pub is_discarded: bool,
}

/// What is in a version. Databases hold this as JSON, so fields may be added but never changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct VersionContents {
    /// The paths of its first [`MOST_FILES_LISTED`] files.
    pub files: Vec<String>,
    pub file_count: usize,
    /// As it would be typed at a shell. A directory bot's is empty.
    pub command: String,
    pub build: String,
    /// The names of what the server left out of the upload.
    pub left_out: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VersionKey {
    pub game: String,
    pub name: Name,
    pub number: u32,
}

/// The versions that one tournament has used, or may use.
pub struct VersionNeeds {
    pub game: String,
    pub pinned: Vec<(Name, u32)>,
    /// It may take each bot's latest ready version as of these Unix times.
    pub deadlines_ms: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VersionStatus {
    Building,
    Ready,
    Failed,
}

/// Why a player has no version to play with at a deadline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lack {
    /// Nothing was handed in.
    Absent,
    /// All that was handed in has failed.
    Broken,
    /// What came in time has no verdict yet.
    Building,
    /// Nothing came in time, or only what came later works.
    Late,
    Disabled,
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
    /// One that has just been handed in, with a command and no size.
    pub fn new(game: &str, name: Name, number: u32, sha256: String, submitted_ms: i64) -> Self {
        Self {
            game: game.into(),
            name,
            number,
            sha256,
            status: VersionStatus::Building,
            submitted_ms,
            built: None,
            bytes: 0,
            is_directory: false,
            is_discarded: false,
        }
    }

    pub fn key(&self) -> VersionKey {
        VersionKey {
            game: self.game.clone(),
            name: self.name.clone(),
            number: self.number,
        }
    }

    pub fn title(&self) -> String {
        format!("{} {}@{}", self.game, self.name, self.number)
    }

    /// The digests of its archives that are stored.
    pub fn archives(&self) -> impl Iterator<Item = &str> {
        let digests = std::iter::once(self.sha256.as_str()).chain(self.built.as_deref());
        digests.filter(|_| !self.is_discarded)
    }

    pub fn ensure_files(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            !self.is_discarded,
            "the files of {} were deleted to make room; an earlier backup may have them",
            self.title()
        );
        Ok(())
    }

    pub fn stored_bytes(&self) -> u64 {
        if self.is_discarded { 0 } else { self.bytes }
    }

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

impl VersionContents {
    pub fn new(Contents { recipe, mut files }: Contents, left_out: Vec<String>) -> Self {
        let file_count = files.len();
        files.truncate(MOST_FILES_LISTED);
        Self {
            files,
            file_count,
            command: shell_words::join(recipe.command),
            build: recipe.build,
            left_out,
        }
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

impl Lack {
    pub fn word(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::Broken => "broken",
            Self::Building => "building",
            Self::Late => "late",
            Self::Disabled => "disabled",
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

    pub fn version(&self, number: u32) -> Option<&Version> {
        self.versions.get((number as usize).checked_sub(1)?)
    }

    /// Whether a build that has not ended could change which version was the latest ready one then.
    pub fn awaits_build_at(&self, unix_ms: i64) -> bool {
        let candidate = self.versions.iter().rfind(|version| {
            version.status != VersionStatus::Failed && version.submitted_ms <= unix_ms
        });
        candidate.is_some_and(Version::is_building)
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
        self.bot(game, name)?.version(number)
    }

    pub fn is_baseline(&self, name: &Name) -> bool {
        self.bots_of(name).any(|bot| bot.flags.is_baseline)
    }

    /// `None` if the player has a version in play as of that Unix time.
    pub fn lack_at(&self, game: &str, name: &Name, unix_ms: i64) -> Option<Lack> {
        let Some(bot) = self.bot(game, name).filter(|bot| !bot.versions.is_empty()) else {
            return Some(Lack::Absent);
        };
        if bot.flags.is_disabled {
            Some(Lack::Disabled)
        } else if bot.in_play_at(unix_ms).is_some() {
            None
        } else if bot.awaits_build_at(unix_ms) {
            Some(Lack::Building)
        } else if bot.in_play().is_some() || bot.awaits_build_at(i64::MAX) {
            Some(Lack::Late)
        } else {
            Some(Lack::Broken)
        }
    }

    pub fn all_versions(&self) -> impl Iterator<Item = &Version> {
        let bots = self.by_game.values().flat_map(HashMap::values);
        bots.flat_map(|bot| &bot.versions)
    }

    pub fn has_archive(&self, digest: &str) -> bool {
        self.all_versions()
            .flat_map(Version::archives)
            .any(|stored| stored == digest)
    }

    /// The versions whose files may go: they have their verdicts, are not the latest ready ones,
    /// and no tournament needs them.
    pub fn spare(&self, needs: &[VersionNeeds]) -> Vec<Version> {
        let mut spare = Vec::new();
        for (game, bots) in &self.by_game {
            let needs = needs.iter().filter(|needs| needs.game == *game);
            let pinned: HashSet<_> = needs.clone().flat_map(|needs| &needs.pinned).collect();
            let mut moments: HashSet<_> =
                needs.flat_map(|needs| needs.deadlines_ms.clone()).collect();
            moments.insert(i64::MAX);
            for (name, bot) in bots {
                let in_play = moments
                    .iter()
                    .filter_map(|&moment| bot.latest_ready_at(moment));
                let in_play: HashSet<_> = in_play.map(|version| version.number).collect();
                let is_spare = |version: &&Version| {
                    !version.is_building()
                        && !version.is_discarded
                        && !in_play.contains(&version.number)
                        && !pinned.contains(&(name.clone(), version.number))
                };
                spare.extend(bot.versions.iter().filter(is_spare).cloned());
            }
        }
        spare
    }

    /// A player's versions in all games.
    pub fn versions_of(&self, name: &Name) -> impl Iterator<Item = &Version> {
        self.bots_of(name).flat_map(|bot| &bot.versions)
    }

    /// A player's bots in all games.
    pub fn bots_of(&self, name: &Name) -> impl Iterator<Item = &HostedBot> {
        self.by_game.values().filter_map(|bots| bots.get(name))
    }

    /// Takes out a player's bots in all games, and returns their versions.
    pub fn remove(&mut self, name: &Name) -> Vec<Version> {
        let bots = self.by_game.values_mut();
        bots.filter_map(|bots| bots.remove(name))
            .flat_map(|bot| bot.versions)
            .collect()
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
