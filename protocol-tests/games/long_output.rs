//! Referees that write faster than a player reads.

use matchline_protocol_tests::{GameFolder, assert_fits};

use super::duel::pair;

/// Sends seat 1 thirty lines of 1 MiB, while it asks only seat 0.
const TELLS_MUCH: &str = "for _ in range(5):
    say(send={'0': ['go'], '1': ['x' * (1 << 20)] * 6}, ask={'0': {}})
    hear()
say(end={'scores': [0, 0], 'reason': 'told'})";

fn wordy_game() -> GameFolder {
    GameFolder::duel("seats = 2\nline_bytes = 1048576", TELLS_MUCH)
}

#[test]
fn a_player_is_not_dropped_for_falling_behind_a_referee() {
    let game = wordy_game();
    let server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.send("1\n2\n3\n4\n5");
    ann.until("@end * result=draw reason=told *");
    bob.send("@play pentago");
    let lines = bob.read_up_to("@queued game=pentago *");
    assert_eq!(lines.lines().filter(|it| it.len() == 1 << 20).count(), 30);
    assert_fits(&lines, "*@end * result=draw reason=told *");
}

#[test]
fn a_player_that_never_reads_cannot_pile_up_match_after_match() {
    let game = wordy_game();
    let mut server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    for _ in 0..2 {
        ann.send("1\n2\n3\n4\n5");
        ann.until("@end * result=draw reason=told *");
        ann.send("@play duel room=r");
        ann.until("@queued *");
        bob.send("@play duel room=r");
        ann.until("@start *");
    }
    server.process.stderr.until("*bytes unread*bob*");
}
