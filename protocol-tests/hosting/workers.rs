//! Workers that join, leave, freeze and die.

use matchline_protocol_tests::{
    HostingServer, Proxy, Running, assert_fits, command, eventually, freeze, run,
};

const ON_WORKERS_ONLY: &str = "slots = 0\nladder = false";

fn worker_with(token: &str, arguments: &str) -> Running {
    let mut worker = command(&format!("matchline worker {arguments}"));
    worker.env("MATCHLINE_WORKER_TOKEN", token);
    worker.env("MATCHLINE_CONFIG_DIR", env!("CARGO_TARGET_TMPDIR"));
    Running::start(worker)
}

/// Ready when the first of the cup's two matches is being played, and is held.
fn start_held_cup(host: &HostingServer) {
    host.hand_in(&["ann", "bob"]);
    host.hold("moves");
    host.create_cup("--games 2");
    host.tool("tournament start cup");
    host.server.await_live_match();
}

/// Returns how many matches were aborted on the way.
fn finish_cup(host: &HostingServer) -> usize {
    host.release("moves");
    host.await_end_of("cup");
    let matches = host.matches("");
    let (aborted, counted): (Vec<_>, Vec<_>) = matches
        .iter()
        .partition(|played| played["reason"] == "worker-error");
    assert_eq!(counted.len(), 2, "{matches:?}");
    for played in counted {
        assert!(
            ["five-in-a-row", "both-five", "board-full"]
                .contains(&played["reason"].as_str().unwrap()),
            "{played}"
        );
    }
    aborted.len()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_worker_needs_a_token_that_is_not_revoked_and_may_use_tls() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let plain = format!("--slots 1 --server {}", host.server.address("lobby"));
    assert_fits(
        &worker_with("", &plain).finish().failure(1),
        "*set MATCHLINE_WORKER_TOKEN*",
    );
    assert_fits(
        &worker_with("wrong", &plain).finish().failure(1),
        "*worker-token*",
    );

    let fingerprint = host
        .server
        .process
        .stdout
        .seen
        .lines()
        .find_map(|line| line.strip_prefix("fingerprint "));
    let secure = format!(
        "--slots 1 --server {} --tls --fingerprint {}",
        host.server.address("tls"),
        fingerprint.unwrap()
    );
    let mut revoked = worker_with(&format!(" {}\r\n", host.tool("worker-token")), &secure);
    host.hand_in(&["ann"]);
    let token = host.tool("worker-token --revoke-others");
    assert_fits(&revoked.finish().failure(1), "*worker-token*");
    host.await_metric("slots 0");

    let crowd = std::thread::available_parallelism().unwrap().get() + 1;
    let mut crowded = worker_with(
        &token,
        &secure.replace("--slots 1", &format!("--slots {crowd}")),
    );
    crowded.stderr.until("*WARN*Bots will share cores*");
    host.await_metric(&format!("slots {crowd}"));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn after_sigterm_a_worker_finishes_its_match_and_takes_no_other() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let mut leaving = host.start_worker(2);
    start_held_cup(&host);
    host.await_metric("slots_busy 2");
    host.await_metric("slots_wanted 4");
    leaving.signal("TERM");
    eventually("the server knows", || {
        host.tool("tournament status cup")
            .contains("It waits for workers")
    });
    host.release("moves");
    leaving.finish().success();
    host.await_metric("slots 0");
    host.await_metric("slots_wanted 2");

    host.hold("moves");
    let _next = host.start_worker(2);
    assert_eq!(finish_cup(&host), 0);
    host.await_metric("slots_wanted 0");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_match_outlasts_workers_that_are_killed_cancelled_frozen_and_signalled_twice() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let mut current = host.start_worker(2);
    start_held_cup(&host);
    let mishaps: [fn(&mut Running); 4] = [
        |worker| worker.kill(),
        |worker| signal_process_tree(worker.id()),
        |worker| worker.signal("STOP"),
        |worker| {
            worker.signal("TERM");
            worker.stderr.until("*signal again*");
            worker.signal("TERM");
        },
    ];
    for (earlier, mishap) in mishaps.into_iter().enumerate() {
        mishap(&mut current);
        eventually("the match is aborted", || host.matches("").len() > earlier);
        host.await_metric("slots 0");
        current = host.start_worker(2);
        host.server.await_live_match();
    }
    assert_eq!(finish_cup(&host), 4);
}

/// Sends SIGTERM to a process and all below it, the deepest first, as a scheduler that cancels a
/// job may.
fn signal_process_tree(ancestor: u32) {
    let table = run("ps -e -o pid=,ppid=").success();
    let ids: Vec<u32> = table
        .split_whitespace()
        .map(|id| id.parse().unwrap())
        .collect();
    let mut tree = vec![ancestor];
    let mut next = 0;
    while let Some(&parent) = tree.get(next) {
        tree.extend(
            ids.chunks(2)
                .filter(|row| row[1] == parent)
                .map(|row| row[0]),
        );
        next += 1;
    }
    let tree: Vec<_> = tree.iter().rev().map(u32::to_string).collect();
    // It fails for those that have ended meanwhile.
    run(&format!("sh -c 'kill {}'", tree.join(" ")));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_short_freeze_is_not_charged_to_the_bot() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let frozen = host.start_worker(2);
    host.hand_in(&["ann"]);
    let mut player = host
        .server
        .player("eve", "pentago vs=ann time=2000 startup=0");
    player.until("@start *");
    // Longer than the bot's bank, and shorter than the server's time limit.
    freeze(&frozen, 2500, || player.send("0 0 3 1"));
    player.until("ox----");
    player.send("@resign");
    player.until("@end *reason=resign*");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_worker_waits_for_a_server_that_was_killed_and_the_cup_goes_on() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let proxy = Proxy::to(host.server.address("lobby"));
    let _worker = worker_with(
        &host.tool("worker-token"),
        &format!("--slots 2 --server {}", proxy.address),
    );
    start_held_cup(&host);
    let host = host.crash();
    assert_fits(
        &host.tool("tournament status cup"),
        "*It waits for workers: a match needs 2 slots*",
    );
    proxy.retarget(host.server.address("lobby"));
    finish_cup(&host);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_challenge_that_loses_its_worker_is_nobodys_loss() {
    let host = HostingServer::start(ON_WORKERS_ONLY);
    let mut doomed = host.start_worker(2);
    host.hand_in(&["ann"]);
    host.hold("moves");
    let mut challenger = host.server.adapter("pentago --vs ann -- mock-bot");
    host.server.await_live_match();
    doomed.kill();
    challenger
        .stdout
        .until("match=1 result=aborted reason=worker-error*");
}
