//! What an author is told about a hand-in.

use matchline_protocol_tests::{
    AdapterKind, BOT, BotFolder, GameFolder, Server, assert_fits, run, test_both_adapters,
};

/// Asks each seat once, after a start that takes `slowness` seconds.
fn duel(slowness: u32) -> GameFolder {
    let referee = format!(
        "time.sleep({slowness})
replies = []
for seat in '01':
    say(send={{seat: ['go']}}, ask={{seat: {{}}}})
    replies += hear()[seat]['lines']
sum(map(int, replies))
say(end={{'scores': [0, 0], 'reason': 'done'}})"
    );
    GameFolder::duel("seats = 2", &referee)
}

fn what_git_tracks_is_kept_and_what_is_left_out_is_named(kind: AdapterKind) {
    let server = Server::start("--slots 1").using(kind);
    let folder = BotFolder::new(&[
        ("bot.sh", BOT),
        (".gitignore", "*.npy\nmodels/\n"),
        ("weights.npy", "trained"),
        ("untracked.npy", ""),
        ("models/best", ""),
        ("models/worst", ""),
    ]);
    let path = folder.path("").display().to_string();
    run(&format!(
        "sh -c 'cd {path} && git init -q && git add --force weights.npy models/best && \
         git config core.fsmonitor \"touch ran; false\" && python3 -m venv --without-pip env'"
    ))
    .success();
    let list = "--build 'find . -type f | LC_ALL=C sort; false' -- true";
    let by_organiser = run(&format!(
        "matchline submission add pentago bob {path} --data {} {list}",
        server.path("data").display()
    ));
    for told in [
        folder.submit_failing(&server, &format!("pentago --name ann {list}")),
        by_organiser.failure(1),
    ] {
        assert_fits(
            &told,
            "*as .gitignore says: models/worst, untracked.npy.*virtual environment: env/.*\
             as always: .git.*\n./.gitignore\n./bot.sh\n./models/best\n./weights.npy\nFAULT*",
        );
    }
    assert!(!folder.path("ran").exists());
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_fix_names_the_cause_and_can_be_read_again() {
    let mut server = Server::start("--slots 1");
    let recursion = "int deep(int n) { volatile char a[4096]; return a[n % 9] = deep(n + 1) + 1; }
                     int main(void) { return deep(0); }";
    let folder = BotFolder::new(&[
        ("deep.c", recursion),
        ("mine/bot.py", ""),
        ("mine/bot.c", ""),
    ]);
    let cases = [
        (
            "-- python3 bot.py",
            "there is no bot.py at the top*mine/bot.py. Use mine as",
        ),
        (
            "--build 'cc bot.c' -- ./a.out",
            "there is no bot.c at the top*mine/bot.c",
        ),
        (
            "-- python3.1 mine/bot.py",
            "the server has no python3.1; write python",
        ),
        (
            "--build 'cc deep.c' -- ./a.out",
            "look for a stack overflow",
        ),
    ];
    for (commands, fix) in cases {
        let told = folder.submit_failing(&server, &format!("pentago --name ann {commands}"));
        assert_fits(&told, &format!("*\nFIX: {fix}*"));
    }

    server = server.crash_and_start_with("--slots 0");
    let verdict = |who_and_which: &str| {
        server
            .adapter(&format!("pentago --name {who_and_which}"))
            .finish()
    };
    let first = verdict("ann --verdict 1").success();
    assert_fits(
        &first,
        "*FIX: there is no bot.py*\nversion=1 sha256=* status=failed\n",
    );
    assert_eq!(
        server.tool("submission verdict pentago ann@1").success(),
        first
    );
    assert_fits(
        &verdict("ann --verdict").success(),
        "*stack overflow*version=4 *",
    );
    assert_fits(&verdict("ann --verdict 5").failure(1), "*versions 1 to 4*");
    assert_fits(
        &verdict("bob --verdict").failure(1),
        "*bob has handed in no pentago bot*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_slow_referee_does_not_hide_the_bots_error() {
    let game = duel(2);
    let server = Server::start(&format!("--slots 1 --game {}", game.shown()));
    let told = BotFolder::new(&[("bot.py", "pritn(1)")])
        .submit_failing(&server, "duel --name ann -- python3 bot.py");
    assert_fits(&told, "*NameError: name 'pritn'*FIX: mend *");
    assert!(!told.contains("stalled"), "{told}");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_broken_referee_fails_a_version_only_once_another_has_passed() {
    let game = duel(0);
    let mut server = Server::start(&format!("--slots 1 --game {}", game.shown()));
    let folder = BotFolder::shell();
    let saying = |name, reply| {
        format!("duel --name {name} -- sh -c 'while read -r line; do echo {reply}; done'")
    };
    let mut odd = folder.begin_submitting(&server, &saying("eve", "inf"));
    odd.stderr.until("*cut short*the game's referee failed*");
    for _ in 0..5 {
        server
            .process
            .stderr
            .until("*the build of duel eve@1 was cut short*");
    }
    folder.submit(&server, &saying("ann", "1")).success();
    let told = odd.finish().failure(1);
    assert_fits(
        &told,
        "*FAULT: the game's referee fails again and again after this bot's replies*",
    );
    assert!(!told.contains("referee.py"), "{told}");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_upload_that_cannot_be_unpacked_fails_and_is_not_tried_for_ever() {
    let mut server = Server::start("--slots 0");
    let folder = BotFolder::shell();
    folder.write("zeros", vec![0; 4 << 20]);
    let arguments = "pentago --name ann -- sh bot.sh";
    folder
        .begin_submitting(&server, arguments)
        .stderr
        .until("*No worker is connected*");
    let config = server.path("smaller.toml");
    std::fs::write(&config, "hosting = { slots = 1, disk_megabytes = 1 }").unwrap();
    server = server.crash_and_start_with(&format!("--config {}", config.display()));
    server
        .process
        .stderr
        .until("*pentago ann@1 has its verdict*failed*");
}

test_both_adapters! {
    #[ignore = "needs bubblewrap; .ci/run runs it"]
    what_git_tracks_is_kept_and_what_is_left_out_is_named,
}
