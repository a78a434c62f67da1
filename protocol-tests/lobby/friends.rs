//! Talk, the lists at the prompt, and bots that take challenges. The transcripts have challenges
//! and rooms.

use matchline_protocol_tests::{AdapterKind, Client, Server, assert_fits, test_both_adapters};

const BOT: &str = "-- matchline bot pentago --level random";

fn person(server: &Server, name: &str) -> Client {
    let mut client = server.client();
    client.send(&format!("login {name}"));
    client.expect("@ok *");
    client
}

/// Says something, and waits until it has gone out.
fn say(client: &mut Client, text: &str) {
    client.send(&format!("say {text}"));
    client.until(&format!("@said *text={text}"));
}

#[track_caller]
fn assert_heard_nothing(client: &mut Client) {
    client.send("@games");
    loop {
        let line = client.line().unwrap();
        assert!(!line.starts_with("@said"), "{line}");
        if line == "@ok" {
            return;
        }
    }
}

#[test]
fn talk_stays_where_it_is_said_and_reaches_no_bot_or_public_match() {
    let server = Server::start("");
    let [mut ann, mut bob, mut cat, mut dan] =
        ["ann", "bob", "cat", "dan"].map(|name| person(&server, name));
    let mut idle_bot = server.client();
    let mut room_bot = server.player("roomer", "mafia room=den");
    let mut public_bot = server.player("public", "pentago");
    dan.send("play pentago");
    dan.until("@start *");
    cat.send("meet mafia room=den");
    cat.until("@queued *");

    say(&mut ann, "hello");
    bob.expect("@said from=ann in=lobby text=hello");
    assert_heard_nothing(&mut cat);
    bob.send("meet mafia room=den");
    say(&mut bob, "psst");
    cat.until("@said from=bob in=room text=psst");
    cat.send("fill");
    cat.until("@start *");
    cat.send("@say good luck");
    bob.until("@said from=cat in=match text=good luck");

    for client in [
        &mut ann,
        &mut dan,
        &mut idle_bot,
        &mut room_bot,
        &mut public_bot,
    ] {
        assert_heard_nothing(client);
    }
    for client in [&mut dan, &mut room_bot, &mut public_bot] {
        client.send("@say hello");
        client.until("@error code=no-chat *");
    }
}

#[test]
fn talk_is_plain_short_and_limited() {
    let server = Server::with_config("[chat]\nlines_per_minute = 1");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| person(&server, name));
    ann.send("say");
    ann.expect("@error code=bad-command *");
    ann.send(&format!("say {}", "é".repeat(301)));
    ann.expect("@error code=bad-command *300 characters*");
    ann.send(&format!("say {}", "x".repeat(5000)));
    ann.expect("@error code=bad-line *");
    ann.send("say \x1b[2Jé\u{202e} from=bob\nsay again\nchallenge bob");
    bob.expect(r"@said from=ann in=lobby text=\u{1b}[2Jé\u{202e} from=bob");
    ann.until("@error code=too-fast *");
    ann.until("@error code=too-fast *");
    assert_heard_nothing(&mut bob);
}

#[test]
fn the_organiser_can_turn_talk_off_or_close_it_to_guests() {
    for (config, code) in [
        ("[chat]\nenabled = false", "no-chat"),
        ("[accounts]\nguests = false", "no-guests"),
    ] {
        let server = Server::with_config(config);
        let mut ann = person(&server, "ann");
        ann.send("say hello");
        ann.expect(&format!("@error code={code} *"));
    }
}

fn a_bot_that_accepts_challenges_plays_bots_and_people(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let mut host = server.adapter(&format!(
        "pentago --name host --accept-challenges --games 4 {BOT}"
    ));
    host.stderr.until("*waiting for challenges to host");
    let mut ann = person(&server, "ann");
    ann.send("rooms");
    ann.expect("@open name=host game=pentago *");
    ann.expect("@ok");
    ann.send("challenge host tankode");
    ann.expect("@error code=bad-setting reason=not-open text=host takes no tankode challenges*");

    let results = server
        .adapter(&format!("pentago --vs host --games 3 {BOT}"))
        .finish()
        .success();
    assert_eq!(
        (
            results.matches("result=").count(),
            results.matches("fault=").count()
        ),
        (3, 0)
    );
    ann.send("challenge host");
    ann.until("@start *players=ann,host *");
    ann.send("resign");
    assert_fits(
        &host.finish().success(),
        "*match=4 result=win reason=resign *",
    );
    let refusal = server
        .adapter(&format!("pentago --vs nobody {BOT}"))
        .finish()
        .failure(1);
    assert_fits(&refusal, "*nobody *is not connected*");
    server
        .adapter(&format!("pentago --accept-challenges --vs house {BOT}"))
        .finish()
        .failure(2);
}

fn a_person_can_accept_or_decline_a_bots_challenge(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let mut ann = person(&server, "ann");
    let mut bot = server.adapter(&format!("pentago --name keen --vs ann --games 2 {BOT}"));
    ann.expect("@challenged from=keen *");
    ann.send("accept");
    ann.until("@start *players=keen,ann *");
    ann.send("resign");
    ann.until("@challenged from=keen *");
    ann.send("decline");
    let finished = bot.finish();
    assert_fits(&finished.stdout, "match=1 result=win *");
    assert_fits(&finished.failure(1), "*declined*");
}

#[test]
fn ratings_and_tournaments_are_listed_at_the_prompt() {
    let server = Server::start("");
    for mut adapter in
        ["one", "two"].map(|name| server.adapter(&format!("pentago --name {name} {BOT}")))
    {
        adapter.finish().success();
    }
    server
        .tool("tournament create cup --game pentago --format round-robin")
        .success();
    let mut ann = server.client();
    ann.send("ratings pentago\ntournaments");
    ann.expect("@rating rank=1 name=* rating=* uncertainty=* wins=* draws=* losses=0 *");
    ann.expect("@rating rank=* wins=0 *");
    ann.expect("@ok");
    ann.expect(
        "@tournament name=cup game=pentago state=open entrants=0 decided=0 *--tournament cup*",
    );
    ann.expect("@ok");
}

fn a_lone_bot_learns_when_the_house_comes(kind: AdapterKind) {
    for (after, note) in [
        ("10m", "*bots take the empty seats after about 10m"),
        ("never", "*house bots do not join*"),
    ] {
        let server = Server::start(&format!("--house-after {after}")).using(kind);
        server.adapter(&format!("pentago {BOT}")).stderr.until(note);
    }
}

#[test]
fn a_queue_never_counts_more_players_than_seats() {
    let server = Server::start("--house-after never");
    let mut pair = ["ann", "bob"].map(|name| server.player(name, "pentago"));
    pair[0].until("@start *");
    let mut busy = ["cat", "dan"].map(|name| server.player(name, "pentago"));
    busy[0].until("@start *");
    pair[0].send("@resign");
    // While others play, the two who have just met hold out for someone new.
    for client in &mut pair {
        client.until("@end *");
        client.send("@play pentago");
        client.until("@queued *");
    }
    let count = server.player("eve", "pentago").expect("@queued *");
    assert!(
        count.ends_with(" waiting=2 seats=2") || count.ends_with(" waiting=1 seats=2"),
        "{count}"
    );
}

#[test]
fn a_challenge_in_return_does_not_agree_to_a_chosen_seed() {
    let server = Server::start("");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| person(&server, name));
    bob.send("challenge ann pentago seed=1");
    ann.until("@challenged from=bob *preset=seed*");
    ann.send("challenge bob pentago");
    bob.until("@challenged from=ann *");
}

#[test]
fn a_player_who_is_out_may_not_talk() {
    let server = Server::start("");
    let mut people = ["ann", "bob", "cat"].map(|name| person(&server, name));
    for person in &mut people {
        person.send("meet tankode room=den seats=3");
    }
    people[0].until("@start *");
    people[0].send("@resign");
    people[0].until("@ok");
    for other in &mut people[1..] {
        other.until("@start *");
        other.send("0 0 0 0 0");
    }
    people[0].until("@out *");
    people[0].send("@say behind you");
    people[0].until("@error code=no-chat *you are out*");
}

test_both_adapters! {
    a_bot_that_accepts_challenges_plays_bots_and_people,
    a_person_can_accept_or_decline_a_bots_challenge,
    a_lone_bot_learns_when_the_house_comes,
}
