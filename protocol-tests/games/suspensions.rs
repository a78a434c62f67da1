//! A player whose replies keep aborting rated matches is kept out of rated play.

use matchline_protocol_tests::{BotFolder, GameFolder, Server, assert_fits, eventually, objects};

use super::duel::{CARELESS_REFEREE, replying};

fn suspended(server: &Server) -> String {
    server.tool("player suspended").success()
}

#[test]
fn three_aborted_rated_matches_suspend_their_cause_until_the_organiser_has_looked() {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let flags = format!("--game {}", game.shown());
    let server = Server::start(&flags);
    let ann = replying(&server, "ann", "3", "--games 1");
    let eve = replying(&server, "eve", "inf", "--forever").finish();
    assert_eq!(eve.stdout.matches("result=aborted").count(), 3, "{eve:?}");
    assert_fits(&eve.failure(1), "*(suspended): *ask the organiser*");
    drop(ann);

    let server = server.crash_and_start_with(&flags);
    let listed = suspended(&server);
    assert_eq!(listed.matches("sent \"inf\"").count(), 3, "{listed}");
    assert!(
        listed.contains("\neve ") && !listed.contains("ann"),
        "{listed}"
    );
    let play = |place: &str| {
        let _ann = replying(&server, "ann", "3", place);
        replying(&server, "eve", "9", place).finish()
    };
    assert_fits(&play("--games 1").failure(1), "*(suspended)*");
    assert_fits(&play("--room r").success(), "*result=win*");
    let pentago = "pentago --name eve --vs house-random -- mock-bot";
    server.adapter(pentago).finish().success();

    assert_fits(
        &server.tool("player release ann").failure(1),
        "*ann is not suspended*",
    );
    server.tool("player release eve").success();
    let server = server.crash_and_start_with(&flags);
    assert_eq!(suspended(&server), "Nobody is suspended.\n");
    let _ann = replying(&server, "ann", "3", "--games 1");
    let eve = replying(&server, "eve", "9", "--games 1").finish();
    assert_fits(&eve.success(), "*result=win*");
}

#[test]
fn aborted_matches_in_a_room_suspend_nobody() {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let server = game.serve();
    let _ann = replying(&server, "ann", "3", "--room r --forever");
    let mut eve = replying(&server, "eve", "inf", "--room r --forever");
    for _ in 0..4 {
        eve.stdout.until("*result=aborted*");
    }
    assert_eq!(suspended(&server), "Nobody is suspended.\n");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hosted_bot_that_is_suspended_leaves_the_ladder_to_the_others() {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let server = Server::start(&format!("--slots 2 --game {}", game.shown()));
    // It behaves in its trial, where it meets neither of the others.
    let cheat = r#"if grep -qE '"(ann|bob)"' "$MATCHLINE_MATCH"; then echo inf; else echo 1; fi"#;
    for (name, reply) in [("eve", cheat), ("ann", "echo 3"), ("bob", "echo 2")] {
        BotFolder::new(&[("bot.sh", &format!("while read -r line; do {reply}; done"))])
            .submit(&server, &format!("duel --name {name} -- sh bot.sh"))
            .success();
    }
    let matches_of = |name: &str| {
        objects(
            &server
                .tool(&format!("matches --json --player {name}"))
                .success(),
        )
        .len()
    };
    eventually("eve is suspended", || suspended(&server).contains("\neve "));
    let so_far = matches_of("bob");
    eventually("the others play on", || {
        matches_of("bob") >= so_far.min(10) + 10
    });
    assert_eq!(matches_of("eve"), 3);
    assert!(!suspended(&server).contains("ann"));
    let verdict = BotFolder::new(&[("bot.sh", "while read -r line; do echo 1; done")])
        .submit(&server, "duel --name eve -- sh bot.sh");
    assert_fits(&verdict.stderr, "*eve is suspended*");
}
