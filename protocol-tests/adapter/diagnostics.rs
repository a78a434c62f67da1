//! The tools name the real cause, and leave nothing unsaid.

use std::fs;
use std::os::unix::fs::symlink;

use matchline_protocol_tests::{
    AdapterKind, Running, Server, assert_fits, command, eventually, run, script, test_both_adapters,
};
use tempfile::tempdir;

const FAILS_ON_IMPORT: &str = "#!/bin/sh\npython3 -c 'import nosuch' 2>&1\n";

fn an_error_on_stdout_is_shown_and_is_no_result(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let bot = script(&server.path("bot"), FAILS_ON_IMPORT);
    for line in [
        format!("pentago --games 4 A {bot} B house"),
        format!("tankode {bot} house"),
    ] {
        let played = run(&format!("matchline play {line}"));
        assert_eq!(played.stdout, "");
        assert_fits(
            &played.failure(1),
            "*cannot start*No module named 'nosuch'*",
        );
    }
    assert_fits(
        &run(&format!("matchline check pentago -- {bot}")).stdout,
        "*FAULT: *No module named 'nosuch'*",
    );
    assert_fits(
        &server
            .adapter(&format!("pentago -- {bot}"))
            .finish()
            .failure(1),
        "*No module named 'nosuch'*",
    );
}

#[test]
fn check_advises_on_what_the_reply_shows() {
    let scratch = tempdir().unwrap();
    let tank = |name: &str, order: &str| {
        let text = format!(
            "#!/bin/sh\necho t red red red red red red\n\
             while read s; do printf '{order}\\n'; done\n"
        );
        format!("tankode -- {}", script(&scratch.path().join(name), &text))
    };
    script(&scratch.path().join("mute/run"), "#!/bin/sh\n");
    let cases = [
        (
            tank("comma", "0,5 0 0 0 1"),
            "*FIX: write decimals with a point*",
        ),
        (
            tank("colour", r"\033[32m0 0 0 0 1\033[0m"),
            "*FIX: *turn colours off*",
        ),
        (tank("marked", r"\377\3760\000"), "*FIX: *not UTF-16*"),
        (tank("unmarked", r"0\000 \000"), "*FIX: *as UTF-16 does*"),
        (
            tank("short", "0 0 0"),
            "*FIX: print the right number of fields*",
        ),
        (
            tank("other", "0 0 0 0 x"),
            "*FIX: correct the reply as the fault says*",
        ),
        (
            format!("mafia --dir {}/mute", scratch.path().display()),
            "*FAULT: ./run never wrote an answer*",
        ),
    ];
    for (arguments, verdict) in cases {
        let checked = run(&format!("matchline check {arguments}"));
        assert_fits(&checked.stdout, verdict);
        checked.failure(1);
    }
}

#[test]
fn failed_runs_are_counted_as_faults() {
    let scratch = tempdir().unwrap();
    script(
        &scratch.path().join("ann/run"),
        "#!/bin/sh\necho broken; exit 1\n",
    );
    let played = run(&format!(
        "matchline play mafia {} --seats 6 --set rounds=2 --games 2",
        scratch.path().display()
    ));
    assert_fits(&played.stderr, "*exit status 1*| broken*");
    assert_fits(
        &played.success(),
        "*\nann * failed-run\n*ann was at fault in most games*",
    );
}

#[test]
fn a_link_out_of_the_players_works_in_a_series() {
    let scratch = tempdir().unwrap();
    script(
        &scratch.path().join("lib/run"),
        "#!/bin/sh\necho say 1 > to_server\n",
    );
    fs::create_dir_all(scratch.path().join("players/ann")).unwrap();
    symlink("../../lib/run", scratch.path().join("players/ann/run")).unwrap();
    let line = format!(
        "matchline play mafia {}/players --seats 6 --set rounds=2 --games 2",
        scratch.path().display()
    );
    assert!(!run(&line).success().contains("failed-run"));
}

#[test]
fn a_changed_name_is_mentioned() {
    let played = run("matchline play pentago Zoë house-random Bob house-random");
    assert_fits(&played.stderr, "Zo_: *\"Zoë\" cannot be a name*");
    assert!(!played.stderr.contains("Bob"));
}

#[test]
fn no_more_games_are_played_at_once_than_there_are_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let games = cores + 1;
    let played = run(&format!(
        "matchline play pentago --games {games} --jobs {games} A mock-bot B mock-bot"
    ));
    assert_fits(&played.stderr, &format!("--jobs is lowered to {cores},*"));
    played.success();
}

#[cfg(target_os = "linux")]
#[test]
fn games_decided_by_load_give_no_elo() {
    let scratch = tempdir().unwrap();
    // Four busy processes on one core: each waits for it most of the time.
    let text = "#!/bin/sh\nexec python3 -c 'import os\n\
                os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n\
                os.fork(); os.fork()\nwhile True: pass'\n";
    let python = run("python3 -c 'import sys; print(sys.executable)'").success();
    let bot = script(
        &scratch.path().join("bot"),
        &text.replace("python3", &format!("{} -S", python.trim())),
    );
    let summary = run(&format!(
        "matchline play pentago -t 1000 --set startup=0 --games 2 A {bot} B house-random"
    ))
    .success();
    assert_fits(
        &summary,
        "*in 2 of 2 games a bot lost on time after waiting long for a core*",
    );
    assert!(!summary.contains("Elo"), "{summary}");
}

#[cfg(target_os = "linux")]
#[test]
fn every_output_that_cannot_be_written_is_reported() {
    let server = Server::start("");
    let adapter = format!(
        "matchline-adapter pentago --vs house-random --server {}",
        server.address("lobby")
    );
    let play = "matchline play pentago --seed 1 A mock-bot B house-random";
    let data = server.path("data").display().to_string();
    for line in [
        "matchline --help",
        "matchline completions bash",
        "matchline check pentago -- mock-bot",
        play,
        &format!("{play} --games 2"),
        &format!("{play} --json"),
        &format!("matchline matches --data {data}"),
        "matchline-adapter --version",
        "matchline-adapter --completions bash",
        &format!("{adapter} -- mock-bot"),
    ] {
        assert_fits(
            &run(&format!("sh -c '{line} > /dev/full'")).failure(1),
            "*cannot write*stdout*No space*",
        );
    }
    let mut lines = vec![
        format!("{play} --log /dev/full"),
        format!("{play} --html /dev/full"),
        format!("{adapter} --transcript /dev/full -- mock-bot"),
        format!("{adapter} --games 2 --transcript /dev/full -- mock-bot"),
    ];
    for file in ["A.log", "match.txt"] {
        let folder = server.path(file);
        fs::create_dir_all(folder.join("1-0")).unwrap();
        symlink("/dev/full", folder.join("1-0").join(file)).unwrap();
        lines.push(format!("{play} --save {}", folder.display()));
    }
    for line in lines {
        let complaint = run(&line).failure(1);
        assert_fits(&complaint, "*cannot write */*No space*");
        assert_eq!(complaint.matches("No space").count(), 1, "{complaint}");
    }
}

#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let server = Server::start("");
    let started = server.path("started");
    let gate = server.path("gate");
    let text = format!(
        "#!/bin/sh\ntouch {}\nuntil [ -e {} ]; do sleep 0.05; done\nexec mock-bot\n",
        started.display(),
        gate.display()
    );
    let bot = script(&server.path("bot"), &text);
    for line in [
        format!("matchline play pentago A {bot} B house-random"),
        format!(
            "matchline-adapter pentago --vs house-random --server {} -- {bot}",
            server.address("lobby")
        ),
    ] {
        let mut tool = Running::start(command(&format!("nohup {line}")));
        eventually("the bot started", || started.exists());
        tool.signal("HUP");
        fs::write(&gate, "").unwrap();
        tool.finish().success();
        fs::remove_file(&started).unwrap();
        fs::remove_file(&gate).unwrap();
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unshare and user namespaces; .ci/run runs it"]
fn as_the_first_process_the_adapter_leaves_no_zombie() {
    let server = Server::start("");
    let bot = script(&server.path("bot"), "#!/bin/sh\nsleep 600 &\nmock-bot\n");
    let line = format!(
        "unshare --map-root-user --pid --kill-child --mount-proc matchline-adapter pentago --room \
         r --forever --server {} -- {bot}",
        server.address("lobby")
    );
    let mut container = Running::start(command(&line));
    server
        .adapter("pentago --room r --games 3 -- mock-bot")
        .finish()
        .success();
    for _ in 0..3 {
        container.stdout.until("match=*");
    }
    let adapter = run(&format!("ps -o pid= --ppid {}", container.id())).success();
    eventually("only the waiting bot is left", || {
        let states = run(&format!("ps -o stat= --ppid {}", adapter.trim())).stdout;
        states.lines().count() == 1 && !states.contains('Z')
    });
}

test_both_adapters! {
    an_error_on_stdout_is_shown_and_is_no_result,
}
