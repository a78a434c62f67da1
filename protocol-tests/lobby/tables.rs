//! What a page relies on: a room by its name, the table after a match, and a seat's view as values.

use matchline_protocol_tests::{Client, GameFolder, Server, assert_fits};

fn person(server: &Server, name: &str) -> Client {
    let mut client = server.client();
    client.send(&format!("login {name}"));
    client.expect("@ok *");
    client
}

/// Ann and Bob, after a match of theirs.
fn at_a_table(server: &Server, mut ann: Client) -> [Client; 2] {
    let mut bob = person(server, "bob");
    ann.send("meet pentago room=r");
    ann.until("@queued *");
    bob.send("join r");
    ann.until("@start *");
    ann.send("@resign");
    for client in [&mut ann, &mut bob] {
        client.until("@end *");
        client.send("hearers");
        client.until("@ok in=match *");
    }
    [ann, bob]
}

#[test]
fn a_private_room_is_found_and_joined_only_by_its_name_and_while_it_is_open() {
    let server = Server::start("");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| person(&server, name));
    bob.send("rooms den\njoin den");
    bob.expect("@error code=no-room *");
    bob.expect("@error code=no-room *");
    ann.send("manual on\nplay mafia room=den rounds=7 seed=5");
    ann.until("@queued *");
    bob.send("rooms\nrooms den\njoin den");
    bob.expect("@room game=mafia players=ann seats=6 text=*");
    bob.expect("@ok");
    let room = bob.expect("@room game=mafia players=ann seats=6 preset=seed *rounds=7 *name=den *");
    assert!(!room.contains("seed=5"), "{room}");
    bob.until("@queued game=mafia waiting=2 seats=6");
}

#[test]
fn talk_after_a_match_stays_at_its_table_until_one_leaves() {
    let server = Server::start("");
    let mut stranger = person(&server, "cat");
    let [mut ann, mut bob] = at_a_table(&server, person(&server, "ann"));
    ann.send("hearers\nsay secret\nrematch\nsay still secret\nleave\nleave wait\nsay and this");
    ann.expect("@ok in=match count=1 players=bob *");
    for text in ["secret", "still secret", "and this"] {
        assert_fits(&bob.until("@said *"), &format!("* in=match text={text}"));
    }
    ann.send("leave\nsay-in match late secret\nsay-in lobby hello");
    ann.until("@error code=no-chat text=you are in the lobby now*");
    for client in [&mut stranger, &mut bob] {
        assert_eq!(
            client.until("@said *"),
            "@said from=ann in=lobby text=hello"
        );
    }
}

#[test]
fn a_table_outlasts_a_broken_connection() {
    let server = Server::start("");
    let mut ann = person(&server, "ann");
    ann.send("resumable");
    let granted = ann.expect("@ok secret=*");
    let secret = granted.split([' ', '=']).nth(2).unwrap();
    let [mut ann, mut bob] = at_a_table(&server, ann);
    ann.end_input();
    ann.rest();
    bob.send("rematch");
    bob.expect("@ok name=bob");
    let mut back = server.client();
    back.send(&format!("resume {secret} 0"));
    back.until("@challenged from=bob *");
}

#[test]
fn a_page_gets_values_in_place_of_explanations() {
    let stones = GameFolder::stones();
    let server = stones.serve();
    let mut page = server.client();
    page.send("@view on\n@practice pentago");
    let prompt = page.read_up_to("@asked *");
    assert!(!prompt.contains("@info"), "{prompt}");
    // Ten minutes, the bank, and the time to start.
    assert_fits(
        &prompt,
        "*\n@view text={\"rows\":[\"------\",*]}\n@asked ms=665000\n",
    );
    for line in ["9 9 9 9", "help"] {
        page.send(line);
        page.expect("@refused text=*");
    }
    page.send("0 0 3 1");
    page.expect("@answered");
    page.send("@resign");
    page.until("@end *");
    page.send("1 1 3 1\n@practice stones");
    page.expect("@ok name=*");
    assert_fits(
        &page.read_up_to("@asked *"),
        "*\n@choice text=1\n@choice text=2\n@choice text=3\n@asked ms=*",
    );

    let mut typist = server.client();
    typist.send("plain\npractice stones");
    typist.until("Your choices: 1, 2, 3");
    let mut bot = server.player("bot", "stones vs=house");
    bot.until("* 3");
    bot.send("@resign");
    assert!(!bot.read_up_to("@end *").contains("choice"));
}

#[test]
fn help_gives_the_settings_of_this_servers_queue() {
    let server = Server::with_config("[games.pentago]\ntime = 5000");
    let mut client = server.client();
    client.send("help pentago\nhelp mafia");
    assert_fits(
        &client.read_up_to("@ok"),
        "*public queue has: time=5000\n@ok\n",
    );
    assert!(!client.read_up_to("@ok").contains("public queue has"));
}
