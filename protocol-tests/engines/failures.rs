//! Engines that crash, hang or pass a limit.

use matchline_protocol_tests::{Browser, again_if_frozen, assert_fits, eventually, json};

use super::rude_game::{Evidence, bid, bidding, rude, seat};

#[test]
fn a_seat_that_has_left_loses_if_the_engine_then_crashes_or_hangs() {
    again_if_frozen(|| {
        let game = rude();
        game.edit("game.toml", "\"2m\"", "\"5s\"");
        let server = game.serve();
        for (names, habit) in [(["ann", "bob"], "none"), (["cy", "dee"], "hangs")] {
            let [leaver, mut stayer] = seat(&server, names, &format!("habit={habit}"));
            drop(leaver);
            stayer.until("@end * result=win reason=disconnect *");
            Evidence::of(&game).assert_nothing_is_left();
        }
        assert_fits(
            &server.tool("replay 1").success(),
            "*the engine failed*EOFError*",
        );
        assert_fits(
            &server.tool("replay 2").success(),
            "*did not finish within 5s*",
        );
    });
}

#[test]
fn a_crash_on_rubbish_and_a_wait_to_the_limit_are_set_aside_with_the_seat_that_caused_them() {
    again_if_frozen(|| {
        let game = rude();
        game.edit("game.toml", "\"2m\"", "\"5s\"");
        let server = game.serve();
        for (cup, reply, act) in [("a", "x", "sent \"x\""), ("b", "", "had not answered")] {
            server
                .tool(&format!(
                    "tournament create {cup} --game rude --format knockout"
                ))
                .success();
            let mut honest = bidding(
                &server,
                &game,
                &format!("honest-{cup}"),
                1,
                &format!("--tournament {cup}"),
            );
            honest.stderr.until("*entered in*");
            let mut cheat = server.client();
            cheat.send(&format!(
                "@register cheat-{cup}\n@play rude tournament={cup}"
            ));
            cheat.until("@queued *");
            server.tool(&format!("tournament start {cup}")).success();
            cheat.until("name?");
            cheat.send("cheat");
            cheat.until("go");
            if !reply.is_empty() {
                bid(&mut cheat, reply);
            }
            cheat.until("@end * result=aborted reason=referee-error *");
            let status = server.tool(&format!("tournament status {cup}")).success();
            assert_fits(&status, &format!("*set aside*cheat-{cup} {act}*"));
        }
    });
}

#[test]
fn an_engine_that_fails_by_itself_costs_nobody_and_tells_only_the_organiser_why() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let causes = [
            ("refuses", "exit status 1*cannot read the secret map"),
            ("floods-stdout", "printed more than 32 MiB"),
            ("floods-bot", "more than 64 MiB to its bots"),
            ("fills-folder", "more than 256 MiB"),
        ];
        for ((habit, cause), id) in causes.into_iter().zip(1..) {
            let mut player = server.player(habit, &format!("rude vs=house habit={habit}"));
            // The player reads nothing meanwhile, as if its network were slower than the engine.
            let replay = || server.tool(&format!("replay {id}"));
            eventually("the match is stored", || replay().code == Some(0));
            player.until("@end * result=aborted reason=referee-error *");
            assert_fits(&replay().success(), &format!("*{cause}*"));
        }
        Evidence::of(&game).assert_nothing_is_left();
        let recording = Browser::visitor(&server).get("/api/matches/1/recording");
        assert!(!recording.json().to_string().contains("secret map"));
    });
}

#[test]
fn a_result_command_that_fails_is_never_held_against_bots_that_said_goodbye() {
    again_if_frozen(|| {
        let game = rude();
        game.edit(
            "game.toml",
            "limit =",
            "result = ['sh', '-c', 'echo typo >&2']\nlimit =",
        );
        let server = game.serve();
        let end = bidding(&server, &game, "ann", 9, "--vs house")
            .stdout
            .until("match=*");
        assert!(end.contains("result=aborted"), "{end}");
        assert_fits(
            &server.tool("replay 1").success(),
            "*gave no result*result command*typo*",
        );
    });
}

#[test]
fn a_missing_replay_costs_no_result() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let mut ann = bidding(
            &server,
            &game,
            "ann",
            9,
            "--vs house --set habit=writes-no-replay",
        );
        assert_fits(&ann.finish().success(), "*result=win*");
        assert!(json(&server, "/api/matches/1")["replay_file"].is_null());
        Browser::visitor(&server)
            .get("/api/matches/1/replay")
            .error(404);
        assert_fits(&server.tool("replay 1").success(), "*no replay is kept*");
    });
}

#[test]
fn a_seat_that_left_long_ago_does_not_let_a_loser_crash_its_way_to_a_draw() {
    again_if_frozen(|| {
        let game = rude();
        let server = game.serve();
        let [leaver, mut leader, mut loser] =
            seat(&server, ["ann", "bob", "cy"], "habit=forgives rounds=4");
        drop(leaver);
        for losers_bid in ["1", "1", "1", "rubbish"] {
            leader.until("go");
            bid(&mut leader, "9");
            loser.until("go");
            bid(&mut loser, losers_bid);
        }
        loser.until("@end * result=aborted reason=referee-error *");
        assert_fits(&server.tool("replay 1").success(), "*cy sent \"rubbish\"*");
    });
}
