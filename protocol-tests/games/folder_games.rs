//! Playing games from folders on a server.

use std::fs;

use matchline_protocol_tests::{
    AdapterKind, Client, GameFolder, Server, assert_fits, json, run, test_both_adapters,
};

use super::duel::pair;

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

fn nothing_that_a_referee_repeats_passes_for_a_control_line(kind: AdapterKind) {
    let referee = "say(ask={'0': {}})
say(send={'1': hear()['0']['lines']}, ask={'1': {}})
say(end={'scores': [0, 1], 'reason': 'echo', 'text': hear()['1']['lines'][0] + '\\n@bye'})";
    let game = GameFolder::duel("seats = 2", referee);
    let server = game.serve().using(kind);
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

fn a_chatty_engine_and_long_lines_pass_through_the_adapter(kind: AdapterKind) {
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
    let server = game.serve().using(kind);
    let mut adapters =
        [(); 2].map(|()| server.adapter(&format!("duel --room r -- python3 {}", engine.display())));
    for adapter in &mut adapters {
        assert_fits(&adapter.finish().success(), "* result=draw reason=heard *");
    }
}

#[test]
fn a_person_has_twenty_tries_at_each_prompt() {
    let game = GameFolder::stones();
    let server = game.serve();
    let mut person = server.client();
    person.send("practice stones");
    for last_try in ["1", "seven"] {
        person.until("@info text=Your choices: *");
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

test_both_adapters! {
    nothing_that_a_referee_repeats_passes_for_a_control_line,
    a_chatty_engine_and_long_lines_pass_through_the_adapter,
}
