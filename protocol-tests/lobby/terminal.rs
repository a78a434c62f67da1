//! A person at `nc` who has read no documents.

use matchline_protocol_tests::{Client, GameFolder, Server, assert_fits};

fn person(server: &Server, first_lines: &str) -> Client {
    let mut client = server.client();
    client.send(first_lines);
    client
}

#[test]
fn a_friend_who_has_not_logged_in_is_accounted_for() {
    let server = Server::start("--slots 0");
    let mut bob = Client::connect(&server.address("lobby"));
    bob.expect("@hello *plain*login NAME*");
    let mut ann = person(&server, "login ann\nsay hello\nwho\nchallenge bob");
    ann.until("@ok heard=0 text=Nobody heard that*hears nothing until they type: login NAME");
    ann.until("@info text=Connected, and not listed until they type login NAME: 1");
    let refusal = ann.until("@error *bob is not connected*login NAME");
    assert!(!refusal.contains("hosted"), "{refusal}");

    bob.send("games");
    bob.until("@ok");
    ann.send("who\nsay again");
    ann.until("@info text=guest-1 is in the lobby");
    ann.until("@ok heard=1 text=Sent to every person in the lobby: guest-1");
    bob.until("@said from=ann in=lobby text=again");
    ann.send("challenge guest-1");
    bob.until("@challenged from=ann *");
    bob.send("decline\nlogin bob");
    bob.until("@ok name=bob");
    ann.send("say there");
    ann.until("@ok heard=1 text=*: bob");
}

#[test]
fn mafia_has_talk_by_day_which_all_hear_and_none_at_night() {
    let server = Server::start("");
    let roles = "mafia,villager,mafia,cop,doctor,villager";
    let mut ann = person(
        &server,
        &format!("login ann\nmeet mafia room=r rounds=2 roles={roles}"),
    );
    ann.until("@queued *");
    let mut bob = person(&server, "login bob\nmeet mafia room=r\nfill house-random");
    for player in [&mut ann, &mut bob] {
        player.until("@info text=Day 0, round 1*");
    }
    ann.send("@say good luck\npass");
    ann.until("@ok heard=1 text=*on any side: bob");
    bob.until("@said from=ann in=match text=good luck");
    bob.send("pass");

    ann.until("@info text=Type one name*");
    for player in [&mut ann, &mut bob] {
        player.send("@say let us kill the cop");
        let told = player.read_up_to("@error code=no-chat *at night*");
        assert!(!told.contains("kill the cop"), "{told}");
    }
}

#[test]
fn a_refusal_does_not_advise_what_cannot_help() {
    let server = Server::start("");
    let mut bob = person(&server, "login Bob Smith\nlogin bob");
    bob.until("@error code=bad-token *A name is one word*");
    bob.until("@ok name=bob");
    let mut ann = person(&server, "login ann\nchallenge bob tankode");
    bob.until("@challenged *");
    bob.send("accept");
    ann.until("@info text=*Your order*");
    ann.send("@resign\n@practice pentago");
    ann.until("@error code=in-match text=your match goes on until the others have played*");
}

#[test]
fn help_is_short_and_in_a_match_explains_the_game() {
    let server = Server::start("");
    let mut ann = person(&server, "help");
    let help = ann.read_up_to("@ok");
    assert!(
        help.lines().count() <= 12 && !help.contains("worker"),
        "{help}"
    );
    ann.send("help more\nhelp programs\nhelp pentago");
    assert_fits(&ann.read_up_to("@ok"), "*rematch*help programs*");
    assert_fits(&ann.read_up_to("@ok"), "*worker TOKEN*");
    let rules = ann.read_up_to("@ok");
    ann.send("practice pentago");
    ann.until("@info text=*type: plain");
    ann.send("help");
    let in_match = ann.read_up_to("@ok");
    assert!(
        in_match.starts_with(rules.trim_end_matches("@ok\n")),
        "{in_match}"
    );
    assert!(in_match.contains("@resign"), "{in_match}");
}

#[test]
fn the_plain_view_has_just_the_game() {
    let game = GameFolder::stones();
    let server = game.serve();
    for (name, prompt, bots_line) in [
        ("pentago", "Your move as o*", Some("------")),
        ("tankode", "*Your order*", None),
        ("mafia", "Day 0, round 1*", Some("ann")),
        ("stones", "*take*", None),
    ] {
        let mut ann = person(&server, &format!("plain\nlogin ann\npractice {name}"));
        let mut shown = ann.read_up_to(&format!("Match * of {name} begins, with ann, *"));
        shown += &ann.read_up_to(prompt);
        ann.send("@resign");
        shown += &ann.read_up_to("You lose: *");
        ann.send("quit");
        shown += &ann.rest();
        let is_for_programs = |line: &str| line.starts_with('@') || Some(line) == bots_line;
        assert!(!shown.lines().any(is_for_programs), "{shown}");
        assert!(shown.ends_with("Goodbye.\n"), "{shown}");
    }
}

#[test]
fn the_plain_view_can_begin_in_a_match_and_is_not_for_programs() {
    let server = Server::start("");
    let mut ann = person(&server, "practice pentago");
    ann.until("@info text=*type: plain");
    ann.send("plain");
    ann.until("              x   0 1 2   3 4 5");
    ann.until("Your move as o*");
    ann.send("say \x1b[2J\nplain off");
    ann.expect(r"[match] guest-1: \u{1b}[2J");
    ann.expect("Nobody heard that*");
    ann.expect("@ok");

    let mut bot = server.player("bot", "pentago");
    bot.send("@plain");
    bot.until("@error code=bad-command *");
}
