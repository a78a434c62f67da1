//! Broken, silent and slow connections.

use std::fs;
use std::time::Duration;

use matchline_protocol_tests::{
    AdapterKind, Proxy, Server, assert_fits, tee_to, test_both_adapters,
};

fn a_bot_reads_the_same_lines_however_often_its_connection_is_cut(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    for (game, settings, budget) in [
        ("tankode", "--set ticks=150", 701),
        ("mafia", "--set rounds=4", 499),
        ("pentago", "--set delay=9999", 419),
    ] {
        let [whole, cut] = [usize::MAX, budget].map(|budget| {
            let proxy = Proxy::to(server.address("lobby"));
            let heard = server.path("heard");
            proxy.cut_after(budget);
            let bot = format!(
                "sh -c '{} | matchline bot {game} --level random --seed 1'",
                tee_to(&heard)
            );
            let result = server
                .adapter_at(
                    &proxy.address,
                    &format!(
                        "{game} --name ann --guest --vs house-random --set seed=3 {settings} -- \
                         {bot}"
                    ),
                )
                .finish()
                .success();
            // The bot may be killed before it has read the last line.
            (
                result.split_once(' ').unwrap().1.to_owned(),
                fs::read_to_string(heard).unwrap().trim_end().to_owned(),
                proxy.connections(),
            )
        });
        assert!(cut.2 > 2 && !whole.0.contains("fault="), "{game}: {cut:?}");
        assert_eq!((whole.0, whole.1), (cut.0, cut.1));
    }
}

fn a_silently_dead_link_is_replaced_and_its_time_is_not_charged(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let proxy = Proxy::to(server.address("lobby"));
    let mut ann = server.player("ann", "pentago room=r time=1500 startup=0");
    let mut adapter = server.adapter_at(&proxy.address, "pentago --room r -- mock-bot");
    ann.until("@start *");
    proxy.go_silent();
    ann.send("0 0 3 1");
    ann.until("3");
    ann.send("@resign");
    let finished = adapter.finish();
    assert_fits(&finished.stderr, "*resumed*");
    assert_fits(&finished.success(), "*result=win reason=resign*");
}

#[test]
fn only_the_secret_resumes_and_only_within_the_grace() {
    let server = Server::with_config("limits.grace = '2s'");
    let mut old = server.client();
    old.send("resumable\n@play pentago room=r");
    let granted = old.expect("@ok secret=* grace=2000");
    let secret = granted.split([' ', '=']).nth(2).unwrap();
    old.until("@queued *");
    let mut bob = server.player("bob", "pentago room=r");
    old.until("@start *");
    let mut new = server.client();
    new.send(&format!("resume {secret}0 3\nresume {secret} 3"));
    new.expect("@error code=no-session *");
    new.expect("@ok got=1");
    new.expect("@start *");
    assert!(!old.rest().contains("@end"));
    drop(new);
    assert_fits(&bob.until("@end *"), "*result=win reason=disconnect *");
    bob.send("@quit");
    assert!(!bob.rest().contains("@ping"));
}

fn the_longest_round_trip_is_added_to_every_seats_delay_up_to_a_cap(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let proxy = Proxy::to(server.address("lobby"));
    proxy.delay(Duration::from_millis(150));
    let mut far = server.adapter_at(&proxy.address, "tankode --room r -- matchline bot tankode");
    far.stderr.until("*waiting*");
    let mut near = server.player("near", "tankode room=r");
    assert_fits(&near.until("@start *"), "* delay=300 *");
    near.send("@who");
    near.until("@info text=guest-* plays tankode in match 1 (round trip * ms)");
}

#[test]
fn the_organiser_can_lower_what_distance_adds() {
    let server = Server::with_config("limits.lag = '20ms'");
    let proxy = Proxy::to(server.address("lobby"));
    proxy.delay(Duration::from_millis(150));
    let mut far = server.adapter_at(&proxy.address, "tankode --room r -- matchline bot tankode");
    far.stderr.until("*waiting*");
    assert_fits(
        &server.player("near", "tankode room=r").until("@start *"),
        "* delay=70 *",
    );
}

fn a_full_server_lets_a_session_resume_and_nobody_else_in(kind: AdapterKind) {
    let server = Server::with_config("limits.connections = 2").using(kind);
    let proxy = Proxy::to(server.address("lobby"));
    let mut ann = server.player("ann", "pentago room=r");
    let mut adapter = server.adapter_at(&proxy.address, "pentago --room r -- mock-bot");
    ann.until("@start *");
    proxy.go_silent();
    ann.send("0 0 3 1");
    ann.until("3");
    for attempt in ["play pentago\n", ""] {
        let mut newcomer = server.client();
        newcomer.send_bytes(attempt.as_bytes()).unwrap();
        assert_fits(&newcomer.rest(), "@error code=server-full *\n@bye\n");
    }
    ann.send("@resign");
    assert_fits(&adapter.finish().success(), "*result=win reason=resign*");
}

test_both_adapters! {
    a_bot_reads_the_same_lines_however_often_its_connection_is_cut,
    a_silently_dead_link_is_replaced_and_its_time_is_not_charged,
    the_longest_round_trip_is_added_to_every_seats_delay_up_to_a_cap,
    a_full_server_lets_a_session_resume_and_nobody_else_in,
}
