//! What an archive holds besides the bot's files, and how large it may be.

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

/// The folder of the bot's own files.
pub const FILES: &str = "bot";
pub(super) const COMMAND: &str = "command";
pub(super) const BUILD: &str = "build";
pub const MOST_ENTRIES: usize = 10_000;
pub(super) const LONGEST_COMMAND: u64 = 16 << 10;
/// What a file or folder takes up besides its bytes.
pub const ENTRY_BYTES: u64 = 4096;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// The program and its arguments. A directory bot has none.
    pub command: Vec<String>,
    /// A line for `sh`, or empty.
    pub build: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SizeLimits {
    pub packed_bytes: u64,
    pub unpacked_bytes: u64,
}

impl Recipe {
    /// The name and the text of each archive entry that holds a part of the recipe.
    pub(super) fn encode(&self) -> anyhow::Result<[(&'static str, String); 2]> {
        let command: String = self.command.iter().flat_map(|word| [word, "\0"]).collect();
        ensure!(
            command.len().max(self.build.len()) as u64 <= LONGEST_COMMAND,
            "a command is longer than 16 KiB; put it in a script"
        );
        Ok([(COMMAND, command), (BUILD, self.build.clone())])
    }

    pub(super) fn decode(command: Option<String>, build: Option<String>) -> anyhow::Result<Self> {
        let (command, build) = command.zip(build).context("it lacks its commands")?;
        ensure!(!build.contains('\0'), "its build command holds a NUL");
        Ok(Self {
            command: command.split_terminator('\0').map(Into::into).collect(),
            build,
        })
    }
}
