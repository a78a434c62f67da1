//! Keeps the transcripts of local games, for `--save`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use matchline_bot_process::Transcript;
use matchline_protocol::Name;

use super::played::{GameSeed, PlayedGame};
use crate::runner::replay_file;

/// Where transcripts go.
pub struct SaveOptions {
    pub folder: PathBuf,
    /// Whether every game's transcripts are kept, and not only those of notable games.
    pub keeps_all: bool,
}

impl SaveOptions {
    pub(super) fn create_game_folder(&self, seed: GameSeed) -> anyhow::Result<PathBuf> {
        let folder = self.folder.join(format!("{}-{}", seed.seed, seed.rotation));
        fs::create_dir_all(&folder).with_context(|| {
            let shown = folder.display();
            format!("cannot save in {shown}; give --save a folder that can be written")
        })?;
        Ok(folder)
    }

    /// Adds the game's story to its folder, or removes its transcripts if it is not to be kept.
    pub(super) fn keep_or_remove(
        &self,
        folder: &Path,
        game: &PlayedGame,
        transcripts: &[Transcript],
    ) -> anyhow::Result<()> {
        if self.keeps_all || game.is_notable() {
            for transcript in transcripts {
                transcript.ensure_written()?;
            }
            write(&folder.join("match.txt"), game.story.as_bytes())?;
            if let Some(extension) = &game.replay_extension
                && let Some(file) = replay_file(&game.journal)
            {
                write(&folder.join(format!("replay.{extension}")), &file)?;
            }
        } else {
            // Only the transcripts are removed, in case the folder was there before.
            for name in &game.players {
                let _ = fs::remove_file(transcript_path(folder, name));
            }
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn transcript_path(folder: &Path, name: &Name) -> PathBuf {
    folder.join(format!("{name}.log"))
}
