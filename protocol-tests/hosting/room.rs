//! The room that versions take, and what goes when it runs out.

use matchline_protocol_tests::{
    BotFolder, HostingServer, Server, assert_fits, assert_no_fault, challenge, on_small_disk,
    versions,
};

/// Hands in a bot whose build leaves this much that does not compress.
fn leaving(name: &str, kibibytes: u32) -> String {
    format!("pentago --name {name} --build 'head -c {kibibytes}K /dev/urandom >f' -- sh bot.sh")
}

fn discarded(server: &Server) -> Vec<String> {
    let mut versions = versions(server);
    versions.retain(|version| version["discarded"] == true);
    versions
        .iter()
        .map(|version| {
            format!(
                "{}@{}",
                version["name"].as_str().unwrap(),
                version["version"]
            )
        })
        .collect()
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_build_that_the_disk_has_no_room_for_fails_and_the_rest_goes_on() {
    on_small_disk(23, || {
        let server = Server::start("--slots 1");
        let folder = BotFolder::shell();
        folder.submit(&server, &leaving("ann", 1)).success();
        for kibibytes in [40 << 10, 10 << 10] {
            assert_fits(
                &folder.submit_failing(&server, &leaving("bob", kibibytes)),
                "*FAULT: there is no room for what the build left*disk has too little room*",
            );
        }
        // Their commits alone would fill the disk, if the database's log were left to grow.
        let many = "pentago --vs house-random --games 800 -- matchline bot pentago --level random";
        assert!(!server.adapter(many).finish().success().contains("aborted"));
        let server = server.crash_and_start_with("--slots 1");
        assert_no_fault(&challenge(&server, "ann"));
        folder.submit(&server, &leaving("bob", 1)).success();
    });
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn old_versions_go_before_the_disk_fills() {
    on_small_disk(23, || {
        let server = Server::start("--slots 1");
        for kibibytes in 1000..1008 {
            BotFolder::shell()
                .submit(&server, &leaving("ann", kibibytes))
                .success();
        }
        assert_eq!(discarded(&server)[..2], ["ann@1", "ann@2"]);
        assert_no_fault(&challenge(&server, "ann"));
    });
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn what_a_tournament_used_or_may_use_outlasts_the_limits() {
    let mut host = HostingServer::start(
        "slots = 2\nladder = false\naccount_megabytes = 5\ntotal_megabytes = 7",
    );
    let folder = BotFolder::shell();
    let server = &host.server;
    let hand_in = |name, kibibytes| folder.submit(server, &leaving(name, kibibytes)).success();
    let refusal = |name, kibibytes| folder.submit_failing(server, &leaving(name, kibibytes));
    hand_in("bob", 1);
    hand_in("ann", 1101);
    host.create_cup("");
    host.tool("tournament start cup");
    host.await_end_of("cup");
    hand_in("ann", 1102);
    let create = "tournament create --game pentago --format round-robin --hosted";
    host.tool(&format!("{create} later --deadline 1ms"));
    hand_in("ann", 1103);
    let between = jiff::Timestamp::now();
    hand_in("ann", 1104);
    assert_eq!(discarded(server), [""; 0]);
    hand_in("ann", 1105);
    assert_eq!(discarded(server), ["ann@3"]);
    assert_fits(&refusal("ann", 2000), "*more than 5 MiB*account_megabytes*");
    assert_fits(&refusal("bob", 4500), "*more than 7 MiB*total_megabytes*");
    assert_eq!(discarded(server), ["ann@3"]);
    hand_in("bob", 3500);
    assert_eq!(discarded(server), ["ann@3", "ann@4"]);

    let copy = server.path("copy").display().to_string();
    let gone = server.tool(&format!("submission get pentago ann@3 {copy}"));
    assert_fits(&gone.failure(1), "*ann@3 were deleted to make room*");
    host.tool(&format!("{create} past --deadline {between}"));
    let started = server.tool("tournament start past");
    assert_fits(
        &started.failure(1),
        "*ann@3 met the deadline, but its files were deleted*",
    );

    let extended = server.tool(&format!("tournament extend cup ann {between}"));
    assert_fits(
        &extended.failure(1),
        "*ann@3 met the deadline, but its files were deleted*",
    );

    host = host.crash();
    host.tool("tournament clone cup again");
    for (tournament, version) in [("again", 1), ("later", 2)] {
        host.tool(&format!("tournament start {tournament}"));
        host.await_end_of(tournament);
        let played = &host.matches(&format!("--tournament {tournament}"))[0];
        assert_no_fault(played);
        assert!(
            played["versions"]
                .as_array()
                .unwrap()
                .contains(&version.into())
        );
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_archive_that_two_accounts_share_stays_for_the_one_that_needs_it() {
    let server = Server::with_config("hosting = { slots = 1, account_megabytes = 1 }");
    let folder = BotFolder::shell();
    for name in ["ann", "bob"] {
        folder.submit(&server, &leaving(name, 400)).success();
    }
    for kibibytes in [401, 402] {
        folder.submit(&server, &leaving("ann", kibibytes)).success();
    }
    assert_eq!(discarded(&server), ["ann@1"]);
    let server = server.crash();
    let copy = server.path("copy");
    server
        .tool(&format!("submission get pentago bob {}", copy.display()))
        .success();
    assert!(copy.join("bot.sh").exists());
}
