//! The lobby at `/ws`, HTTPS, and the starter bots.

use std::fs;
use std::net::TcpStream;

use matchline_protocol_tests::{
    Client, GameFolder, Proxy, Server, WAIT_LIMIT, assert_fits, fetch, fits, json, run,
};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// The error is the HTTP status.
fn open(server: &Server, headers: &[(&'static str, &str)]) -> Result<WebSocket<TcpStream>, u16> {
    let stream = TcpStream::connect(server.address("web")).unwrap();
    stream.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
    let mut request = format!("ws://{}/ws", server.address("web"))
        .into_client_request()
        .unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(answer))) => {
            Err(answer.status().as_u16())
        }
        Err(other) => panic!("{other}"),
    }
}

#[track_caller]
fn until(socket: &mut WebSocket<TcpStream>, pattern: &str) -> String {
    loop {
        let text = socket.read().unwrap().into_text().unwrap();
        assert!(text.ends_with('\n'), "{text:?}");
        if let Some(line) = text.lines().find(|line| fits(pattern, line)) {
            return line.into();
        }
    }
}

fn is_closed(socket: &mut WebSocket<TcpStream>) -> bool {
    loop {
        match socket.read() {
            Ok(_) => {}
            Err(tungstenite::Error::Io(error))
                if error.kind() == std::io::ErrorKind::WouldBlock =>
            {
                return false;
            }
            Err(_) => return true,
        }
    }
}

#[test]
fn a_websocket_meets_a_socket_and_is_resumed_on_one() {
    let server = Server::start("");
    let mut ann = open(&server, &[]).unwrap();
    until(&mut ann, "@hello protocol=1 *");
    ann.send(Message::text("@resumable")).unwrap();
    let offer = until(&mut ann, "@ok secret=*");
    let session = offer
        .split(' ')
        .find_map(|field| field.strip_prefix("secret="))
        .unwrap();
    ann.send(Message::text("@login ann\r\n@play pentago room=r\n"))
        .unwrap();
    until(&mut ann, "@queued *");
    let mut bob = server.player("bob", "pentago room=r");
    until(&mut ann, "@start *");
    drop(ann);
    let mut ann = server.client();
    ann.send(&format!("@resume {session} 0"));
    ann.until("@start *");
    ann.send("@resign");
    bob.until("@end *result=win reason=resign*");
}

#[test]
fn an_adapter_plays_through_a_websocket_that_is_cut_again_and_again() {
    let server = Server::start("");
    let proxy = Proxy::to(server.address("web"));
    proxy.cut_after(1500);
    let game = "tankode --vs house-random --set ticks=300 --set seed=3 -- matchline bot tankode \
                --level random";
    let result = server
        .adapter_at(&format!("ws://{}", proxy.address), game)
        .finish()
        .success();
    assert!(
        proxy.connections() > 2 && result.contains("result=") && !result.contains("fault="),
        "{result}"
    );
}

#[test]
fn other_sites_and_plain_requests_are_refused() {
    let server = Server::start("");
    assert!(
        open(
            &server,
            &[("origin", &format!("http://{}", server.address("web")))]
        )
        .is_ok()
    );
    for origin in ["http://elsewhere.invalid", "http://127.0.0.1:1", "null"] {
        assert_eq!(
            open(&server, &[("origin", origin)]).err(),
            Some(403),
            "{origin}"
        );
    }
    assert_fits(&fetch(&server, "/ws"), "HTTP/1.0 400 *pass on the Upgrade*");
}

#[test]
fn it_is_off_with_the_plain_lobby_unless_asked_for() {
    for (config, is_open) in [
        ("listen.off = ['lobby']", false),
        ("web.websocket = false", false),
        ("listen.off = ['lobby']\nweb.websocket = true", true),
    ] {
        let server = Server::with_config(config);
        assert_eq!(open(&server, &[]).is_ok(), is_open, "{config}");
        assert_eq!(json(&server, "/api/overview")["websocket"], is_open);
    }
    let server = Server::with_config("web.websocket = false");
    let mut adapter = server.adapter_at(
        &format!("ws://{}", server.address("web")),
        "pentago -- mock-bot",
    );
    assert_fits(&adapter.finish().failure(1), "*turned /ws off*");
}

#[test]
fn the_limits_follow_the_address_that_a_listed_proxy_gives() {
    let server =
        Server::with_config("limits.connections_per_address = 1\nweb.proxies = ['127.0.0.1']");
    let from = |addresses| open(&server, &[("x-forwarded-for", addresses)]).unwrap();
    let mut first = from("192.0.2.1");
    until(&mut first, "@hello *");
    until(
        &mut from("192.0.2.9, 192.0.2.1"),
        "@error code=server-full *",
    );
    until(&mut from("192.0.2.1, 192.0.2.2"), "@hello *");
    assert_eq!(
        open(&server, &[("x-forwarded-for", "unknown")]).err(),
        Some(403)
    );

    let server =
        Server::with_config("limits.connections_per_address = 2\nlimits.exempt_loopback = false");
    let _others = [server.client(), server.client()];
    until(
        &mut open(&server, &[]).unwrap(),
        "@error code=server-full *",
    );
    assert_eq!(
        open(&server, &[("x-forwarded-for", "192.0.2.1")]).err(),
        Some(403)
    );
}

/// Reads up to the server's Close frame, and returns its code and its reason.
fn closing_words(socket: &mut WebSocket<TcpStream>) -> (u16, String) {
    loop {
        if let Message::Close(frame) = socket.read().unwrap() {
            let frame = frame.unwrap();
            return (frame.code.into(), frame.reason.to_string());
        }
    }
}

#[test]
fn a_close_is_answered_and_a_long_message_is_refused_with_the_reason() {
    let server = Server::start("");
    let mut leaver = open(&server, &[]).unwrap();
    let frame = CloseFrame {
        code: 1000.into(),
        reason: "bye".into(),
    };
    leaver.close(Some(frame)).unwrap();
    assert_eq!(closing_words(&mut leaver), (1000, "bye".into()));
    let mut talker = open(&server, &[]).unwrap();
    // A server that is kept from its core may give up on reading all of this.
    let _ = talker.send(Message::text("x".repeat(1100 << 10)));
    assert_eq!(
        closing_words(&mut talker),
        (1009, "a message may have 1 MiB".into())
    );
}

#[test]
fn the_longest_line_of_a_game_crosses_whole_in_both_directions() {
    let referee = "line = 'x' * (1 << 20)
for seat in '01':
    say(send={seat: [line]}, ask={seat: {}})
    assert hear()[seat]['lines'] == [line]
say(end={'scores': [0, 0], 'reason': 'echoed'})";
    let game = GameFolder::duel("seats = 2\nline_bytes = 1048576", referee);
    let server = game.serve();
    let site = format!("ws://{}", server.address("web"));
    for mut adapter in [(); 2].map(|()| server.adapter_at(&site, "duel --room r -- cat")) {
        assert_fits(&adapter.finish().success(), "*result=draw reason=echoed*");
    }
}

#[test]
fn a_flood_of_pings_ends_the_connection() {
    let server = Server::start("");
    let mut pinger = open(&server, &[]).unwrap();
    let _ = (0..20_000).try_for_each(|_| pinger.send(Message::Pong(vec![0; 120].into())));
    assert!(is_closed(&mut pinger));
    until(&mut open(&server, &[]).unwrap(), "@hello *");
}

#[test]
fn with_https_the_site_and_its_websocket_use_the_servers_certificate() {
    let server = Server::with_config("web.https = true");
    let site = server.address("web");
    let script = "import ssl, sys, urllib.request as web; trust = \
                  ssl.create_default_context(cafile=sys.argv[1]); trust.verify_flags = 0; \
                  print(web.urlopen(sys.argv[2], context=trust).read().decode())";
    let certificate = server.path("data/tls.pem");
    let health = run(&format!(
        "python3 -c '{script}' {} https://{site}/healthz",
        certificate.display()
    ));
    assert_eq!(health.success().trim(), "ok");
    let game = format!(
        "pentago --vs house-random --tls --fingerprint {} -- mock-bot",
        server.fingerprint()
    );
    assert_fits(
        &server
            .adapter_at(&format!("wss://{site}"), &game)
            .finish()
            .success(),
        "match=1 result=*",
    );
    let mut plain = Client::connect(&site);
    plain.send("GET /healthz HTTP/1.0\r\n\r");
    assert!(!plain.rest().contains("ok"));
}

#[test]
fn every_games_starter_bot_plays_it() {
    let server = Server::start("--game examples/games/connect-four");
    for (game, settings) in [
        ("pentago", ""),
        ("tankode", "--set ticks=50"),
        ("mafia", ""),
        ("connect-four", ""),
    ] {
        let answer = fetch(&server, &format!("/api/games/{game}/starter"));
        let bot = server.path("bot.py");
        fs::write(&bot, answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        let mut played = server.adapter(&format!(
            "{game} --vs house-random {settings} -- python3 {}",
            bot.display()
        ));
        let result = played.finish().success();
        assert!(
            result.contains("result=") && !result.contains("fault="),
            "{result}"
        );
    }
}

#[test]
fn a_starter_must_be_a_file_of_the_game() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("game");
    run(&format!("matchline game new {}", folder.display())).success();
    fs::write(scratch.path().join("secret"), "").unwrap();
    let manifest = fs::read_to_string(folder.join("game.toml")).unwrap();
    fs::write(
        folder.join("game.toml"),
        manifest.replace("starter = \"bot.py", "starter = \"../secret"),
    )
    .unwrap();
    assert_fits(
        &run(&format!("matchline game check {}", folder.display())).failure(1),
        "*starter = *name a file in*",
    );
}
