//! Mafia through the server, with directory bots.

use std::fs;

use matchline_protocol_tests::{
    AdapterKind, Server, assert_fits, root, script, test_both_adapters,
};

fn six_directory_bots_finish_a_game_through_six_adapters(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let example = fs::read_to_string(root().join("examples/mafia-directory/run")).unwrap();
    let runs = [
        ("ann", example.as_str()),
        (
            "bob",
            "#!/bin/sh\nsed -n 's/^Dawn.*/vote ann/p' < from_server > to_server\n",
        ),
        (
            "cat",
            "#!/bin/sh\ncat from_server >> heard; echo noise; \
             printf '\\r\\n say 2\\r\\nsay 3\\n' > to_server\n",
        ),
        (
            "dan",
            "#!/bin/sh\necho 'say 1' > to_server; echo oops >&2; exit 1\n",
        ),
        (
            "eve",
            "#!/bin/sh\ngrep -q Rise from_server && sleep 600; true\n",
        ),
        ("fay", "echo 'sya 4' > to_server\n"),
    ];
    let adapters = runs.map(|(name, run)| {
        script(&server.path(name).join("run"), run);
        let settings = "--set rounds=3 --set days=3 --run-timeout 2s";
        let path = server.path(name);
        server.adapter(&format!(
            "mafia --room r {settings} --dir {}",
            path.display()
        ))
    });
    let finished = adapters.map(|mut adapter| adapter.finish());
    assert!(
        finished
            .iter()
            .all(|run| run.code == Some(0) && !run.stdout.contains("fault=")),
        "{finished:#?}"
    );
    assert_fits(
        &finished[3].stderr,
        "*./run answered nothing*exit status 1*oops*",
    );
    assert_fits(&finished[4].stderr, "*took more than 2s*");
    assert_eq!(
        finished[5].stderr.matches("\"sya 4\" does nothing").count(),
        1
    );
    assert_eq!(
        fs::read_to_string(server.path("cat/players")).unwrap(),
        "ann\nbob\ncat\ndan\neve\nfay\n"
    );
    let heard = fs::read_to_string(server.path("cat/heard")).unwrap();
    assert_fits(&heard, "Rise and shine!*cat says \"I am the cop\"\n*");
    assert!(!heard.contains("dan says") && !heard.contains("cat says \"I am the doctor"));
}

fn two_matches_never_share_a_directory(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    script(&server.path("ann/run"), "#!/bin/sh\n");
    let arguments = format!("mafia --room r --dir {}", server.path("ann").display());
    let mut first = server.adapter(&arguments);
    first.stderr.until("*waiting*");
    assert_fits(
        &server.adapter(&arguments).finish().failure(1),
        "*in use by another match*",
    );
}

fn long_lived_bots_play_and_one_that_answers_the_names_is_warned(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    for bot in ["python3 examples/mafia.py", "matchline bot mafia"] {
        let played = server
            .adapter(&format!("mafia --vs house -- {bot}"))
            .finish();
        assert_eq!(played.stderr, "");
        assert!(!played.success().contains("fault="));
    }
    // The server can warn only of a line that it holds before its prompt. The slower adapter may
    // deliver each line just after one, unless the bot is two ahead.
    let early = match kind {
        AdapterKind::Full => "echo",
        AdapterKind::Python => r#"printf "\n\n""#,
    };
    let eager = server
        .adapter(&format!(
            "mafia --vs house -- sh -c '{early}; exec matchline bot mafia'"
        ))
        .finish();
    assert_eq!(
        eager
            .stderr
            .matches("do not answer the first block")
            .count(),
        1,
        "{eager:?}"
    );
}

test_both_adapters! {
    six_directory_bots_finish_a_game_through_six_adapters,
    two_matches_never_share_a_directory,
    long_lived_bots_play_and_one_that_answers_the_names_is_warned,
}
