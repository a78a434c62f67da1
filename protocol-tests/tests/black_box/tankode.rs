//! Battles through the server.

use matchline_protocol_tests::{Server, assert_fits};

#[test]
fn six_tanks_in_both_dialects_finish_a_battle_despite_a_staller_and_a_babbler() {
    let server = Server::start("");
    let bots = [
        "python3 examples/tankode.py",
        "matchline bot tankode",
        "matchline bot tankode --level random",
        "sh -c 'echo old blue2 blue4 grey7 grey1 grey9 blue1; yes \"+ - 1/360 0 1\"'",
        "sh -c 'echo mute red red red red red red; sleep 600'",
        "yes hello",
    ];
    let play =
        |bot| server.adapter(&format!("tankode --room r --set seats=6 --set ticks=1500 --set time=3000 -- {bot}"));
    let results = bots.map(play).map(|mut adapter| adapter.finish().success());
    assert!(results[..4].iter().all(|result| !result.contains("fault=")), "{results:#?}");
    assert_fits(&results[4], "*result=loss *fault=timeout *");
    assert_fits(&results[5], "*result=loss *fault=bad-reply *you sent \"hello\"*six colours*");
}

#[test]
fn a_person_finishes_a_battle_in_a_few_orders() {
    let server = Server::start("");
    let mut ann = server.client();
    ann.send("practice tankode arena=plaza seed=1 vs=house-random");
    ann.until("@info text=*Your order*");
    ann.send("dance");
    ann.expect("@info text=Try again: it is none of these orders:");
    ann.send("1 0 0 0 0 for 50");
    assert_fits(&ann.until("@info text=Tick*"), "*Tick 51 of 12000 *speed 41%*");
    ann.send("scan");
    ann.until("@info text=ENEMY *");
    ann.send(&format!("chase{}", "\n".repeat(25)));
    ann.end_input();
    assert_fits(&ann.until("@end *"), "*result=win reason=last-standing *");
}
