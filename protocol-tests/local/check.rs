//! `matchline check`.

use std::fs;

use matchline_protocol_tests::{Running, assert_fits, command, root, run, script};
use tempfile::tempdir;

#[test]
fn check_passes_the_examples() {
    for game in ["pentago", "tankode", "mafia"] {
        assert_fits(
            &run(&format!(
                "matchline check {game} -- python3 examples/{game}.py"
            ))
            .success(),
            "*   > *PASS*",
        );
    }
}

#[test]
fn check_passes_a_directory_bot() {
    let scratch = tempdir().unwrap();
    script(
        &scratch.path().join("bob/run"),
        &fs::read_to_string(root().join("examples/mafia-directory/run")).unwrap(),
    );
    assert_fits(
        &run(&format!(
            "matchline check mafia --dir {}/bob",
            scratch.path().display()
        ))
        .success(),
        "*PASS*",
    );
}

#[test]
fn check_names_each_fault_and_its_fix() {
    let scratch = tempdir().unwrap();
    let directory = |name: &str, text: &str| {
        script(&scratch.path().join(name).join("run"), text);
        format!("mafia --dir {}", scratch.path().join(name).display())
    };
    let unexecutable = directory("plain", "#!/bin/sh\n");
    run(&format!(
        "chmod -x {}",
        scratch.path().join("plain/run").display()
    ))
    .success();
    let cases = [
        (
            "pentago -- sh -c 'mock-bot | sed s/x/x/'",
            "*FAULT: stdout is not flushed*FIX: flush*",
        ),
        (
            "pentago --set startup=5000 --set time=4000 -- sh -c 'sleep 2; mock-bot | sed s/x/x/'",
            "*FAULT: stdout is not flushed*",
        ),
        (
            "pentago -- mock-bot no-newline",
            "*FIX: end each reply with a newline*",
        ),
        (
            "pentago -- mock-bot debug",
            "*> considering 0,0*FIX: if this is debug text*stderr*",
        ),
        (
            "pentago -- mock-bot swapped",
            "*FIX: x and y may be swapped*",
        ),
        ("pentago -- mock-bot crash", "*FAULT: *exit status 3*"),
        (
            "tankode -- sh -c 'echo t red red red red red red; while read s; do echo 0 0 0; done'",
            "*five fields*this has 3*",
        ),
        (
            "tankode --set time=600000 -- sh -c 'echo t red red red red red red; while read s; do \
             sleep 1; echo 0 0 0 0 0; done'",
            "*too slow*",
        ),
        (
            "mafia -- sh -c 'echo; matchline bot mafia'",
            "*when no reply was due*",
        ),
        (
            &directory("typo", "#!/bin/sh\necho sya 1 > to_server\n"),
            "*FAULT: \"sya 1\" does nothing*",
        ),
        (
            &directory("loud", "#!/bin/sh\necho say 1\n"),
            "*on stdout*FIX: *> to_server*",
        ),
        (&directory("crlf", "#!/bin/sh\r\n"), "*CRLF*"),
        (&unexecutable, "*chmod +x*"),
    ];
    let checks = cases.map(|(arguments, verdict)| {
        (
            Running::start(command(&format!("matchline check {arguments}"))),
            verdict,
        )
    });
    for (mut check, verdict) in checks {
        let finished = check.finish();
        assert_fits(&finished.stdout, verdict);
        finished.failure(1);
    }
}
