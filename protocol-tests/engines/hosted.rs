//! Hosted bots under an engine. These need bubblewrap, as all of `hosting` does.

use matchline_protocol_tests::{
    BotFolder, GameFolder, HostingServer, Running, again_if_frozen, assert_fits, command,
    eventually, freeze, json,
};

use super::rude_game::{Evidence, rude};

fn host(game: &GameFolder, config: &str) -> HostingServer {
    let folder = game.shown();
    HostingServer::start(&format!(
        "{config}\nladder = false\n[games.rude]\nfolder = {folder:?}"
    ))
}

/// Begins to hand in a bot that bids only once the server releases `moves`.
fn hand_in_held(host: &HostingServer, game: &GameFolder, bid: &str) -> Running {
    host.hold("moves");
    Running::start(command(&format!(
        "matchline submission add rude ann {} --data {} -- sh bot.sh {bid} {}",
        game.shown(),
        host.server.path("data").display(),
        host.exposed("moves").display()
    )))
}

/// The bots are held back while the server holds `moves`.
fn hand_in_bidders(host: &HostingServer) {
    let bot = BotFolder::new(&[("bot.sh", include_str!("rude/bot.sh"))]);
    let hold = host.exposed("moves");
    for (name, bid) in [("ann", 1), ("bob", 5)] {
        let arguments = format!("rude --name {name} -- sh bot.sh {bid} {}", hold.display());
        assert_fits(
            &bot.submit(&host.server, &arguments).success(),
            "*status=ready\n",
        );
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hand_in_has_its_trial_and_plays_a_tournament() {
    again_if_frozen(|| {
        let game = rude();
        let host = host(&game, "slots = 2");
        let crashing = BotFolder::new(&[("bot.sh", "read -r _; echo oops >&2; exit 1")]);
        assert_fits(
            &crashing.submit_failing(&host.server, "rude --name cy"),
            "*exit status 1*oops*",
        );
        hand_in_bidders(&host);
        host.tool("tournament create cup --game rude --format round-robin --hosted --games 2");
        host.tool("tournament start cup");
        host.await_end_of("cup");
        let winner = &json(&host.server, "/api/tournaments/cup")["standings"][0];
        assert!(winner["name"] == "bob" && winner["wins"] == 2, "{winner}");
    });
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_worker_that_freezes_aborts_the_match_which_is_played_again() {
    again_if_frozen(|| {
        let game = rude();
        let host = host(&game, "slots = 0");
        let worker = host.start_worker(2);
        hand_in_bidders(&host);
        std::fs::remove_file(Evidence::file_of(&game)).unwrap();
        host.hold("moves");
        host.tool("tournament create cup --game rude --format knockout --hosted");
        host.tool("tournament start cup");
        let evidence = Evidence::once_started(&game);
        worker.signal("STOP");
        eventually("it has ended", || !host.matches("").is_empty());
        worker.signal("CONT");
        host.release("moves");
        assert_eq!(host.matches("")[0]["reason"], "worker-error");
        evidence.assert_nothing_is_left();
        host.await_end_of("cup");
        assert_eq!(
            json(&host.server, "/api/tournaments/cup")["champion"],
            "bob"
        );
    });
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_trials_match_is_played_again_if_its_bot_loses_just_after_a_freeze_of_the_worker() {
    let game = rude();
    let host = host(&game, "slots = 0");
    let worker = host.start_worker(2);
    let mut handing_in = hand_in_held(&host, &game, "-1");
    let first = Evidence::once_started(&game);
    first.await_the_names();
    freeze(&worker, 250, || host.release("moves"));
    assert_fits(&handing_in.finish().stdout, "*failed*");
    assert_ne!(Evidence::of(&game).folder(), first.folder());
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_server_stops_in_the_middle_of_a_trial() {
    let game = rude();
    game.edit("game.toml", "60000", "600000");
    game.edit("game.toml", "\"2m\"", "\"10m\"");
    let mut host = host(&game, "slots = 1\ntrial_time = '10m'");
    let _handing_in = hand_in_held(&host, &game, "1");
    let evidence = Evidence::once_started(&game);
    host.server.process.signal("TERM");
    host.server.process.finish().success();
    evidence.assert_nothing_is_left();
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hosted_bot_that_is_too_slow_for_the_engine_loses() {
    again_if_frozen(|| {
        let game = rude();
        let host = host(&game, "slots = 2");
        hand_in_bidders(&host);
        host.hold("moves");
        let options = "--format gauntlet --baseline house --hosted --set turn=1000 --games 2";
        host.tool(&format!("tournament create cup --game rude {options}"));
        host.tool("tournament start cup");
        eventually("it is finished", || {
            host.tool("tournament status cup").contains("finished")
        });
        let matches = host.matches("");
        let faults = matches
            .iter()
            .filter(|it| it["faults"].to_string().contains("bad-reply"));
        // A busy machine may really stall now and then, which has a match played again.
        assert!(faults.count() == 4 && matches.len() < 8, "{matches:?}");
    });
}
