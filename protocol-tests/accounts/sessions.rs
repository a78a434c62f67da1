//! Signing in and out, and what keeps other sites and eavesdroppers out.

use std::net::TcpStream;

use matchline_protocol_tests::{
    Browser, Client, OWN_ADDRESS, Server, WAIT_LIMIT, assert_fits, fits, in_own_network, run,
};
use serde_json::json;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

fn name_of(browser: &Browser) -> Option<String> {
    let session = browser.get("/api/session").json();
    let name = session["account"]["name"].as_str().map(String::from);
    assert_eq!(
        browser.get("/api/me").status,
        if name.is_some() { 200 } else { 401 }
    );
    name
}

fn open_lobby(server: &Server, browser: &Browser) -> Option<WebSocket<TcpStream>> {
    let address = server.address("web");
    let stream = TcpStream::connect(&address).unwrap();
    stream.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
    let mut request = format!("ws://{address}/ws").into_client_request().unwrap();
    for (name, value) in browser.headers() {
        request.headers_mut().insert(name, value.parse().unwrap());
    }
    Some(tungstenite::client(request, stream).ok()?.0)
}

fn until(socket: &mut WebSocket<TcpStream>, pattern: &str) {
    while !fits(pattern, &socket.read().unwrap().into_text().unwrap()) {}
}

#[test]
fn the_first_organiser_gets_in_by_the_link_that_the_server_prints() {
    let server = Server::start("--private");
    server.new_account("organiser", "player");
    let link = server.announced("organiser ");
    assert_fits(
        &link,
        &format!("http://{}/#/signin/*", server.address("web")),
    );
    let visitor = Browser::visitor(&server);
    let organiser = visitor.sign_in(&link).unwrap();
    assert_eq!(
        organiser.get("/api/me").json(),
        json!({"name": "organiser-2", "role": "organiser"})
    );
    assert_eq!(visitor.sign_in(&link).err(), Some(401));

    let server = server.crash();
    assert!(!server.process.stdout.seen.contains("organiser"));
    assert_eq!(
        name_of(&organiser.moved_to(&server)).unwrap(),
        "organiser-2"
    );
}

#[test]
fn a_link_works_once_and_is_no_token() {
    let server = Server::with_config("web.address = 'https://games.example/course/'");
    assert_fits(
        &server.tool("player link ann").failure(1),
        "*ann is not registered*",
    );
    let token = server.new_account("ann", "player");
    let link = server.tool("player link ann").success();
    assert_fits(&link, "https://games.example/course/#/signin/*");
    let server = server.crash();
    let visitor = Browser::visitor(&server);
    let secret = link.trim().rsplit('/').next().unwrap();
    assert_eq!(Browser::bearing(&server, secret).get("/api/me").status, 401);
    assert_eq!(name_of(&visitor.sign_in(&link).unwrap()).unwrap(), "ann");
    let server = server.crash();
    let visitor = Browser::visitor(&server);
    assert_eq!(visitor.sign_in(&link).err(), Some(401));

    let answer = visitor.post("/api/session", json!({ "secret": token }).to_string());
    let cookie = answer.header("set-cookie").unwrap();
    assert!(
        fits("*HttpOnly; SameSite=Strict*", cookie) && !cookie.contains(&token),
        "{cookie}"
    );
}

#[test]
fn signing_out_a_new_token_a_ban_and_erasure_each_end_a_session_and_its_lobby() {
    let mut server = Server::start("--private");
    for (name, ending) in [
        ("ann", ""),
        ("bob", "token"),
        ("cat", "ban"),
        ("dan", "erase"),
    ] {
        let token = server.new_account(name, "player");
        let sign_in = || Browser::visitor(&server).sign_in(&token).unwrap();
        let [browser, other_device] = [sign_in(), sign_in()];
        let link = server.tool(&format!("player link {name}")).success();
        let mut lobby = open_lobby(&server, &browser).unwrap();
        lobby.send(Message::text("who")).unwrap();
        until(&mut lobby, &format!("*{name} is in the lobby*"));

        if ending.is_empty() {
            browser.send("DELETE", "/api/session", b"").json();
        } else {
            server.tool(&format!("player {ending} {name}")).success();
        }
        until(&mut lobby, "*@error code=kicked*");
        assert_eq!(name_of(&browser), None, "{ending}");
        if ending == "ban" {
            assert_eq!(Browser::bearing(&server, &token).get("/api/me").status, 401);
            server.tool(&format!("player unban {name}")).success();
        }
        server = server.crash_and_start_with("--private");
        assert_eq!(name_of(&browser.moved_to(&server)), None, "{ending}");
        assert_eq!(
            name_of(&other_device.moved_to(&server)).is_some(),
            ending.is_empty()
        );
        assert_eq!(
            Browser::visitor(&server).sign_in(&link).is_ok(),
            ending.is_empty()
        );
    }
}

#[test]
fn no_other_site_can_act_through_a_browser() {
    let server = Server::start("");
    let token = server.new_account("olga", "organiser");
    let olga = Browser::visitor(&server).sign_in(&token).unwrap();
    let own_origin = format!("http://{}", server.address("web"));
    for (header, value) in [
        ("Origin", "http://other.invalid"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "same-site"),
    ] {
        let tricked = olga.with(header, value);
        assert_eq!(tricked.order(json!("StartSeason")).status, 403, "{value}");
        assert_eq!(tricked.send("DELETE", "/api/session", b"").status, 403);
        assert_eq!(tricked.sign_in(&token).err(), Some(403));
        assert!(open_lobby(&server, &tricked).is_none());
    }
    assert_eq!(olga.get("/api/ratings/pentago").json()["season"], 1);
    olga.with("Origin", &own_origin)
        .order(json!("StartSeason"))
        .json();
    assert_eq!(olga.get("/api/ratings/pentago").json()["season"], 2);

    // The other site's name has come to resolve to this machine.
    let rebound = Browser::visitor(&server)
        .with("Host", "other.invalid")
        .with("Origin", "http://other.invalid");
    assert_fits(
        &rebound.get("/api/overview").error(403),
        "*localhost*web.proxies*",
    );
    assert!(open_lobby(&server, &rebound).is_none());
    for host in ["localhost:1", "[::1]:1", "127.0.0.1"] {
        assert_eq!(olga.with("Host", host).get("/").status, 200, "{host}");
    }
    let mut form = Client::connect(&server.address("lobby"));
    form.send(&format!(
        "POST /{} HTTP/1.1\r\nHost: localhost\r\n\r\nregister eve",
        "x".repeat(9000)
    ));
    form.until("@bye");
    assert!(!server.tool("player list").success().contains("eve"));
}

#[test]
fn a_proxy_on_this_machine_must_be_listed() {
    for (config, is_listed) in [("", false), ("web.proxies = ['127.0.0.1']", true)] {
        let server = Server::with_config(config);
        let token = server.new_account("olga", "organiser");
        let proxied = Browser::visitor(&server).with("X-Forwarded-For", "203.0.113.9");
        assert_eq!(proxied.sign_in(&token).is_ok(), is_listed);
        let named = proxied
            .with("Host", "games.example")
            .with("X-Forwarded-Proto", "https");
        let answer = named.post("/api/session", json!({ "secret": token }).to_string());
        assert_eq!(
            answer.header("set-cookie").map(|it| it.contains("Secure")),
            is_listed.then_some(true)
        );
        if let Ok(olga) = named.sign_in(&token) {
            let link = olga.order(json!({"Player": ["olga", "Link"]})).text();
            assert_fits(&link, "*\"https://games.example/#/signin/*");
        }
    }
}

fn over_tls(address: &str, request: &str) -> String {
    run(&format!(
        "sh -c 'printf \"$0\" | openssl s_client -quiet -connect {address}' '{request}'"
    ))
    .stdout
}

#[test]
fn the_web_port_takes_tls_as_well() {
    let server = Server::start("");
    assert_fits(
        &over_tls(&server.address("web"), r"GET /healthz HTTP/1.0\r\n\r\n"),
        "HTTP/1.0 200 *ok\n",
    );
    assert_eq!(Browser::visitor(&server).get("/healthz").status, 200);
}

#[test]
#[ignore = "needs a network namespace; .ci/run runs it"]
fn in_own_network_a_browser_signs_in_only_over_https_and_the_lobby_takes_tls() {
    in_own_network(|| {
        let server = Server::start(&format!("--bind {OWN_ADDRESS} --private"));
        let web = server.address("web");
        assert_fits(
            &server.announced("organiser "),
            &format!("https://{web}/#/signin/*"),
        );
        let token = server.new_account("ann", "player");
        let plain = Browser::at(&web);
        assert_eq!(plain.sign_in(&token).err(), Some(403));

        let body = json!({ "secret": token }).to_string();
        let request = format!(
            r"POST /api/session HTTP/1.0\r\nHost: {web}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let answer = over_tls(&web, &request);
        let cookie = answer
            .lines()
            .find_map(|line| line.strip_prefix("set-cookie: "))
            .unwrap();
        assert!(cookie.contains("Secure"), "{cookie}");
        let cookie = cookie.split(';').next().unwrap();
        let request = format!(r"GET /api/me HTTP/1.0\r\nHost: {web}\r\nCookie: {cookie}\r\n\r\n");
        assert_fits(&over_tls(&web, &request), "HTTP/1.0 200 *\"ann\"*");
        assert_eq!(name_of(&plain.with("Cookie", cookie)), None);

        let trust = format!("--tls --fingerprint {}", server.fingerprint());
        let play =
            format!("pentago --name ann --token {token} --vs house-random {trust} -- mock-bot");
        server.adapter(&play).finish().success();
        let replay = |site: &str| {
            run(&format!(
                "matchline replay 1 --token {token} --server {site}"
            ))
        };
        assert_fits(&replay(&web).failure(1), "*in the clear*");
        replay(&format!("{web} --fingerprint {}", server.fingerprint())).success();
    });
}
