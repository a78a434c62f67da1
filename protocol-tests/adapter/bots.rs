//! The adapter, with bots as they really are.

use std::fs;
use std::net::SocketAddr;

use matchline_protocol_tests::{
    AdapterKind, Running, Server, assert_all_gone, assert_fits, command, objects, run, script,
    test_both_adapters,
};
use socket2::{Domain, Socket, Type};

fn the_example_bots_play_100_matches_with_even_seats(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let c_bot = server.path("bot").display().to_string();
    let log = server.path("log");
    run(&format!("cc -Wall -Werror -o {c_bot} examples/pentago.c")).success();
    let python = run("python3 -c 'import sys; print(sys.executable)'").success();
    let adapters = [
        Running::start(command(&format!(
            "matchline-adapter pentago --server {} --games 100 --transcript {} -- {c_bot}",
            server.address("lobby"),
            log.display()
        ))),
        server.adapter(&format!(
            "pentago --name python --games 100 -- {} -S examples/pentago.py",
            python.trim()
        )),
    ];
    for mut adapter in adapters {
        let results = adapter.finish().success();
        assert_eq!(
            (
                results.matches("result=").count(),
                results.matches("fault=").count()
            ),
            (100, 0)
        );
    }
    let log = fs::read_to_string(log).unwrap();
    assert_eq!(log.matches(" seat=0 ").count(), 50);
    assert_fits(&log, "* < ------\n* > * # @end *");
}

fn awkward_bots_finish_their_games(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    for bot in [
        "mock-bot sloppy noisy slow-start deaf",
        "matchline bot pentago --level random",
    ] {
        let result = server
            .adapter(&format!("pentago --vs house-random -- {bot}"))
            .finish()
            .success();
        assert!(
            result.starts_with("match=") && !result.contains("fault="),
            "{bot}: {result}"
        );
    }
}

fn each_way_of_failing_is_explained(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    for (habit, result, advice) in [
        (
            "hang",
            "*fault=timeout *",
            "*your bot printed nothing: is stdout flushed?*",
        ),
        ("no-newline", "*fault=timeout *", "*end with a newline?*"),
        (
            "crash",
            "*fault=disconnect *",
            "*exit status 3*index out of \\u{1b}[31mrange*",
        ),
        ("endless", "*fault=bad-reply *\"and on\"*", ""),
        ("commands", "*fault=bad-reply *\"@resign\"*", ""),
    ] {
        let clock = if result.contains("timeout") {
            "--set time=1500 --set startup=0"
        } else {
            ""
        };
        let played = server
            .adapter(&format!(
                "pentago --vs house {clock} --games 2 -- mock-bot {habit}"
            ))
            .finish();
        assert_fits(&played.stderr, advice);
        assert_fits(&played.success(), &format!("{result}\n{result}\n"));
    }
}

fn a_bot_that_crashes_in_every_match_is_not_too_fast_for_the_server(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let results = server
        .adapter("pentago --vs house --games 500 -- sh -c 'read a; exit 1'")
        .finish()
        .success();
    assert_eq!(results.matches("fault=disconnect").count(), 500);
}

fn only_a_bot_that_owes_a_reply_is_asked_about_flushing(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let mut first = server.adapter("pentago --room r -- mock-bot hang");
    first.stderr.until("*waiting*");
    let mut second = server.adapter("pentago --room r -- mock-bot");
    first.stderr.until("*is stdout flushed?");
    first.signal("TERM");
    assert_eq!(second.finish().stderr, "");
}

fn a_command_that_cannot_start_is_never_queued(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let crlf = script(&server.path("crlf"), "#!/bin/sh\r\nmock-bot\r\n");
    for (bot, advice) in [
        (
            "./no-such-bot",
            "*cannot start ./no-such-bot*check the path*",
        ),
        ("examples/pentago.c", "*chmod +x*"),
        ("checks/rehearsals/bots/held.py", "*as in python3 checks/*"),
        (&crlf, "*CRLF*"),
        (
            "sh -c 'exec >&-; sleep 600'",
            "*before any match*closed its stdout*",
        ),
        ("sh missing.sh", "*before any match*exit status*missing.sh*"),
    ] {
        assert_fits(
            &server
                .adapter(&format!("pentago -- {bot}"))
                .finish()
                .failure(1),
            advice,
        );
    }
}

fn wrong_servers_and_wrong_usage_are_explained(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    // The port refuses connections, and no other test's server can take it meanwhile.
    let deaf = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    deaf.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into())
        .unwrap();
    let nowhere = deaf.local_addr().unwrap().as_socket().unwrap().to_string();
    assert_fits(
        &server
            .adapter_at(&nowhere, "pentago -- mock-bot")
            .finish()
            .failure(1),
        "*no server answers at*",
    );
    assert_fits(
        &server.adapter("chess -- mock-bot").finish().failure(1),
        "*no game \"chess\"*pentago*",
    );
    assert_fits(
        &server
            .adapter("pentago --set time=1 -- mock-bot")
            .finish()
            .failure(2),
        "*--room*",
    );
}

/// Starts a command with no signal ignored. Tests that were started by `nohup`, or as a script's
/// background job, would otherwise pass on what is ignored for them.
const WITH_DEFAULT_SIGNALS: &str = "python3 -c 'import os, signal, sys
for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGPIPE:
    signal.signal(number, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])'";

fn an_adapter_under_nohup_plays_on_after_a_hangup(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let mut rival = server.player("rival", "pentago room=r");
    let mut adapter = server.adapter_under("nohup", "pentago --room r -- mock-bot");
    rival.until("@start *");
    adapter.signal("HUP");
    rival.send("0 0 3 1");
    rival.until("3");
    rival.send("@resign");
    assert_fits(&rival.until("@end *"), "*reason=resign*");
    adapter.finish().success();
}

fn no_process_outlives_its_match_or_the_adapter(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    for signal in [None, Some("INT"), Some("TERM"), Some("HUP"), Some("QUIT")] {
        let ids = server.path("ids");
        let escapee = if cfg!(target_os = "linux") {
            "setsid sleep 600"
        } else {
            "sleep 600"
        };
        let text = format!(
            "#!/bin/sh\nsleep 600 &\nA=$!\n{escapee} &\necho $$ $A $! > {}\nmock-bot deaf\n",
            ids.display()
        );
        let wrapper = script(&server.path("wrapper"), &text);
        let mut rival = server.player("rival", "pentago room=r");
        let mut adapter = server.adapter_under(
            WITH_DEFAULT_SIGNALS,
            &format!("pentago --room r --forever -- {wrapper}"),
        );
        rival.send("0 0 3 1");
        rival.until("3");
        let first_ids = server.path("first-ids");
        fs::rename(&ids, &first_ids).unwrap();
        match signal {
            Some(signal) => adapter.signal(signal),
            None => rival.send("@resign"),
        }
        assert_fits(
            &rival.until("@end *"),
            if signal.is_some() {
                "*reason=disconnect*"
            } else {
                "*reason=resign*"
            },
        );
        assert_all_gone(&first_ids);
        if signal.is_none() {
            adapter.signal("TERM");
        }
        adapter.finish().failure(130);
        rival.send("@quit");
        rival.rest();
    }
}

#[test]
fn jobs_share_the_games_and_take_turns_at_the_seats() {
    let server = Server::start("");
    let results = server
        .adapter("pentago --name ann --vs house-random --games 6 --jobs 3 --rotate -- mock-bot")
        .finish();
    assert_eq!(results.success().lines().count(), 6);
    let matches = objects(&server.tool("matches --json").success());
    let with_ann_in = |seat: usize| {
        matches
            .iter()
            .filter(|played| played["players"][seat] == "ann")
            .count()
    };
    assert_eq!([with_ann_in(0), with_ann_in(1)], [3, 3]);
}

#[test]
fn jobs_wait_at_the_same_time() {
    let server = Server::start("--house-after never");
    let _adapter = server.adapter("pentago --name ann --games 2 --jobs 2 -- mock-bot");
    let mut opponents = ["bob", "cy"].map(|name| server.player(name, "pentago"));
    for opponent in &mut opponents {
        opponent.until("@start *");
    }
}

fn a_given_token_is_saved_and_a_refusal_leaves_no_file(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let token = server.tool("player token ann").success();
    let token = token.split_whitespace().next_back().unwrap();
    let files = || {
        matchline_protocol_tests::run(&format!("find {} -type f", server.path("config").display()))
            .success()
    };
    assert_fits(
        &server
            .adapter("pentago --name ann --vs house -- mock-bot")
            .finish()
            .failure(1),
        "*--token*",
    );
    server
        .adapter("--name ann --token wrong")
        .finish()
        .failure(1);
    assert_eq!(files(), "");
    server
        .adapter(&format!("--name ann --token ' {token} '"))
        .finish()
        .success();
    server
        .adapter("pentago --name ann --vs house-random -- mock-bot")
        .finish()
        .success();
}

test_both_adapters! {
    the_example_bots_play_100_matches_with_even_seats,
    awkward_bots_finish_their_games,
    each_way_of_failing_is_explained,
    a_bot_that_crashes_in_every_match_is_not_too_fast_for_the_server,
    only_a_bot_that_owes_a_reply_is_asked_about_flushing,
    a_command_that_cannot_start_is_never_queued,
    wrong_servers_and_wrong_usage_are_explained,
    an_adapter_under_nohup_plays_on_after_a_hangup,
    no_process_outlives_its_match_or_the_adapter,
    a_given_token_is_saved_and_a_refusal_leaves_no_file,
}
