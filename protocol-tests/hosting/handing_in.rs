//! Uploads, verdicts and versions.

use std::fs;
use std::os::unix::fs::symlink;

use matchline_protocol_tests::{
    AdapterKind, BOT, BotFolder, Browser, HostingServer, Server, assert_fits, assert_no_fault,
    challenge, eventually, fetch, json, latest_match, log_of, run, test_both_adapters, versions,
};
use serde_json::{Value, json};

const ANN: &str = "pentago --name ann -- sh bot.sh";

/// Bytes that do not compress.
fn noise(kibibytes: usize) -> Vec<u8> {
    let mut bytes = vec![0; kibibytes << 10];
    std::io::Read::read_exact(&mut fs::File::open("/dev/urandom").unwrap(), &mut bytes).unwrap();
    bytes
}

fn version_that_played(played: &Value, name: &str) -> Value {
    let seat = played["players"]
        .as_array()
        .unwrap()
        .iter()
        .position(|player| player == name)
        .unwrap();
    played["versions"][seat].clone()
}

fn a_version_comes_over_tls_without_what_git_leaves_out_and_plays_from_a_backup(kind: AdapterKind) {
    let mut host = HostingServer::start("slots = 1");
    host.server.adapter_kind = kind;
    let server = &host.server;
    let ignored = [
        (".git/config", ""),
        ("debug.log", ""),
        ("deep/.gitignore", "out/\r\n"),
        ("deep/out/x", ""),
    ];
    let folder = BotFolder::new(&ignored);
    folder.write(".gitignore", "*.log\n");
    folder.write("bot.sh", BOT);
    let book = noise(1500);
    folder.write("opening book", &book);
    let fingerprint = server
        .process
        .stdout
        .seen
        .lines()
        .find_map(|line| line.strip_prefix("fingerprint "))
        .unwrap();
    let arguments = format!(
        "--tls --fingerprint {fingerprint} --submit {} {ANN}",
        folder.path("").display()
    );
    let verdict = server
        .adapter_at(&server.address("tls"), &arguments)
        .finish();
    assert_fits(
        &verdict.stderr,
        "*uploading 15* KiB*PASS: the bot speaks pentago*",
    );
    let line = verdict.success();
    assert_eq!(
        line,
        format!(
            "version=1 sha256={} status=ready\n",
            versions(server)[0]["sha256"].as_str().unwrap()
        )
    );
    assert_eq!(folder.submit(server, ANN).success(), line);

    let backup = server.path("backup.db");
    host.tool(&format!("backup {}", backup.display()));
    host.server.process.kill();
    fs::remove_dir_all(host.server.path("data")).unwrap();
    host.tool(&format!("restore {}", backup.display()));
    let host = host.crash();
    assert_no_fault(&challenge(&host.server, "ann"));
    let copy = host.server.path("copy");
    host.tool(&format!("submission get pentago ann@1 {}", copy.display()));
    let files = run(&format!(
        "sh -c 'cd {} && find . -type f | LC_ALL=C sort'",
        copy.display()
    ))
    .success();
    assert_eq!(
        files,
        "./.gitignore\n./bot.sh\n./deep/.gitignore\n./opening book\n"
    );
    assert!(fs::read(copy.join("opening book")).unwrap() == book);
}

fn a_folder_that_cannot_be_taken_is_refused_with_the_cause(kind: AdapterKind) {
    let off = BotFolder::shell().submit(&Server::start(""), ANN);
    assert_fits(&off.failure(1), "*hosts no bots*--slots*");

    let server =
        Server::with_config("hosting = { slots = 0, upload_megabytes = 1, disk_megabytes = 4 }")
            .using(kind);
    let folder = BotFolder::shell();
    let refusal = |arguments| folder.submit(&server, arguments).failure(1);
    folder.write("model", noise(1100));
    assert_fits(
        &refusal(ANN),
        "*too large: compressed, it may take 1 MiB*.gitignore*model (1100 KiB)*",
    );
    folder.write("model", vec![0; 5 << 20]);
    assert_fits(
        &refusal(ANN),
        "*too large: its files may take 4 MiB*model (5120 KiB)*",
    );
    fs::remove_file(folder.path("model")).unwrap();
    fs::rename(folder.path("bot.sh"), folder.path("bot.txt")).unwrap();
    assert_fits(&refusal("pentago --name ann"), "*needs a command*");
    assert_fits(&refusal("chess --name ann -- sh bot.sh"), "*chess*");
    symlink(server.path("matchline.toml"), folder.path("settings")).unwrap();
    assert_fits(
        &refusal(ANN),
        "*settings: it is a link that leads outside the folder*",
    );
    assert_eq!(versions(&server), [] as [Value; 0]);
}

#[test]
fn an_upload_that_is_cut_short_or_is_no_archive_leaves_nothing() {
    let server = Server::with_config("hosting = { slots = 0, upload_megabytes = 1 }");
    let announce = |name: &str, bytes: u64| {
        let mut client = server.client();
        client.send(&format!("@register {name}"));
        client.expect("@ok *");
        client.send(&format!("@submit pentago {bytes}"));
        client
    };
    let mut cut_short = announce("ann", 6);
    cut_short.expect("@send bytes=6");
    cut_short.send("AAAA");
    cut_short.end_input();
    assert!(!cut_short.rest().contains("version"));
    for (name, line, answer) in [
        ("bob", "AAAA", "@error *the upload is refused*"),
        ("cat", "AAAAAAAA", "@error *"),
        ("dan", "not base64", "@error *"),
    ] {
        let mut client = announce(name, 3);
        client.expect("@send bytes=3");
        client.send(line);
        client.expect(answer);
    }
    announce("eve", u64::MAX).expect("@error *may have 1 MiB*");
    let mut guest = server.client();
    guest.send("@submit pentago 3");
    guest.expect("@error *registered names*");
    assert_eq!(versions(&server), [] as [Value; 0]);
}

#[test]
fn uploads_are_limited_for_each_account() {
    let server =
        Server::with_config("hosting = { slots = 0, account_megabytes = 1, uploads_per_hour = 4 }");
    let folder = BotFolder::shell();
    let store = |arguments| {
        folder
            .begin_submitting(&server, arguments)
            .stderr
            .until("*No worker is connected*")
    };
    for _ in 0..4 {
        store(ANN);
    }
    assert_fits(
        &folder.submit(&server, ANN).failure(1),
        "*may upload 4 times an hour*",
    );

    let bob = "pentago --name bob -- sh bot.sh";
    for count in ["1", "2", "3"] {
        folder.write("count", count);
        store(bob);
    }
    folder.write("count", "4");
    assert_fits(
        &folder.submit(&server, bob).failure(1),
        "*3 versions that wait for their builds*",
    );

    let cat = "pentago --name cat -- sh bot.sh";
    folder.write("model", noise(600));
    store(cat);
    folder.write("model", noise(600));
    assert_fits(
        &folder.submit(&server, cat).failure(1),
        "*more than 1 MiB*account_megabytes*",
    );
    assert_eq!(versions(&server).len(), 1 + 3 + 1);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_version_that_fails_is_explained_and_leaves_the_last_ready_one_in_play() {
    let server = Server::with_config("hosting = { slots = 1, memory_megabytes = 64 }");
    let folder = BotFolder::shell();
    folder.submit(&server, ANN).success();
    folder.write("bot.c", "int main(void) { return mispelt; }\n");
    folder.write(".gitignore", "bot\n");
    folder.write("bot", format!("#!/bin/sh\n{BOT}"));
    let failures = [
        (
            "--build 'cc -o bot bot.c' -- ./bot",
            "*bot.c:1:*mispelt*FAULT: the build ended with exit status 1*",
        ),
        ("-- ./bot", "*cannot start ./bot*FIX: *.gitignore*--build*"),
        ("-- sh -c 'echo 9 9 9 9; cat'", "*> 9 9 9 9*FAULT: *FIX: *"),
        (
            "-- python3 -c 'import absent'",
            "*No module named 'absent'*FIX: mend *",
        ),
        (
            "-- python3 -c 'hoard = b\"x\" * (128 << 20); open(0).read()'",
            "*its cap on memory*FIX: use less*",
        ),
    ];
    for (commands, told) in failures {
        assert_fits(
            &folder.submit_failing(&server, &format!("pentago --name ann {commands}")),
            told,
        );
    }
    let played = challenge(&server, "ann");
    assert_no_fault(&played);
    assert_eq!(version_that_played(&played, "ann"), 1);
    let states: Vec<_> = versions(&server)
        .iter()
        .map(|it| json!([it["status"], it["in_play"]]))
        .collect();
    assert_eq!(states[0], json!(["ready", true]));
    assert_eq!(states[1..], vec![json!(["failed", false]); failures.len()]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn only_the_author_and_the_organiser_see_what_a_bot_wrote() {
    let server = Server::with_config("hosting = { slots = 1, ladder = false }");
    let folder = BotFolder::new(&[("bot.sh", &format!("printf 'my plan\\033[2J\\n' >&2\n{BOT}"))]);
    folder.submit(&server, ANN).success();
    server
        .adapter("pentago --name bob --vs ann -- mock-bot")
        .finish()
        .success();
    let played = latest_match(&server);
    let id = &played["match"];
    for log in [
        log_of(&server, "ann", &played),
        server.tool(&format!("submission log ann {id}")).success(),
    ] {
        assert!(
            log.starts_with("my plan") && !log.contains('\x1b'),
            "{log:?}"
        );
    }
    assert_fits(
        &server
            .adapter(&format!("pentago --name bob --log {id}"))
            .finish()
            .failure(1),
        "*no log of bob's*",
    );
    let mut stranger = server.client();
    stranger.send(&format!("@log {id}"));
    stranger.expect("@error *registered names*");
    for path in [
        format!("/api/matches/{id}"),
        format!("/api/matches/{id}/frames"),
        "/api/players/ann".into(),
    ] {
        let page = fetch(&server, &path);
        assert!(
            page.starts_with("HTTP/1.0 200")
                && !page.contains("my plan")
                && !page.contains("bot.sh"),
            "{page}"
        );
    }
    fs::remove_dir_all(server.path("config")).unwrap();
    for flags in [
        format!("--log {id}"),
        format!("--submit {} -- true", folder.path("").display()),
    ] {
        assert_fits(
            &server
                .adapter(&format!("pentago --name ann {flags}"))
                .finish()
                .failure(1),
            "*token*",
        );
    }
    assert_eq!(versions(&server).len(), 1);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_new_version_is_rated_afresh_and_has_results_of_its_own() {
    let host = HostingServer::start("slots = 2");
    let uncertainty = |host: &HostingServer| {
        json(&host.server, "/api/players/ann")["games"][0]["rating"]["uncertainty"]
            .as_f64()
            .unwrap_or(f64::MAX)
    };
    host.hand_in(&["ann", "bob"]);
    eventually("the ladder has narrowed the rating", || {
        uncertainty(&host) < 100.0
    });
    host.tool("submission disable pentago bob");
    host.await_metric("slots_busy 0");
    let ladder = host.matches("");
    assert!(
        ladder
            .iter()
            .all(|played| played["versions"] == json!([1, 1]))
    );

    host.hand_in(&["ann"]);
    assert_eq!(uncertainty(&host), 300.0);
    let played = challenge(&host.server, "ann");
    assert_eq!(version_that_played(&played, "ann"), 2);
    assert!(
        played["versions"]
            .as_array()
            .unwrap()
            .contains(&Value::Null)
    );
    assert_eq!(
        json(&host.server, &format!("/api/matches/{}", played["match"]))["versions"],
        played["versions"]
    );
    let count = |version: &Value| {
        ["wins", "draws", "losses"]
            .iter()
            .map(|key| version[key].as_u64().unwrap())
            .sum()
    };
    let staff = Browser::bearing(&host.server, &host.server.new_account("tess", "assistant"));
    let player = staff.get("/api/players/ann").json();
    let counts: Vec<u64> = player["versions"]
        .as_array()
        .unwrap()
        .iter()
        .map(count)
        .collect();
    assert_eq!(counts, [ladder.len() as u64, 0]);
}

test_both_adapters! {
    #[ignore = "needs bubblewrap; .ci/run runs it"]
    a_version_comes_over_tls_without_what_git_leaves_out_and_plays_from_a_backup,
    a_folder_that_cannot_be_taken_is_refused_with_the_cause,
}
