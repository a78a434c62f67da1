//! A game's folder, as an organiser writes it.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::{Server, run};

/// Starts a referee in Python: it has read the opening, and has `say` and `hear`.
const PRELUDE: &str = "import json, os, sys, time
def say(**step): print(json.dumps(step), flush=True)
def hear(): return json.loads(input())['replies']
opening = json.loads(input())
";

pub struct GameFolder {
    pub path: PathBuf,
    _scratch: TempDir,
}

impl GameFolder {
    /// The game `stones`, as `matchline game new` writes it.
    pub fn stones() -> Self {
        let scratch = TempDir::new().unwrap();
        let path = scratch.path().join("stones");
        run(&format!("matchline game new {}", path.display())).success();
        Self {
            path,
            _scratch: scratch,
        }
    }

    /// A copy of a folder of the repository, with room beside it.
    pub fn copy_of(folder: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let path = scratch.path().join("game");
        run(&format!("cp -R {folder} {}", path.display())).success();
        Self {
            path,
            _scratch: scratch,
        }
    }

    /// The game `duel`, which has no house bots.
    pub fn duel(manifest: &str, referee: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Self {
            path: scratch.path().into(),
            _scratch: scratch,
        };
        let head = "name = 'duel'\nsummary = 'a test'\nreferee = ['python3', 'referee.py']";
        fs::write(folder.path.join("game.toml"), format!("{head}\n{manifest}")).unwrap();
        fs::write(
            folder.path.join("referee.py"),
            format!("{PRELUDE}{referee}"),
        )
        .unwrap();
        folder
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path.join(file)).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        fs::write(self.path.join(file), text.replace(old, new)).unwrap();
    }

    pub fn shown(&self) -> String {
        self.path.display().to_string()
    }

    pub fn serve(&self) -> Server {
        Server::start(&format!("--game {}", self.shown()))
    }
}
