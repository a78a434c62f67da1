//! In a team game, a fault never makes the team of the seat at fault win.

use matchline_protocol_tests::{Client, GameFolder, assert_fits, latest_match};
use serde_json::{Value, json};

/// Seats four players, and has `act` move for the first. Returns the stored match and its replay.
fn play(referee: &str, act: impl FnOnce(&mut Client)) -> (Value, String) {
    let game = GameFolder::duel("seats = 4", referee);
    let server = game.serve();
    let mut players = ["a", "b", "c", "d"].map(|name| server.player(name, "duel room=r"));
    players[0].until("go");
    act(&mut players[0]);
    players[2].until("@end *");
    (latest_match(&server), server.tool("replay 1").success())
}

#[test]
fn the_team_of_a_seat_at_fault_loses() {
    let referee = "say(teams=[0, 1, 0, 1], send={'0': ['go']}, ask={'0': {}})
hear()
say(reject={'0': 'no'})";
    for fault in ["@resign", "x", "@quit"] {
        let (played, _) = play(referee, |first| first.send(fault));
        assert_eq!(
            played["results"],
            json!(["loss", "win", "loss", "win"]),
            "{fault}"
        );
    }
}

#[test]
fn a_referee_that_names_its_teams_only_at_the_end_gives_nobody_a_win() {
    let referee = "say(send={'0': ['go']}, ask={'0': {}})
hear()
say(end={'scores': [1, 0, 1, 0], 'teams': [0, 1, 0, 1], 'reason': 'done'})";
    let (played, _) = play(referee, |first| first.send("@resign"));
    assert_eq!(played["results"], json!(["loss", "draw", "draw", "draw"]));
    let (played, replay) = play(referee, |first| first.send("x"));
    assert_eq!(played["reason"], "referee-error");
    assert_fits(&replay, "*put `teams` in the first step too*");
}
