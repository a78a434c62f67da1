//! Nothing of an engine outlives whatever ran it.

use matchline_protocol_tests::{Running, again_if_frozen, command, run};

use super::rude_game::{Evidence, bid, bidder, rude, seat};

#[test]
fn nothing_outlives_a_server_that_is_stopped_or_killed() {
    again_if_frozen(|| {
        let game = rude();
        // The second signal ends the server's wait for its matches.
        for signals in [&["TERM", "INT"][..], &["KILL"]] {
            let server = game.serve();
            let [mut ann, mut bob] = seat(&server, ["ann", "bob"], "");
            // Her stub is stopped from now on.
            bid(&mut ann, "1");
            bob.until("go");
            let evidence = Evidence::of(&game);
            assert!(evidence.folder().exists());
            for signal in signals {
                server.process.signal(signal);
            }
            evidence.assert_nothing_is_left();
        }
    });
}

#[test]
fn a_keeper_that_is_stopped_aborts_its_match_and_leaves_nothing() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let [mut ann, _bob] = seat(&server, ["ann", "bob"], "");
        let evidence = Evidence::of(&game);
        run(&format!("kill {}", evidence.processes()[0])).success();
        ann.until("@end * result=aborted reason=referee-error *");
        evidence.assert_nothing_is_left();
    });
}

#[test]
fn nothing_outlives_local_play_that_is_interrupted() {
    let game = rude();
    let held = bidder(&game, "1 /");
    let mut play = Running::start(command(&format!(
        "matchline play {} a '{held}' b house",
        game.shown()
    )));
    let evidence = Evidence::once_started(&game);
    play.signal("INT");
    play.finish();
    evidence.assert_nothing_is_left();
}
