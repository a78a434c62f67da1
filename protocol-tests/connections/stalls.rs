//! A server that does not run for a while costs nobody anything.

use std::fs;

use matchline_protocol_tests::{
    AdapterKind, BOT, Client, Running, Server, assert_fits, command, eventually, freeze,
    test_both_adapters,
};

#[test]
fn a_freeze_is_not_charged_whether_the_reply_comes_during_it_or_after() {
    let server = Server::start("");
    let pair = |room: &str| {
        let mut first = server.player(
            &format!("{room}1"),
            &format!("pentago room={room} time=3000 startup=0"),
        );
        let second = server.player(&format!("{room}2"), &format!("pentago room={room}"));
        first.until("------");
        (first, second)
    };
    let (mut prompt, mut prompts_opponent) = pair("during");
    let (mut pensive, mut pensives_opponent) = pair("after");
    freeze(&server.process, 3100, || prompt.send("0 0 3 1"));
    prompts_opponent.until("o-----");
    pensive.send("0 0 3 1");
    pensives_opponent.until("o-----");
}

fn an_adapters_match_goes_on_after_a_freeze_longer_than_the_grace(kind: AdapterKind) {
    let server = Server::with_config("limits.grace = '3s'").using(kind);
    let mut ann = server.player("ann", "pentago room=r");
    let mut adapter = server.adapter("pentago --room r -- mock-bot");
    ann.until("@start *");
    server.process.signal("STOP");
    adapter
        .stderr
        .until("*accepts connections but does not answer*");
    server.process.signal("CONT");
    ann.send("0 0 3 1");
    ann.until("3");
    ann.send("@resign");
    assert_fits(&adapter.finish().success(), "*result=win reason=resign*");
}

#[test]
fn a_client_that_gives_up_on_a_frozen_server_does_not_lose() {
    for greeting in ["", "resumable\n"] {
        let server = Server::with_config("limits.grace = '1s'");
        let mut ann = server.client();
        ann.send(&format!("{greeting}@play pentago room=r"));
        ann.until("@queued *");
        let mut bob = server.player("bob", "pentago room=r");
        ann.until("@start *");
        freeze(&server.process, 2100, || drop(ann));
        assert_fits(
            &bob.until("@end *"),
            "*result=aborted reason=server-error *stalled*",
        );
    }
}

fn enter(server: &Server, login: &str) -> Client {
    let mut client = server.client();
    client.send(&format!("{login}\n@play pentago tournament=cup"));
    client
}

#[test]
fn a_freeze_does_not_count_as_absence_from_a_tournament() {
    let server = Server::start("");
    server
        .tool("tournament create cup --game pentago --format round-robin --wait 3s")
        .success();
    let token = server.tool("player token ann").success();
    let login = format!("login ann {}", token.trim());
    let mut ann = enter(&server, &login);
    ann.until("@queued *");
    ann.send("@quit");
    ann.rest();
    let mut bob = enter(&server, "register bob");
    bob.until("@queued *");
    server.tool("tournament start cup").success();
    freeze(&server.process, 3300, || {});
    // The second answer comes after the tournament has looked at the time again.
    for _ in 0..2 {
        assert_fits(
            &server.tool("tournament status cup").success(),
            "*is running: 0 decided*",
        );
    }
    enter(&server, &login).until("@start *");
}

#[test]
fn a_freeze_of_local_play_is_not_charged() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().display();
    let bot = format!(
        "touch {folder}/started; until [ -e {folder}/go ]; do sleep 0.01; done; exec mock-bot"
    );
    let line = format!(
        "matchline play pentago --set time=3000 --set startup=0 slow '{bot}' other house-random"
    );
    let mut play = Running::start(command(&line));
    eventually("the bot started", || {
        scratch.path().join("started").exists()
    });
    freeze(&play, 3100, || {});
    fs::write(scratch.path().join("go"), "").unwrap();
    let report = play.finish().success();
    assert_fits(&report, "*Turn 3: slow*");
}

#[test]
fn a_freeze_of_a_check_does_not_make_the_later_replies_slow() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().display();
    // A bot is asked a second time only in a whole match.
    let held_after_its_first_reply = BOT.replace(
        r#"[ -e "$1" ]"#,
        r#"[ "${taken+set}" ] && touch "$1/asked" && [ ! -e "$1/go" ]"#,
    );
    fs::write(scratch.path().join("bot.sh"), held_after_its_first_reply).unwrap();
    let line = format!("matchline check pentago --set time=9000 -- sh {folder}/bot.sh {folder}");
    let mut check = Running::start(command(&line));
    eventually("the bot was asked", || {
        scratch.path().join("asked").exists()
    });
    freeze(&check, 1500, || {
        fs::write(scratch.path().join("go"), "").unwrap();
    });
    assert_fits(&check.finish().success(), "*PASS*");
}

test_both_adapters! {
    an_adapters_match_goes_on_after_a_freeze_longer_than_the_grace,
}
