//! Referees that write faster than a player reads.

use matchline_protocol_tests::{GameFolder, Server, assert_fits};

use super::duel::{CARELESS_REFEREE, pair};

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

#[test]
fn output_that_was_read_leaves_no_room_for_other_output() {
    let game = wordy_game();
    let mut server = Server::with_config(&format!(
        "limits.commands_per_second = 1000000\ngames.duel.folder = '{}'",
        game.shown()
    ));
    let [mut ann, mut bob] = pair(&server);
    ann.send("1\n2\n3\n4\n5");
    bob.until("@end *");
    let _ = bob.send_bytes("@help mafia\n".repeat(40_000).as_bytes());
    server.process.stderr.until("*than 1048576 bytes unread*");
}

#[test]
fn a_person_gains_no_room_by_lines_that_are_refused() {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let mut server = game.serve();
    let [mut ann, _bob] = ["ann", "bob"].map(|name| {
        let mut person = server.client();
        person.send(&format!("login {name}\nmanual on\nplay duel room=r"));
        person.until("@queued *");
        person
    });
    ann.until("*go");
    let _ = ann.send_bytes("a\rb\n".repeat(400_000).as_bytes());
    server.process.stderr.until("*bytes unread*ann*");
}

#[test]
fn a_watcher_is_told_the_end_of_a_story_with_long_lines() {
    let referee = "say(log=['x' * 4000] * 1000, end={'scores': [0, 0], 'reason': 'told'})";
    let game = GameFolder::duel("seats = 2", referee);
    let server = game.serve();
    pair(&server)[0].until("@end * reason=told *");
    let mut watcher = server.client();
    watcher.send("watch 1");
    let story = watcher.read_up_to("@watched *");
    assert!((4000..128 << 10).contains(&story.len()), "{}", story.len());
}
