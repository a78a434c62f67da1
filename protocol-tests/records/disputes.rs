//! What a bot saw, and the same match again on its author's machine.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use matchline_protocol_tests::{
    GameFolder, Proxy, Running, Server, assert_fits, command, fetch, objects, run, script, tee_to,
};

/// Runs a `matchline` command as an entrant, who has no data folder. `options` go before any `--`.
fn as_entrant(server: &Server, options: &str, rest: &str) -> matchline_protocol_tests::Finished {
    run(&format!(
        "matchline {options} --server http://{} {rest}",
        server.address("web")
    ))
}

#[test]
fn in_every_game_a_seat_is_shown_what_it_read_and_its_bot_never_departs() {
    let stones = GameFolder::stones();
    let server = Server::start(&format!("--game {}", stones.shown()));
    let built_in = |game| format!("matchline bot {game} --level random --seed 1");
    let first_choice = "while read -r line; do echo 1; done";
    fs::write(server.path("one.sh"), first_choice).unwrap();
    let games = [
        ("pentago", "pentago".into(), "", built_in("pentago")),
        (
            "tankode",
            "tankode".into(),
            "--set ticks=100",
            built_in("tankode"),
        ),
        ("mafia", "mafia".into(), "--set rounds=4", built_in("mafia")),
        (
            "stones",
            stones.shown(),
            "",
            format!("sh {}", server.path("one.sh").display()),
        ),
    ];
    for (id, (game, local_game, settings, bot)) in (1..).zip(games) {
        let heard = server.path("heard");
        let listening = format!("sh -c '{} | {bot}'", tee_to(&heard));
        server
            .adapter(&format!(
                "{game} --name ann --vs house {settings} -- {listening}"
            ))
            .finish()
            .success();
        let shown = as_entrant(&server, &format!("replay {id} --seat ANN --input"), "").success();
        // The bot may be killed before it has read the last lines.
        let heard = fs::read_to_string(heard).unwrap();
        assert!(
            !heard.is_empty() && shown.starts_with(&heard),
            "{game}: {shown}\nbut it read: {heard}"
        );
        assert_eq!(
            server
                .tool(&format!("replay {id} --seat ann --input"))
                .success(),
            shown
        );

        let again = as_entrant(
            &server,
            &format!("play {local_game} --from-match {id} --as ann"),
            &format!("-- {bot}"),
        );
        let again = again.success();
        let line = |start| {
            again
                .lines()
                .find_map(|line| line.strip_prefix(start))
                .unwrap_or_else(|| panic!("{again}"))
        };
        assert!(
            again.contains("never departs") && line("Recorded: ") == line("Now: "),
            "{game}: {again}"
        );
    }
    let exported = objects(&server.tool("export --prompts").success());
    assert_eq!(
        exported
            .iter()
            .map(|it| it["game"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["stones", "mafia", "tankode", "pentago"]
    );
    assert_eq!(exported[3]["moves"][0]["read"][0], "6");
    assert_eq!(
        exported[3]["moves"][0]["lines"],
        objects(&server.tool("replay 1 --json").success())[0]["moves"][0]["lines"]
    );
}

#[test]
fn a_lost_match_is_lost_again_and_a_mended_bot_departs_from_it() {
    let server = Server::start("");
    server
        .adapter("pentago --name ann --vs house -- mock-bot debug")
        .finish()
        .success();
    assert_fits(
        &as_entrant(&server, "replay 1 --seat ann", "").success(),
        "*< ------\n> considering 0,0\n# charged * ms, bank * ms\n\
         # FAULT bad-reply: ann *# loss: *",
    );
    let again = |bot| {
        as_entrant(
            &server,
            "play pentago --from-match 1 --as ann --no-clock",
            bot,
        )
        .success()
    };
    assert_fits(
        &again("-- mock-bot debug"),
        "*never departs*Now: loss by bad-reply*",
    );
    assert_fits(
        &again("-- mock-bot"),
        "*its reply 1.*recorded > considering 0,0\n*now > 0 0 3 1\n*ran out*",
    );
    assert_fits(
        &as_entrant(&server, "replay 1 --seat bob", "").failure(1),
        "*did not play*ann, house-strong*",
    );
    assert_fits(
        &as_entrant(&server, "replay 2", "").failure(1),
        "*no match 2*",
    );
    assert_fits(
        &as_entrant(&server, "play mafia --from-match 1 --as ann", "-- cat").failure(1),
        "*is of \"pentago\"*",
    );
}

#[test]
fn an_outage_and_the_round_trip_are_on_record() {
    let server = Server::start("");
    let proxy = Proxy::to(server.address("lobby"));
    let mut ann = server.player("ann", "pentago room=r");
    let mut adapter = server.adapter_at(&proxy.address, "pentago --name bob --room r -- mock-bot");
    ann.until("@start *");
    assert_fits(
        &fetch(&server, "/api/matches/1/seats/ann"),
        "HTTP/1.0 404 *still being played*",
    );
    proxy.go_silent();
    ann.send("0 0 3 1");
    ann.until("3");
    ann.send("@resign");
    adapter.finish().success();
    assert_fits(
        &server.tool("replay 1 --seat bob").success(),
        "*Round trip: * ms.*# * ms of an outage * were not charged\n> *",
    );
    assert_fits(&server.tool("replay 1 --verify").success(), "*verified*");
}

#[test]
fn a_directory_bot_takes_the_name_of_its_seat() {
    let server = Server::start("");
    let [played, mended] = ["ann", "mended"].map(|name| server.path(name));
    for folder in [&played, &mended] {
        script(
            &folder.join("run"),
            "#!/bin/sh\necho \"vote $(basename \"$PWD\")\" >to_server\n",
        );
    }
    server
        .adapter(&format!(
            "mafia --vs house --set rounds=2 --dir {}",
            played.display()
        ))
        .finish()
        .success();
    let again = as_entrant(
        &server,
        "play mafia --from-match 1 --as ann",
        &format!("--dir {}", mended.display()),
    );
    assert_fits(&again.success(), "*never departs*");
}

#[test]
fn a_site_that_has_moved_is_named_and_any_other_redirect_is_no_site() {
    for (location, told) in [
        (
            "https://new.invalid/api/matches/1/recording",
            "*has moved; give --server https://new.invalid\n",
        ),
        ("/login", "*does not answer as a Matchline site*"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let mut replay = Running::start(command(&format!("matchline replay 1 --server {address}")));
        let (mut stream, _) = listener.accept().unwrap();
        let mut request = BufReader::new(&stream).lines();
        assert!(request.any(|line| line.unwrap().is_empty()));
        write!(
            stream,
            "HTTP/1.1 301 Moved\r\nlocation: {location}\r\ncontent-length: 0\r\n\r\n"
        )
        .unwrap();
        assert_fits(&replay.finish().failure(1), told);
    }
}
