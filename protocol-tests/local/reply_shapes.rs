//! `matchline check` on replies of several lines.

use matchline_protocol_tests::{GameFolder, Running, assert_fits, command, run};

/// Its clock is longer than any test waits.
fn asking_for(shape: &str) -> GameFolder {
    let referee = format!(
        "say(send={{'0': ['go'], '1': ['go']}}, ask={{'0': {shape}, '1': {shape}}})
hear()
say(end={{'scores': [0, 0], 'reason': 'done'}})"
    );
    GameFolder::duel("seats = 2\ntime = 600000", &referee)
}

#[test]
fn a_reply_that_is_never_finished_is_named_and_one_that_takes_long_is_waited_for() {
    let cases = [
        (
            "{'until': ''}",
            "echo move",
            "*FIX: end it with an empty line*",
        ),
        (
            "{'until': 'done'}",
            "echo move",
            "*FIX: *a line that starts with done*",
        ),
        ("{'lines': 2}", "echo move; echo", "*FIX: print 2 lines*"),
        (
            "{'until': 'done'}",
            "echo hmm; sleep 4; echo done",
            "*the result is a draw*PASS*",
        ),
    ];
    let checks = cases.map(|(shape, reply, verdict)| {
        let game = asking_for(shape);
        let check = Running::start(command(&format!(
            "matchline check {} --trial-time 15s -- sh -c 'while read -r go; do {reply}; done'",
            game.shown()
        )));
        (game, check, verdict)
    });
    for (_game, mut check, verdict) in checks {
        assert_fits(&check.finish().stdout, verdict);
    }
}

#[test]
fn a_go_engine_with_an_empty_line_too_many_or_too_few_fails_as_it_would_in_a_match() {
    let engine = |extra: &str| {
        format!(
            "sh -c 'while read -r word rest; do case $word in *genmove*) echo = pass; {extra};; \
             *) echo =;; esac; echo; done'"
        )
    };
    let check = |extra| {
        run(&format!(
            "matchline check examples/games/go -- {}",
            engine(extra)
        ))
    };
    assert_fits(&check("true").success(), "*PASS*");
    assert_fits(&check("echo").stdout, "*FAULT: *");
    let bare =
        run("matchline check examples/games/go -- sh -c 'while read -r line; do echo =; done'");
    assert_fits(&bare.stdout, "*FIX: end it with an empty line*");
}
