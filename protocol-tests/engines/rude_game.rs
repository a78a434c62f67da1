//! A copy of the game `rude`, and players for it.

use std::fs;
use std::path::{Path, PathBuf};

use matchline_protocol_tests::{Client, GameFolder, Running, Server, assert_gone, eventually};
use serde_json::Value;

pub fn rude() -> GameFolder {
    GameFolder::copy_of("protocol-tests/engines/rude")
}

/// The command of a bot that always bids this.
pub fn bidder(game: &GameFolder, bid: &str) -> String {
    format!("sh {}/bot.sh {bid}", game.shown())
}

/// `place` has the adapter's options.
pub fn bidding(server: &Server, game: &GameFolder, name: &str, bid: u32, place: &str) -> Running {
    let bot = bidder(game, &bid.to_string());
    server.adapter(&format!("rude --name {name} {place} -- {bot}"))
}

/// Seats players who have said their names, and waits for the first one's prompt.
pub fn seat<const N: usize>(server: &Server, names: [&str; N], settings: &str) -> [Client; N] {
    let request = format!("rude room={} seats={N} {settings}", names[0]);
    let mut players = names.map(|name| server.player(name, &request));
    for player in &mut players {
        player.until("name?");
        player.send("bidder");
    }
    players[0].until("go");
    players
}

pub fn bid(player: &mut Client, bid: &str) {
    player.send(&format!("\n@@aside\n{bid}"));
}

/// What the engine of the latest match has noted about itself.
pub struct Evidence(Value);

impl Evidence {
    pub fn file_of(game: &GameFolder) -> PathBuf {
        game.path.with_file_name("evidence")
    }

    pub fn of(game: &GameFolder) -> Self {
        let text = fs::read_to_string(Self::file_of(game)).unwrap();
        Self(serde_json::from_str(&text).unwrap())
    }

    pub fn once_started(game: &GameFolder) -> Self {
        let noted = Self::file_of(game);
        eventually("the engine has started", || noted.exists());
        Self::of(game)
    }

    pub fn await_the_names(&self) {
        eventually("the bots have said their names", || {
            self.folder().join("work/named").exists()
        });
    }

    /// This needs whatever runs the match to be stopped, or the engine's folder is soon gone.
    pub fn await_the_engines_end(&self) {
        eventually("the engine has ended", || {
            self.folder().join("work/logs").exists()
        });
    }

    pub fn folder(&self) -> &Path {
        Path::new(self.0["folder"].as_str().unwrap())
            .parent()
            .unwrap()
    }

    /// The keeper, the engine, its daemon and its stubs.
    pub fn processes(&self) -> Vec<String> {
        let processes = self.0["processes"].as_array().unwrap();
        processes.iter().map(Value::to_string).collect()
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        for process in self.processes() {
            assert_gone(&process);
        }
        eventually("its folder is gone", || !self.folder().exists());
    }
}
