//! Clients that pass a limit are told which, and harm nobody else.

use matchline_protocol_tests::{Client, Running, Server, assert_fits, command, eventually};

#[test]
fn floods_are_cut_off() {
    let server = Server::with_config(
        "[limits]\nlines_ahead = 10\nignored_bytes = 50000\ncommands_per_second = 1",
    );
    for (flood, answer) in [
        (
            format!("@play tankode room=r\n{}", "0\n".repeat(11)),
            "*@error code=too-far-ahead *@bye\n",
        ),
        ("x".repeat(90_000), "*@error code=flood *@bye\n"),
        ("\n".repeat(2000), "*@error code=flood *@bye\n"),
        (
            "games\n".repeat(2000),
            "*@error code=too-fast *@error code=flood *@bye\n",
        ),
    ] {
        let mut client = server.client();
        client.send(&flood);
        assert_fits(&client.rest(), answer);
    }
}

#[test]
fn a_client_that_never_reads_is_dropped() {
    let mut server = Server::with_config("limits.commands_per_second = 1000000");
    let mut deaf = server.client();
    let _ = deaf.send_bytes("help mafia\n".repeat(40_000).as_bytes());
    server.process.stderr.until("*bytes unread*");
}

#[test]
fn addresses_are_limited_in_connections_names_logins_and_house_matches() {
    let limits = "connections_per_address = 2\nregistrations_per_hour = 1\n\
                  failed_logins_per_minute = 1\nhouse_matches_per_address = 1";
    let mut server = Server::with_config(&format!("[limits]\nexempt_loopback = false\n{limits}"));
    let _first = server.player("ann", "pentago vs=house");
    let mut second = server.client();
    assert_fits(
        &Client::connect(&server.address("lobby")).rest(),
        "@error code=server-full *\n@bye\n",
    );
    server
        .process
        .stderr
        .until("*limit on connections*127.0.0.1*");
    second.send("practice pentago\nregister a\nregister b\nlogin a 0\nlogin a 1");
    assert_fits(
        &second.rest(),
        "@error code=server-full *@ok *=too-many-registrations *=bad-token \
         *=too-many-logins *@bye\n",
    );
}

#[test]
fn an_address_cannot_fill_the_memory_with_game_lines() {
    let server =
        Server::with_config("[limits]\nexempt_loopback = false\ninput_megabytes_per_address = 1");
    let padded = format!("0{}0\n", " ".repeat(4000)).repeat(220);
    let [mut ann, mut bob] =
        ["ann", "bob"].map(|name| server.player(name, &format!("tankode room={name}")));
    ann.send(&format!("{padded}@games"));
    ann.until("@ok");
    bob.send(&padded);
    bob.until("@error code=flood *1 MiB*");
}

#[test]
fn the_silent_are_closed_on_every_port_but_a_waiting_player_is_not() {
    let server = Server::with_config("[limits]\nidle = '1s'\nhandshake = '500ms'");
    let mut waiting = server.player("ann", "pentago");
    let [mut lobby, mut tls, mut web] =
        ["lobby", "tls", "web"].map(|port| Client::connect(&server.address(port)));
    assert_fits(&lobby.rest(), "*@error code=idle *@bye\n");
    assert_eq!(tls.rest() + &web.rest(), "");
    let _bob = server.player("bob", "pentago");
    waiting.until("@start *");
}

#[test]
fn running_out_of_descriptors_is_survived() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Running::start(command(&format!(
        "sh -c 'ulimit -n 60; exec matchline serve --port 0 --data {}'",
        folder.path().display()
    )));
    let address = server
        .stdout
        .until("listening lobby *")
        .replace("listening lobby ", "");
    let mut ann = Client::connect(&address);
    ann.send("play pentago vs=house");
    ann.until("@start *");
    let crowd: Vec<_> = (0..60).map(|_| Client::connect(&address)).collect();
    server.stderr.until("*cannot accept*");
    ann.send("@resign");
    ann.until("@end *reason=resign*");
    drop(crowd);
    eventually("it accepts again", || {
        Client::connect(&address).line().is_some()
    });
}

#[test]
fn control_characters_reach_neither_a_player_nor_the_log() {
    let mut server = Server::start("");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| server.player(name, "pentago room=r"));
    ann.send("\x1b[2J\r\u{9b}\x07x");
    for line in [
        bob.until("@end *"),
        server.process.stderr.until("*bad-reply*"),
    ] {
        assert!(
            line.contains("[2J") && !line.contains(char::is_control),
            "{line}"
        );
    }
}

#[test]
fn house_bots_are_stopped_when_every_player_has_left() {
    let server = Server::start("");
    let held_order = "0 0 0 0 0 for 72000\n";
    for (id, command, last_lines) in [
        (1, "@play", ""),
        (2, "@play", "@hangup\n"),
        (3, "practice", held_order),
    ] {
        let mut ann = server.client();
        ann.send(&format!(
            "{command} tankode vs=house seats=16 ticks=72000 idle=0 charge=0 field=64x64"
        ));
        ann.until("@start *");
        ann.send_bytes(last_lines.as_bytes()).unwrap();
        if !last_lines.starts_with('@') {
            ann.end_input();
        }
        let result = if last_lines == held_order {
            "aborted"
        } else {
            "loss"
        };
        assert_fits(
            &ann.until("@end *"),
            &format!("*result={result} reason=abandoned *"),
        );
        let verdict = server.tool(&format!("replay {id} --verify")).success();
        let entries: usize = verdict.split(' ').nth(3).unwrap().parse().unwrap();
        // The held order begins before the server can know that its giver has gone.
        assert!(
            entries
                < if last_lines == held_order {
                    100_000
                } else {
                    1100
                },
            "{verdict}"
        );
    }
}
