//! Seats players in `duel`, the game whose referee a test writes itself.

use matchline_protocol_tests::{Client, Running, Server};

/// Seats ann and bob in one match, and waits for its start.
pub fn pair(server: &Server) -> [Client; 2] {
    let mut players = ["ann", "bob"].map(|name| server.player(name, "duel room=r"));
    for player in &mut players {
        player.until("@start *");
    }
    players
}

/// Enters two bots that repeat what they read in the tournament `cup`, and starts it.
pub fn start_cup(server: &Server) -> [Running; 2] {
    let mut adapters = ["ann", "bob"]
        .map(|name| server.adapter(&format!("duel --name {name} --tournament cup -- cat")));
    for adapter in &mut adapters {
        adapter.stderr.until("*entered in cup*");
    }
    server.tool("tournament start cup").success();
    adapters
}
