//! Servers that freeze while an engine's clock runs on.

use matchline_protocol_tests::{again_if_frozen, assert_fits, assert_gone, freeze, run};

use super::rude_game::{Evidence, bid, rude, seat};

#[test]
fn a_server_that_freezes_until_the_engine_times_a_bot_out_aborts_the_match() {
    let game = rude();
    let server = game.serve();
    let [mut ann, _bob] = seat(&server, ["ann", "bob"], "turn=2000");
    let evidence = Evidence::of(&game);
    server.process.signal("STOP");
    bid(&mut ann, "9");
    evidence.await_the_engines_end();
    server.process.signal("CONT");
    ann.until("@end * result=aborted reason=server-error *");
    evidence.assert_nothing_is_left();
}

#[test]
fn a_seat_that_is_dropped_in_a_short_freeze_does_not_lose_if_its_answer_then_comes() {
    let game = rude();
    let server = game.serve();
    let mut ann = server.player("ann", "rude vs=house seat=0 habit=forgives");
    ann.until("name?");
    let stub = &Evidence::of(&game).processes()[3];
    freeze(&server.process, 150, || {
        run(&format!("kill -KILL -- -{stub}")).success();
        assert_gone(stub);
        ann.send("ann");
    });
    assert_fits(&ann.until("@end *"), "*reason=server-error *stalled*");
}

#[test]
fn a_short_freeze_does_not_save_a_seat_that_never_answers() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let mut ann = server.player("ann", "rude vs=house turn=2000");
        ann.until("name?");
        freeze(&server.process, 100, || {});
        ann.until("@end * result=loss reason=scores fault=bad-reply *");
    });
}

#[test]
fn a_crash_of_the_engine_just_after_a_short_freeze_is_held_against_no_seat() {
    let game = rude();
    let server = game.serve();
    let [mut ann, _bob] = seat(&server, ["ann", "bob"], "");
    freeze(&server.process, 150, || bid(&mut ann, "rubbish"));
    assert_fits(&ann.until("@end *"), "*reason=server-error *stalled*");
}
