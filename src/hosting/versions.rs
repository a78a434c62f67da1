//! The versions of hosted bots.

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
#[derive(Serialize, Deserialize)]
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
