//! Nobody holds up the rest.

use matchline_protocol_tests::{BotFolder, HostingServer, Server, assert_fits, root};

const TANK: &str = "echo tank red red red red red red
while read -r status; do echo 0 0 0 0 0; sleep $1; done";

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_trial_is_as_long_as_a_check_and_is_stopped_when_its_time_is_up() {
    let tank = BotFolder::new(&[("bot.sh", TANK)]);
    let told = |config: &str, arguments: &str| {
        let server = Server::with_config(&format!("hosting = {{ slots = 1, {config} }}"));
        let verdict = tank.submit(&server, arguments);
        verdict.stderr + &verdict.stdout
    };
    let whole = told("", "tankode --name ann -- sh bot.sh 0");
    let replies = whole
        .split("ok: ")
        .skip(1)
        .map(|rest| rest.split(' ').next().unwrap());
    let most_replies = replies.map(|count| count.parse::<u32>().unwrap()).max();
    assert!(matches!(most_replies, Some(100..=1201)), "{whole}");
    assert_fits(
        &told("trial_time = '2s'", "tankode --name ann -- sh bot.sh 0.02"),
        "*the trial's time is up*PASS*status=ready\n",
    );
    assert_fits(
        &told("trial_time = '5s'", "tankode --name ann -- sh bot.sh 50"),
        "*FAULT: no reply came within 5s*status=failed\n",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_final_waits_only_for_its_entrants_builds_and_says_so() {
    let host = HostingServer::start("slots = 6\nladder = false");
    host.hand_in(&["ann", "bob", "cy"]);
    host.hold("builds");
    let _building = ["bob", "cy", "eve"].map(|name| host.begin_handing_in(name));
    host.await_metric("slots_busy 3");
    host.create_cup("--deadline 1ms");
    host.tool("tournament enter cup ann bob cy");
    host.tool("tournament start cup");
    let status = host
        .server
        .await_status("cup", "It waits for the builds of bob, cy.");
    assert_fits(&status, "*matchline submission disable pentago PLAYER*");
    assert_fits(
        &host.get("/api/tournaments/cup"),
        r#"*"awaited_builds":["bob","cy"]*"#,
    );
    host.tool("player ban cy");
    host.server
        .await_status("cup", "It waits for the builds of bob.");
    host.tool("submission disable pentago bob");
    host.await_end_of("cup");
    assert!(!host.tool("tournament status cup").contains("waits"));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn one_address_keeps_no_more_than_half_the_slots() {
    let host = HostingServer::start(
        "slots = 2\nladder = false\n[house]\nafter = '1s'\n[limits]\nexempt_loopback = false\n\
         [games.pentago]\ntime = 600000",
    );
    host.hand_in(&["ann"]);
    let mut first = host.server.player("eve", "pentago");
    assert_fits(&first.until("@start *"), "* players=*ann*");
    let mut challenger = host.server.player("ivy", "pentago vs=ann");
    let mut second = host.server.player("joe", "pentago");
    assert_fits(
        &second.until("@start *"),
        "@start match=2 * players=*house*",
    );
    host.await_metric("slots_busy 1");
    first.send("@resign");
    assert_fits(
        &challenger.until("@start *"),
        "@start match=3 * players=ivy,ann *",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn house_bots_fill_a_large_table_past_a_guests_share() {
    let server = Server::with_config(
        "hosting = { slots = 2, ladder = false }\nhouse.after = '1s'\n\
         limits.exempt_loopback = false",
    );
    let villager = std::fs::read_to_string(root().join("examples/mafia.py")).unwrap();
    for name in ["ann", "bob"] {
        let arguments = format!("mafia --name {name} -- python3 bot.py");
        BotFolder::new(&[("bot.py", &villager)])
            .submit(&server, &arguments)
            .success();
    }
    let start = server.player("eve", "mafia").until("@start *");
    assert_eq!(start.matches("house").count(), 4, "{start}");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn revoking_the_workers_tokens_leaves_the_servers_own_slots_alone() {
    let host = HostingServer::start("slots = 1");
    host.hand_in(&["ann"]);
    host.hold("moves");
    let mut challenger = host.server.adapter("pentago --vs ann -- mock-bot");
    host.server.await_live_match();
    host.tool("worker-token --revoke-others");
    host.release("moves");
    let results = challenger.finish().success();
    assert!(
        results.starts_with("match=1 ") && !results.contains("aborted"),
        "{results}"
    );
}
