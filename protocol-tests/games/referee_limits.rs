//! The limits on referee programs, and the matches that wait for one.

use std::fs;

use matchline_protocol_tests::{Client, GameFolder, Server, assert_fits};

use super::duel::{pair, start_cup};

/// A referee that says `go` to seat 0, and ends in a draw whose text is the replies.
const ASKS_ONCE: &str = "say(send={'0': ['go']}, ask={'0': {}})
say(end={'scores': [0] * len(opening['players']), 'reason': 'heard', 'text': str(hear())})";

/// Seats that many players in a room of `duel`, under the names ROOM0, ROOM1 and so on.
fn fill_room<const SEATS: usize>(server: &Server, room: &str) -> [Client; SEATS] {
    let play = format!("duel room={room} seats={SEATS}");
    std::array::from_fn(|seat| server.player(&format!("{room}{seat}"), &play))
}

#[test]
fn matches_past_the_limit_wait_for_a_referee() {
    let starts = tempfile::NamedTempFile::new().unwrap();
    let game = GameFolder::duel(
        "seats = 2",
        &format!("open({:?}, 'a').write('x')\n{ASKS_ONCE}", starts.path()),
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
    assert_eq!(fs::read_to_string(starts.path()).unwrap(), "x");
    ann.send("@resign");
    cat.until("go");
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
