//! The games that this process knows: the built-in ones, and those loaded from folders.

mod copies;
mod download;
mod folder;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use matchline_protocol::quote;

use crate::games::{BUILT_IN, Game};
use copies::GameCopies;
pub use folder::load;

#[derive(Clone)]
pub struct Catalogue {
    /// The built-in games come first.
    games: Vec<&'static Game>,
    /// Present on a server, once it has copied its games' folders.
    copies: Option<Arc<GameCopies>>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no game {name}; the games are {known}")]
pub struct UnknownGame {
    name: String,
    known: String,
}

impl UnknownGame {
    pub fn new(name: &str, known: String) -> Self {
        Self {
            name: quote(name),
            known,
        }
    }
}

impl Default for Catalogue {
    fn default() -> Self {
        Self {
            games: BUILT_IN.to_vec(),
            copies: None,
        }
    }
}

impl Catalogue {
    pub fn add_folder(&mut self, folder: &Path) -> anyhow::Result<&'static Game> {
        let game = load(folder)?;
        ensure!(
            self.find(game.name).is_err(),
            "{} is the second game named {}; load it once, or change the name in its game.toml",
            folder.display(),
            game.name
        );
        self.games.push(game);
        Ok(game)
    }

    /// Replaces each game from a folder with one that runs in a copy, inside the data folder.
    pub fn copy_folders_into(&mut self, data: &Path) -> anyhow::Result<()> {
        let copies = GameCopies::new(data)?;
        for game in &mut self.games {
            if let Some(origin) = game.source.assets().origin {
                *game = copies.copy(origin).with_context(|| {
                    format!(
                        "cannot copy the game {} into {}",
                        origin.display(),
                        data.display()
                    )
                })?;
            }
        }
        self.copies = Some(Arc::new(copies));
        Ok(())
    }

    /// The game as it was when its folder had this digest. Without a digest, it is as loaded.
    pub fn find_as_of(&self, name: &str, digest: Option<&str>) -> anyhow::Result<&'static Game> {
        let game = self.find(name)?;
        let (Some(digest), Some(copies), Some(origin)) =
            (digest, &self.copies, game.source.assets().origin)
        else {
            return Ok(game);
        };
        copies.load(digest, origin).context(
            "its game's folder has changed, and the data folder has no copy of the one that it \
             began with; `tournament update-rules` takes the present one",
        )
    }

    /// Deletes the copies that are not loaded, except those with these digests.
    pub fn delete_unused_copies(&self, wanted: &HashSet<String>) {
        if let Some(copies) = &self.copies {
            copies.delete_unused(wanted);
        }
    }

    pub fn games(&self) -> &[&'static Game] {
        &self.games
    }

    pub fn find(&self, name: &str) -> Result<&'static Game, UnknownGame> {
        let found = self
            .games
            .iter()
            .copied()
            .find(|game| game.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownGame::new(name, self.list()))
    }

    /// The games' names, separated by commas.
    pub fn list(&self) -> String {
        let names: Vec<_> = self.games.iter().map(|game| game.name).collect();
        names.join(", ")
    }
}

/// Resolves the GAME argument of a command that needs no server. An argument with a `/` in it is a
/// folder, and any other is the name of a built-in game.
pub fn built_in_or_folder(game: &str) -> anyhow::Result<&'static Game> {
    if game.contains(std::path::is_separator) || game == "." {
        return load(Path::new(game));
    }
    Catalogue::default()
        .find(game)
        .map_err(|unknown| anyhow::anyhow!("{unknown}. Write a folder with a /, as ./{game}"))
}
