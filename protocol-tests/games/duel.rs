//! Seats players in `duel`, the game whose referee a test writes itself.

use matchline_protocol_tests::{Client, Running, Server};

/// Each seat in turn names a number, and the higher wins. The reply `inf` makes it crash.
pub const CARELESS_REFEREE: &str = "numbers = []
for seat in '01':
    say(send={seat: ['go']}, ask={seat: {}})
    while len(numbers) == int(seat):
        try: numbers.append(int(float(hear()[seat]['lines'][0])))
        except ValueError: say(reject={seat: 'name a number'})
say(end={'scores': numbers, 'reason': 'higher'})";

/// A player whose bot always gives this reply. `place` has the adapter's options.
pub fn replying(server: &Server, name: &str, reply: &str, place: &str) -> Running {
    server.adapter(&format!(
        "duel --name {name} {place} -- sh -c 'while read -r line; do echo {reply}; done'"
    ))
}

/// Enters such players in the tournament `cup`, the top seed first, and starts it.
pub fn start_cup_of<const N: usize>(server: &Server, bots: [(&str, &str); N]) -> [Running; N] {
    let adapters = bots.map(|(name, reply)| {
        let mut adapter = replying(server, name, reply, "--tournament cup");
        adapter.stderr.until("*entered in cup*");
        adapter
    });
    server.tool("tournament start cup").success();
    adapters
}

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
