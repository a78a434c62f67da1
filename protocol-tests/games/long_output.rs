//! Referees that write faster than a player reads.

use std::time::Duration;

use matchline_protocol_tests::{
    AdapterKind, GameFolder, Proxy, Server, assert_fits, test_both_adapters,
};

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

fn a_slow_link_is_not_taken_for_a_dead_one(kind: AdapterKind) {
    let referee = "say(send={'0': ['x' * (1 << 20)]}, ask={'0': {}})
say(end={'scores': [1, 0], 'reason': 'read', 'text': hear()['0']['lines'][0]})";
    let game = GameFolder::duel("seats = 2\nline_bytes = 1048576", referee);
    let server = game.serve().using(kind);
    let proxy = Proxy::to(server.address("lobby"));
    // The line then takes over 7 s, and the pings wait behind it.
    proxy.delay(Duration::from_millis(30));
    let play = "duel --room r --set time=600000 -- sh -c 'head -n 1 | wc -c; cat'";
    let mut ann = server.adapter_at(&proxy.address, play);
    ann.stderr.until("*waiting*");
    let _bob = server.player("bob", "duel room=r");
    assert_fits(&ann.finish().success(), "*result=win *text=1048577\n");
    assert_eq!(proxy.connections(), 1);
}

test_both_adapters!(a_slow_link_is_not_taken_for_a_dead_one);
