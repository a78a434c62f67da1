//! What the server does with signals, bytes that are not text, and many matches.

use matchline_protocol_tests::{Server, assert_fits, run};

#[test]
fn the_first_signal_lets_matches_finish_and_the_second_aborts_them() {
    let mut server = Server::start("");
    let mut waiting = server.player("eve", "pentago");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| server.player(name, "pentago vs=house"));
    ann.until("@start *");
    bob.until("@start *");
    server.process.signal("TERM");
    assert_fits(&waiting.rest(), "*@unqueued reason=shutdown\n@bye\n");
    let mut late = server.client();
    late.send("play pentago");
    late.expect("@error code=shutdown *");
    ann.send("@resign");
    assert_fits(&ann.rest(), "*@end *result=loss reason=resign *\n@bye\n");
    server.process.signal("INT");
    assert_fits(
        &bob.rest(),
        "*@end *result=aborted reason=shutdown *\n@bye\n",
    );
    server.process.finish().success();
}

#[test]
fn a_line_that_is_not_text_is_one_unreadable_reply() {
    let server = Server::start("");
    for (bytes, cause) in [
        (vec![b'7'; 100_000], "longer than 4096"),
        (b"\xff\xfe".to_vec(), "not UTF-8"),
    ] {
        let mut client = server.client();
        client
            .send_bytes(&[&bytes[..], b"\nplay pentago vs=house\n", &bytes, b"\n"].concat())
            .unwrap();
        client.expect(&format!("@error code=bad-line *{cause}*"));
        assert_fits(
            &client.until("@end *"),
            &format!("*fault=bad-reply *{cause}*"),
        );
        client.send("quit");
        assert_eq!(client.rest(), "@ok\n@bye\n");
    }
}

#[test]
fn a_last_line_needs_no_newline() {
    let server = Server::start("");
    let mut ann = server.player("ann", "pentago vs=house");
    ann.send_bytes(b"9 9 9 9").unwrap();
    ann.end_input();
    assert_fits(&ann.rest(), "*@end *reason=illegal-move *\n@bye\n");
}

#[test]
fn many_matches_run_at_once() {
    let server = Server::start("");
    let pair = |room| {
        ["a", "b"]
            .map(|name| server.player(&format!("{name}{room}"), &format!("pentago room={room}")))
    };
    let mut pairs: Vec<_> = (0..100).map(pair).collect();
    for [first, _] in &mut pairs {
        first.until("------");
    }
    for [first, second] in pairs.iter_mut().rev() {
        first.send("0 0 3 0\n1 0 3 0\n2 0 3 0\n3 0 3 0\n4 0 3 0");
        second.send("0 1 3 0\n1 1 3 0\n2 1 3 0\n3 1 3 0");
        assert_fits(
            &second.until("@end *"),
            "*result=loss reason=five-in-a-row *",
        );
    }
}

#[test]
fn a_port_in_use_is_explained() {
    let server = Server::start("");
    let port = server.address("lobby").replace("127.0.0.1:", "");
    let second = run(&format!(
        "matchline serve --port {port} --data {}",
        server.path("other").display()
    ));
    assert_fits(&second.failure(1), "*cannot open the lobby port*--port*");
}

#[test]
fn both_programs_complete_the_names_of_games() {
    for line in [
        "matchline completions zsh",
        "matchline-adapter --completions zsh",
    ] {
        assert_fits(&run(line).success(), "*(pentago tankode mafia)*");
    }
}
