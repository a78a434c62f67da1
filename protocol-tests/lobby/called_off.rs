//! Matches that fall through because a player leaves between being paired and being seated.

use matchline_protocol_tests::{Client, Server, fits};

const TRIES: usize = 120;

/// Commands that keep a session busy, while others come and go.
fn filler_commands(commands: usize) -> String {
    "@resign\n".repeat(commands)
}

/// Bob joins Ann's room while her `leave` is still unread, and Cat sends `meanwhile` between the
/// two. The server may read them in another order, so this tries all orders until Bob has been
/// paired in vain and is then told `expected`.
fn fall_through(server: &Server, meanwhile: &str, expected: &str) -> (Client, String) {
    for attempt in 0..TRIES {
        let room = format!("r{attempt}");
        let mut ann = server.player(
            &format!("ann{attempt}"),
            &format!("pentago room={room} time=9000"),
        );
        ann.until("@queued *");
        let mut bob = server.client();
        let mut cat = server.client();
        let mut scripts = [
            (&mut ann, format!("{}@leave", filler_commands(6000))),
            (&mut bob, format!("@play pentago room={room}")),
            (
                &mut cat,
                format!(
                    "{}{}",
                    filler_commands(100),
                    meanwhile.replace("ROOM", &room)
                ),
            ),
        ];
        scripts.rotate_left(attempt % 3);
        scripts.swap(0, attempt % 2);
        server.process.signal("STOP");
        for (client, script) in scripts {
            client.send(&script);
        }
        server.process.signal("CONT");
        let answer = bob.line().unwrap();
        let was_paired =
            fits("@ok *", &answer) && fits("@queued * waiting=2 *", &bob.line().unwrap());
        if was_paired && fits(expected, &bob.line().unwrap()) {
            return (bob, room);
        }
    }
    panic!("no match fell through with {expected} in {TRIES} tries");
}

fn server() -> Server {
    Server::with_config("limits.commands_per_second = 1000000")
}

#[test]
fn the_other_player_goes_on_waiting_on_the_rooms_terms() {
    let server = server();
    let (mut bob, room) = fall_through(&server, "@games", "@queued * waiting=1 *");
    let _dan = server.player("dan", &format!("pentago room={room}"));
    bob.expect("@queued * waiting=2 *");
    bob.expect("@start * seat=0 players=guest-*,dan * time=9000");
}

#[test]
fn a_player_whose_room_was_taken_meanwhile_is_told_and_may_play_again() {
    let server = server();
    let (mut bob, _) = fall_through(
        &server,
        "@play tankode room=ROOM",
        "@unqueued reason=room-changed",
    );
    bob.send("@play pentago vs=house");
    bob.until("@start *");
}
