//! Who plays when: the ladder, the public queue, challenges and hosted tournaments.

use matchline_protocol_tests::{HostingServer, Server, assert_fits, eventually, objects};
use serde_json::{Value, json};

const WITHOUT_LADDER: &str = "slots = 2\nladder = false";

fn version_of(name: &str, played: &Value) -> Option<u64> {
    let seat = played["players"]
        .as_array()?
        .iter()
        .position(|player| player == name)?;
    played["versions"][seat].as_u64()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_ladder_rests_until_there_is_a_new_version() {
    let host = HostingServer::start("slots = 2");
    host.hand_in(&["ann", "bob"]);
    eventually("they have met thirty times", || {
        host.matches("").len() >= 30
    });
    host.await_metric("slots_busy 0");
    host.hand_in(&["ann"]);
    eventually("the new version plays", || host.matches("").len() > 30);
    let matches = host.matches("");
    assert_eq!(
        [
            version_of("ann", &matches[29]),
            version_of("ann", &matches[30])
        ],
        [Some(1), Some(2)]
    );
    assert_fits(&host.get("/api/ratings/pentago"), r#"*"name":"ann"*"#);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hosted_bot_fills_the_public_queue_before_a_house_bot_and_only_that_is_rated() {
    let host = HostingServer::start(WITHOUT_LADDER);
    let flags = format!(
        "--house-after 1s --config {}",
        host.server.path("matchline.toml").display()
    );
    host.hand_in(&["ann"]);
    let server = host.server.crash_and_start_with(&flags);
    for opponent in ["--vs ANN", ""] {
        server
            .adapter(&format!(
                "pentago --name eve --games 1 {opponent} -- mock-bot"
            ))
            .finish()
            .success();
    }
    for played in objects(&server.tool("matches --json").success()) {
        assert_eq!(
            [version_of("ann", &played), version_of("eve", &played)],
            [Some(1), None]
        );
    }
    let ratings: Value =
        serde_json::from_str(&server.tool("ratings pentago --json").success()).unwrap();
    assert_eq!([&ratings[0]["played"], &ratings[1]["played"]], [1, 1]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_tournament_comes_before_a_challenge_and_that_before_the_ladder() {
    let host = HostingServer::start("slots = 2");
    host.hand_in(&["ann"]);
    host.tool("submission disable pentago ann");
    host.hand_in(&["bob"]);
    host.hold("moves");
    host.tool("submission enable pentago ann");
    host.server.await_live_match();

    let mut impatient = host.server.player("ivy", "pentago vs=ann");
    host.await_metric("slots_wanted 1");
    impatient.send("@leave");
    host.await_metric("slots_wanted 0");
    impatient.send("@play pentago vs=nobody");
    impatient.until("@error *nobody has no hosted pentago bot*");

    let mut challenger = host.server.player("eve", "pentago vs=ann");
    host.create_cup("--games 2");
    host.tool("tournament start cup");
    host.await_metric("slots_wanted 5");
    host.release("moves");
    challenger.until("@start match=4 *");
    let cup: Vec<_> = host
        .matches("--tournament cup")
        .iter()
        .map(|played| played["match"].clone())
        .collect();
    assert_eq!(cup.first(), Some(&json!(2)));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_clone_plays_the_same_versions_though_one_was_being_built_at_the_start() {
    let host = HostingServer::start("slots = 3\nladder = false");
    host.hand_in(&["ann", "bob"]);
    host.hold("builds");
    let mut late = host.begin_handing_in("ann");
    host.await_metric("slots_busy 1");
    host.create_cup("--games 4 --set opening=6 --seed 4815162342");
    assert_fits(
        &host
            .server
            .adapter("pentago --name eve --tournament cup -- mock-bot")
            .finish()
            .failure(1),
        "*cup is played by bots that are handed in*",
    );
    host.tool("tournament start cup");
    host.await_end_of("cup");
    host.release("builds");
    late.finish().success();

    for (name, options, version) in [("again", "", 1), ("anew", "--deadline never", 2)] {
        host.tool(&format!("tournament clone cup {name} {options}"));
        host.tool(&format!("tournament start {name}"));
        host.await_end_of(name);
        let matches = host.matches(&format!("--tournament {name}"));
        assert_eq!(
            matches
                .iter()
                .map(|played| version_of("ann", played))
                .collect::<Vec<_>>(),
            [Some(version); 4]
        );
    }
    assert_eq!(
        host.tool("tournament standings again --json"),
        host.tool("tournament standings cup --json")
    );
    for path in [
        "tournaments",
        "tournaments/cup",
        "overview",
        "matches",
        "matches/1",
    ] {
        assert!(
            !host.get(&format!("/api/{path}")).contains("4815162342"),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_deadline_waits_for_the_builds_that_met_it_and_shuts_out_the_rest() {
    let host = HostingServer::start(WITHOUT_LADDER);
    host.hand_in(&["ann"]);
    host.hold("builds");
    let mut in_time = host.begin_handing_in("bob");
    host.await_metric("slots_busy 1");
    host.create_cup("--deadline 1s");
    assert_fits(&host.tool("tournament start cup"), "It will start once*");
    let cup: Value = serde_json::from_str(&host.get("/api/tournaments/cup")).unwrap();
    let deadline = std::time::UNIX_EPOCH
        + std::time::Duration::from_millis(cup["deadline_ms"].as_u64().unwrap() + 1);
    eventually("the deadline has passed", || deadline.elapsed().is_ok());
    let mut too_late = host.begin_handing_in("ann");
    host.release("builds");
    in_time.finish().success();
    too_late.finish().success();
    host.await_end_of("cup");
    host.tool("tournament clone cup again --no-entrants");
    host.tool("tournament start again");
    host.await_end_of("again");
    let versions: Vec<_> = host
        .matches("")
        .iter()
        .map(|played| played["versions"].clone())
        .collect();
    assert_eq!(versions, [json!([1, 1]), json!([1, 1])]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_start_that_waits_for_the_deadline_moves_with_it() {
    let host = HostingServer::start(WITHOUT_LADDER);
    host.hand_in(&["ann", "bob"]);
    host.create_cup("--deadline 2090-06-15T12:00Z");
    let edit = |options: &str| host.tool(&format!("tournament edit cup {options}"));
    assert!(!edit("--deadline 2091-06-15T12:00Z").contains("It starts at"));
    assert_fits(
        &edit("--start-at 2080-06-15T12:00Z"),
        "*It starts at 2091-*",
    );
    assert_fits(
        &edit("--start-at 2095-06-15T12:00Z"),
        "*It starts at 2095-*",
    );
    assert_fits(
        &edit("--deadline 2092-06-15T12:00Z"),
        "*It starts at 2095-*",
    );
    assert_fits(&host.tool("tournament start cup"), "*It starts at 2092-*");
    assert_fits(
        &edit("--deadline 2093-06-15T12:00Z"),
        "*It starts at 2093-*",
    );
    edit("--deadline 50ms");
    host.await_end_of("cup");
    assert_eq!(host.matches("").len(), 1);
}

#[test]
fn a_server_that_hosts_nothing_refuses_a_hosted_tournament() {
    let server = Server::start("");
    let create = "tournament create cup --game pentago --format swiss";
    assert_fits(
        &server.tool(&format!("{create} --hosted")).failure(1),
        "*--slots*",
    );
    server.tool(create).success();
    assert_fits(
        &server.tool("tournament edit cup --hosted").failure(1),
        "*--slots*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_rematch_against_a_hosted_bot_changes_the_seats() {
    let host = HostingServer::start(WITHOUT_LADDER);
    host.hand_in(&["ann"]);
    let mut person = host.server.client();
    person.send("login eve");
    for (command, players) in [
        ("challenge ann", "eve,ann"),
        ("rematch", "ann,eve"),
        ("rematch", "eve,ann"),
    ] {
        person.send(command);
        assert_fits(&person.until("@start *"), &format!("* players={players} *"));
        person.send("@resign");
        person.until("@end *");
    }
}
