//! Referee programs that crash, hang, break the protocol or leave children.

use matchline_protocol_tests::{
    AdapterKind, GameFolder, assert_all_gone, assert_fits, eventually, json, test_both_adapters,
};

use super::duel::{CARELESS_REFEREE, pair, start_cup};

#[test]
fn a_broken_referee_costs_only_its_own_match_and_tells_only_the_organiser_why() {
    let referee = "mode = opening['settings']['mode']
print('a secret', file=sys.stderr, flush=True)
if mode == 'crash': sys.exit(3)
if mode == 'typo': say(aks={})
if mode == 'empty': say(end={'scores': [], 'reason': 'r'})
if mode == 'break': say(send={'0': ['a\\n@end']}, ask={'0': {}})
if mode == 'twice': say(ask={'0': {}}); say(ask={'0': {}})
time.sleep(100)";
    let game = GameFolder::duel("seats = 2\nsettings.mode.default = 'silent'", referee);
    let server = game.serve();
    let causes = [
        ("silent", "was silent for 10 s"),
        ("crash", "exit status 3"),
        ("typo", "unknown field `aks`"),
        ("empty", "one for each of the 2 seats"),
        ("break", "holds a line break"),
        ("twice", "when it was not its turn"),
    ];
    let mut matches = causes.map(|(mode, _)| {
        let mut players = ["a", "b"].map(|side| {
            server.player(
                &format!("{mode}{side}"),
                &format!("duel room={mode} mode={mode}"),
            )
        });
        players[0].until("@start *");
        players
    });
    server
        .adapter("pentago --vs house-random -- mock-bot")
        .finish()
        .success();
    for (index, (_, cause)) in causes.iter().enumerate() {
        for player in &mut matches[index] {
            let end = player.until("@end *");
            assert!(
                end.contains("result=aborted reason=referee-error") && !end.contains("secret"),
                "{end}"
            );
        }
        let id = index + 1;
        assert_fits(
            &server.tool(&format!("replay {id}")).success(),
            &format!("*{cause}*a secret*"),
        );
        assert!(
            !json(&server, &format!("/api/matches/{id}"))
                .to_string()
                .contains("secret")
        );
    }
}

#[test]
fn a_house_bot_that_crashes_loses_and_only_the_log_says_why() {
    let house = "house = ['sh', '-c', 'echo a secret >&2; exit 3']";
    let game = GameFolder::duel(&format!("seats = 2\n{house}"), CARELESS_REFEREE);
    let mut server = game.serve();
    let played = server.adapter("duel --vs house -- yes 1").finish();
    assert!(!format!("{}{}", played.stdout, played.stderr).contains("secret"));
    assert_fits(&played.success(), "match=1 result=win *");
    let log = &mut server.process.stderr;
    log.until("*house-strong stopped before the end of its match*exit status 3*id=1 *duel*");
    log.until("*a secret*");
}

#[test]
fn a_tournament_tries_a_broken_referee_three_times_and_pauses() {
    let game = GameFolder::duel("seats = 2", "sys.exit(1)");
    let server = game.serve();
    server
        .tool("tournament create cup --game duel --format knockout")
        .success();
    let _adapters = start_cup(&server);
    eventually("it paused", || {
        server
            .tool("tournament status cup")
            .success()
            .contains("is paused")
    });
    assert_fits(
        &server.tool("tournament status cup").success(),
        "*aborted 3 times (referee-error: *matchline replay 3*",
    );
}

#[test]
fn no_referee_outlives_its_match_or_the_server() {
    let scratch = tempfile::tempdir().unwrap();
    let ids = scratch.path().join("ids");
    let referee = "child = os.fork()
if child == 0: time.sleep(100)
open(IDS, 'w').write(f'{os.getpid()} {child}')
say(send={'0': ['go']}, ask={'0': {}})
time.sleep(100)";
    let game = GameFolder::duel("seats = 2", &format!("IDS = {ids:?}\n{referee}"));
    let mut server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.until("go");
    for player in [&mut ann, &mut bob] {
        player.send("@quit");
        player.rest();
    }
    assert_all_gone(&ids);
    let [mut ann, _bob] = pair(&server);
    ann.until("go");
    server.process.kill();
    assert_all_gone(&ids);
}

fn an_adapter_stops_after_a_few_aborted_matches_or_pauses_between_them(kind: AdapterKind) {
    let game = GameFolder::stones();
    std::fs::write(game.path.join("referee.py"), "raise SystemExit(3)").unwrap();
    let server = game.serve().using(kind);
    let stopped = server.adapter("stones --vs house-random -- cat").finish();
    assert_eq!(stopped.stdout.matches("result=aborted").count(), 3);
    assert_fits(
        &stopped.failure(1),
        "*3 matches in a row were aborted (referee-error: *",
    );
    let mut patient = server.adapter("stones --vs house-random --forever -- cat");
    for seconds in [1, 2] {
        patient.stderr.until(&format!(
            "*aborted (referee-error: *trying again in {seconds} s"
        ));
    }
}

test_both_adapters! {
    an_adapter_stops_after_a_few_aborted_matches_or_pauses_between_them,
}
