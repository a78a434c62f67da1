//! Games from folders on a server, with good referees and broken ones.

use std::fs;

use matchline_protocol_tests::{
    Client, GameFolder, Running, Server, assert_all_gone, assert_fits, eventually, json, run,
};

/// A referee that says `go` to seat 0, and ends in a draw whose text is the replies.
const ASKS_ONCE: &str = "say(send={'0': ['go']}, ask={'0': {}})
say(end={'scores': [0] * len(opening['players']), 'reason': 'heard', 'text': str(hear())})";

fn pair(server: &Server) -> [Client; 2] {
    let mut players = ["ann", "bob"].map(|name| server.player(name, "duel room=r"));
    for player in &mut players {
        player.until("@start *");
    }
    players
}

/// Enters two bots that repeat what they read in the tournament `cup`, and starts it.
fn start_cup(server: &Server) -> [Running; 2] {
    let mut adapters = ["ann", "bob"]
        .map(|name| server.adapter(&format!("duel --name {name} --tournament cup -- cat")));
    for adapter in &mut adapters {
        adapter.stderr.until("*entered in cup*");
    }
    server.tool("tournament start cup").success();
    adapters
}

#[test]
fn a_tournament_is_played_and_outlives_its_folder() {
    let game = GameFolder::stones();
    let server = game.serve();
    server
        .tool("tournament create cup --game stones --format round-robin --games 2")
        .success();
    server
        .tool("tournament create later --game stones --format swiss")
        .success();
    let bot = |name, level| {
        let command = format!("matchline bot {} --level {level}", game.shown());
        let mut adapter = server.adapter(&format!(
            "stones --name {name} --tournament cup -- {command}"
        ));
        adapter.stderr.until("*entered in cup*");
        adapter
    };
    let mut adapters = [bot("ann", "strong"), bot("bob", "random")];
    server.tool("tournament start cup").success();
    for adapter in &mut adapters {
        assert_eq!(
            adapter
                .finish()
                .success()
                .matches("reason=last-stone")
                .count(),
            2
        );
    }
    let verify = format!("replay 1 --verify --game {}", game.shown());
    assert_fits(
        &server.tool(&verify).success(),
        "match 1 verified: * give last-stone, as stored\n",
    );
    game.edit("referee.py", "[1, 0] if mover == 0", "[1, 0] if mover == 1");
    assert_fits(
        &server.tool(&verify).failure(1),
        "*not verified: the referee comes to another result*",
    );

    let standings = server.tool("tournament standings cup --json").success();
    drop(game);
    let server = server.crash();
    assert_eq!(
        server.tool("tournament standings cup --json").success(),
        standings
    );
    assert_fits(&server.tool("replay 1").success(), "*took the last stone*");
    assert_fits(
        &server.tool("tournament status later").success(),
        "*cannot go on*there is no game*",
    );
    assert_eq!(
        json(&server, "/api/matches?game=stones")["matches"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_fits(
        json(&server, "/api/matches/1/frames")["frames"][0]["text"]
            .as_str()
            .unwrap(),
        "o o *",
    );
}

#[test]
fn a_person_gets_hints_and_a_second_try_and_a_raw_port_plays_the_house() {
    let game = GameFolder::stones();
    let table = format!("[games.stones]\nfolder = '{}'\nport = 0", game.shown());
    let server = Server::with_config(&format!("house.after = '0s'\n{table}"));
    let mut person = server.client();
    person.send("help stones");
    person.until("@info text=*Whoever takes the last stone wins.*");
    person.send("practice stones");
    person.until("@info text=The pile has *");
    person.send("seven");
    person.until("@info text=Try again: take from 1 to 3 stones");
    person.send("1");
    person.until("@info text=The pile has *");
    person.send("resign");
    person.until("@end * result=loss reason=resign *");

    let mut raw = Client::connect(&server.address("stones"));
    raw.expect("* 3");
    raw.send("seven");
    assert_eq!(raw.rest(), "");
    assert_fits(
        &server.tool("matches --limit 1").success(),
        "*stones*illegal-move*",
    );
}

#[test]
fn nothing_that_a_referee_repeats_passes_for_a_control_line() {
    let referee = "say(ask={'0': {}})
say(send={'1': hear()['0']['lines']}, ask={'1': {}})
say(end={'scores': [0, 1], 'reason': 'echo', 'text': hear()['1']['lines'][0] + '\\n@bye'})";
    let game = GameFolder::duel("seats = 2", referee);
    let server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.send("@@end result=win");
    bob.expect("@@end result=win");
    bob.send("x");
    bob.expect("@end * reason=echo * text=x\\*@bye");

    let mut ann = server.player("cat", "duel room=r");
    let mut parrot = server.adapter("duel --room r -- cat");
    ann.send("@@bye");
    assert_fits(
        &parrot.finish().success(),
        "* result=win reason=echo * text=@bye*",
    );
}

#[test]
fn a_chatty_engine_and_long_lines_pass_through_the_adapter() {
    let referee = "for turn in range(30):
    say(send={seat: ['x' * 100000] for seat in '01'}, ask={seat: {'until': 'best', 'last': True} \
                   for seat in '01'})
    assert [reply['lines'] for reply in hear().values()] == [['best ' + 'x' * 100000]] * 2
say(end={'scores': [1, 1], 'reason': 'heard'})";
    let game = GameFolder::duel("seats = 2\nline_bytes = 200000", referee);
    let engine = game.path.join("engine.py");
    fs::write(
        &engine,
        "while True:\n    line = input()\n    print('info\\n' * 700 + 'best', line, flush=True)",
    )
    .unwrap();
    let server = game.serve();
    let mut adapters =
        [(); 2].map(|()| server.adapter(&format!("duel --room r -- python3 {}", engine.display())));
    for adapter in &mut adapters {
        assert_fits(&adapter.finish().success(), "* result=draw reason=heard *");
    }
}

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
    let referee = "child = os.fork()
if child == 0: time.sleep(100)
open('ids', 'w').write(f'{os.getpid()} {child}')
say(send={'0': ['go']}, ask={'0': {}})
time.sleep(100)";
    let game = GameFolder::duel("seats = 2", referee);
    let mut server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.until("go");
    for player in [&mut ann, &mut bob] {
        player.send("@quit");
        player.rest();
    }
    assert_all_gone(&game.path.join("ids"));
    let [mut ann, _bob] = pair(&server);
    ann.until("go");
    server.process.kill();
    assert_all_gone(&game.path.join("ids"));
}

#[test]
fn matches_past_the_limit_wait_for_a_referee() {
    let game = GameFolder::duel(
        "seats = 2",
        "open('starts', 'a').write('x')\nsay(send={'0': ['go']}, ask={'0': {}})\nhear()",
    );
    let server = Server::with_config(&format!(
        "limits.referees = 1\ngames.duel.folder = '{}'",
        game.shown()
    ));
    let [mut ann, _bob] = pair(&server);
    ann.until("go");
    let [mut cat, _dan] = ["cat", "dan"].map(|name| server.player(name, "duel room=s"));
    cat.until("@start *");
    server
        .adapter("pentago --vs house-random -- mock-bot")
        .finish()
        .success();
    assert_eq!(fs::read_to_string(game.path.join("starts")).unwrap(), "x");
    ann.send("@resign");
    cat.until("go");
}

/// Seats that many players in a room of `duel`, under the names ROOM0, ROOM1 and so on.
fn fill_room<const SEATS: usize>(server: &Server, room: &str) -> [Client; SEATS] {
    let play = format!("duel room={room} seats={SEATS}");
    std::array::from_fn(|seat| server.player(&format!("{room}{seat}"), &play))
}

#[test]
fn visitors_cannot_take_the_referees_that_are_kept_for_tournaments() {
    let game = GameFolder::duel("seats = [2, 3]", ASKS_ONCE);
    let server = Server::with_config(&format!(
        "limits.referees = 2\ngames.duel.folder = '{}'",
        game.shown()
    ));
    let mut playing = fill_room::<2>(&server, "a");
    playing[0].until("go");
    let mut waiting = fill_room::<2>(&server, "b");
    waiting[0].until("@info warning=waiting *");
    server
        .tool("tournament create cup --game duel --format round-robin --games 1")
        .success();
    let mut adapters = start_cup(&server);
    assert_fits(
        &adapters[0].finish().success(),
        "* result=draw reason=heard *",
    );
}

#[test]
fn an_address_has_only_so_many_seats_in_the_public_queues() {
    let game = GameFolder::duel("seats = 2", ASKS_ONCE);
    let limits = "limits.exempt_loopback = false\nlimits.folder_seats_per_address = 2";
    let server = Server::with_config(&format!("{limits}\ngames.duel.folder = '{}'", game.shown()));
    let [mut ann, _bob] = ["ann", "bob"].map(|name| server.player(name, "duel"));
    ann.until("@start *");
    let mut third = server.client();
    third.send("play duel");
    third.until("@error code=server-full *");
    third.send("play pentago");
    third.until("@queued game=pentago *");
    ann.send("@resign");
    ann.until("@end *");
    ann.send("@play duel");
    ann.until("@queued game=duel *");
}

#[test]
fn a_match_that_waits_for_a_referee_can_be_left() {
    for faults in ["end", "referee"] {
        let game = GameFolder::duel(&format!("seats = [2, 3]\nfaults = '{faults}'"), ASKS_ONCE);
        let server = Server::with_config(&format!(
            "limits.referees = 1\ngames.duel.folder = '{}'",
            game.shown()
        ));
        let mut playing = fill_room::<2>(&server, "a");
        playing[0].until("go");
        let [mut resigner, _opponent] = fill_room(&server, "b");
        resigner.until("@start *");
        resigner.send("@resign");
        resigner.until("@end * result=loss reason=resign *");
        let [mut dropper, mut opponent] = fill_room(&server, "c");
        dropper.until("@info warning=waiting text=*referee*");
        drop(dropper);
        opponent.until("@end * result=win reason=disconnect *");
        assert_fits(&server.tool("replay 2").success(), "*b0 resigned*");
        assert_fits(
            &server
                .tool(&format!("replay 2 --verify --game {}", game.shown()))
                .success(),
            "*verified*",
        );
    }
}

#[test]
fn house_bots_do_not_wait_for_a_referee_by_themselves() {
    let game = GameFolder::duel(
        "seats = [2, 3]\nfaults = 'referee'\nhouse = ['cat']",
        ASKS_ONCE,
    );
    let server = Server::with_config(&format!(
        "limits.referees = 1\ngames.duel.folder = '{}'",
        game.shown()
    ));
    let mut playing = fill_room::<2>(&server, "a");
    playing[0].until("go");
    let mut ann = server.player("ann", "duel vs=house seats=3");
    ann.until("@info warning=waiting *");
    ann.send("@resign");
    ann.until("@end * result=loss reason=abandoned *");
}

#[test]
fn a_referee_learns_who_left_while_the_match_waited_for_it() {
    let game = GameFolder::duel("seats = [2, 3]\nfaults = 'referee'", ASKS_ONCE);
    let server = Server::with_config(&format!(
        "limits.referees = 1\ngames.duel.folder = '{}'",
        game.shown()
    ));
    let mut playing = fill_room::<2>(&server, "a");
    playing[0].until("go");
    let [mut first, _second, mut third] = fill_room(&server, "b");
    third.until("@start *");
    third.send("@resign");
    third.until("@out reason=resign");
    playing[0].send("x");
    first.until("go");
    first.send("x");
    first.until("@end * result=draw reason=heard * text=*'2': {'fault': 'resign'}*");
    assert_fits(
        &server
            .tool(&format!("replay 2 --verify --game {}", game.shown()))
            .success(),
        "*verified*",
    );
}

#[test]
fn a_person_has_twenty_tries_at_each_prompt() {
    let game = GameFolder::stones();
    let server = game.serve();
    let mut person = server.client();
    person.send("practice stones");
    for last_try in ["1", "seven"] {
        person.until("@info text=The pile has *");
        for _ in 0..19 {
            person.send("seven");
            person.expect("@info text=Try again: *");
        }
        person.send(last_try);
    }
    person.until("@end * result=loss reason=illegal-move *20 tries*");
}

#[test]
fn a_bad_manifest_stops_the_server_and_names_its_line() {
    let game = GameFolder::duel("seats = 1", "");
    let serve = format!(
        "matchline serve --port 0 --data {0}/data --game {0}",
        game.shown()
    );
    assert_fits(
        &run(&serve).failure(1),
        "*game.toml: line 4: seats go from 2 to 24*",
    );
}
