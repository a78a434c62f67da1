//! The orders that cannot be undone ask at a terminal. Those that strike out results show what
//! would go.

use matchline_protocol_tests::{Finished, Running, Server, assert_fits, command, objects};

use super::course::Course;

/// Runs a command at a terminal, and types its first argument when it is asked a question.
const TERMINAL: &str = "
import os, pty, sys
child, terminal = pty.fork()
if child == 0: os.execvp(sys.argv[2], sys.argv[2:])
shown = b''
try:
    while piece := os.read(terminal, 4096):
        shown += piece
        if shown.endswith(b'[y/N] '): os.write(terminal, sys.argv[1].encode())
except OSError: pass
print(shown.decode().replace('\\r', ''))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
";

fn at_terminal(server: &Server, order: &str, keys: &str) -> Finished {
    command_at_terminal(server, &format!("tournament {order}"), keys)
}

fn command_at_terminal(server: &Server, order: &str, keys: &str) -> Finished {
    let mut python = command("python3 -c");
    python.args([TERMINAL, keys, "matchline"]);
    python
        .args(order.split(' '))
        .arg("--data")
        .arg(server.path("data"));
    Running::start(python).finish()
}

/// The numbers of the matches that are void.
fn voided(server: &Server) -> Vec<u64> {
    let matches = objects(&server.tool("matches --json").success());
    let voided = matches.iter().rev().filter(|played| played["void"] == true);
    voided
        .map(|played| played["match"].as_u64().unwrap())
        .collect()
}

/// A finished knockout of four, whose top seed `gone` was withdrawn at the start. So
/// match 1 is the other semi-final, and match 2 the final. The first to move always loses.
fn knockout_without_its_top_seed() -> Server {
    let server = Server::start("");
    server
        .tool("tournament create cup --game pentago --format knockout")
        .success();
    server.tool("player token gone").success();
    server.tool("tournament enter cup gone").success();
    let mut adapters = ["ann", "bob", "cat"].map(|name| {
        let mut adapter = server.adapter(&format!(
            "pentago --name {name} --tournament cup -- mock-bot debug"
        ));
        adapter.stderr.until("*entered in cup*");
        adapter
    });
    server.tool("tournament start cup").success();
    server.tool("tournament withdraw cup gone").success();
    for adapter in &mut adapters {
        adapter.finish();
    }
    assert_fits(
        &server.tool("tournament status cup").success(),
        "*is finished*",
    );
    server
}

#[test]
fn nothing_is_struck_out_at_a_terminal_without_a_yes() {
    let server = knockout_without_its_top_seed();
    let standings = server.tool("tournament standings cup").success();
    for (order, struck) in [
        ("void cup 1", "*struck out:\nmatch*\n1 *ann*\n2 *cat*"),
        (
            "reinstate cup gone",
            "*struck out:\nmatch*result\nwalkover *gone 0*\n2 *cat*",
        ),
    ] {
        for keys in ["n\n", "\n", "\x04"] {
            let asked = at_terminal(&server, order, keys);
            assert_fits(
                &asked.stdout,
                &format!("{struck}[y/N]*nothing was changed*"),
            );
            asked.failure(1);
        }
        let dry_run = server.tool(&format!("tournament {order} --dry-run"));
        assert_fits(&dry_run.success(), struck);
    }
    assert_eq!(server.tool("tournament standings cup").success(), standings);
    assert!(voided(&server).is_empty());

    at_terminal(&server, "reinstate cup gone", "Y\n").success();
    assert_eq!(voided(&server), [2]);
    let unasked = at_terminal(&server, "void cup 1 --yes", "n\n").success();
    assert!(unasked.contains("struck out:") && !unasked.contains("[y/N]"));
    assert_eq!(voided(&server), [1, 2]);
}

#[test]
fn no_tournament_season_or_file_is_ended_at_a_terminal_without_a_yes() {
    let server = knockout_without_its_top_seed();
    server.tool("tournament clone cup next").success();
    let list = server.path("class.csv");
    std::fs::write(&list, "my class").unwrap();
    let marks = format!("tournament marks cup {}", list.display());
    let state = || {
        [
            server.tool("tournament list").success(),
            server.tool("season list").success(),
            std::fs::read_to_string(&list).unwrap(),
        ]
    };
    for (index, order) in ["tournament cancel next", "season start", &marks]
        .into_iter()
        .enumerate()
    {
        let before = state();
        command_at_terminal(&server, order, "n\n").failure(1);
        assert_eq!(state(), before);
        command_at_terminal(&server, &format!("{order} --yes"), "n\n").success();
        assert_ne!(state()[index], before[index]);
    }
}

#[test]
fn a_script_is_shown_what_goes_and_is_not_asked() {
    let server = knockout_without_its_top_seed();
    let order = server.tool("tournament void cup 1");
    assert_fits(
        &order.stderr,
        "These results would be struck out:*\n1 *\n2 *",
    );
    order.success();
    assert_eq!(voided(&server), [1, 2]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_asks_only_if_it_strikes_out_a_result() {
    let course = Course::with_students(&["ann"]);
    course.register("bob");
    course.announce("final", "--games 2");
    course.play("final");
    let server = &course.server;
    assert!(
        !at_terminal(server, "extend final bob 1h", "n\n")
            .success()
            .contains("[y/N]")
    );
    at_terminal(server, "extend final ann 1h", "n\n").failure(1);
    assert!(voided(server).is_empty());
    at_terminal(server, "extend final ann 1h", "yes\n").success();
    assert_eq!(voided(server), [1, 2]);
}
