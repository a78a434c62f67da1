//! The API and `watch`, and what they must keep from the players.

use std::fs;

use matchline_protocol_tests::{Browser, Client, Server, assert_fits, eventually, fetch, json};
use serde_json::Value;

#[test]
fn lists_are_paged_and_mistakes_are_explained() {
    let server = Server::start("");
    server
        .adapter("pentago --name ann --vs house-random --games 3 -- mock-bot")
        .finish()
        .success();
    let first = json(&server, "/api/matches?limit=2&player=ANN");
    assert_eq!(
        (&first["matches"][0]["match"], &first["next"]),
        (&3.into(), &2.into())
    );
    let last = json(&server, "/api/matches?limit=2&before=2&game=pentago");
    assert_eq!(
        (&last["matches"][0], &last["next"]),
        (&json(&server, "/api/matches/1"), &Value::Null)
    );
    for (path, answer) in [
        ("/healthz", "HTTP/1.0 200 *ok\n"),
        (
            "/metrics",
            "*matchline_matches_total{game=\"pentago\",*matchline_live_matches 0*",
        ),
        ("/", "*content-security-policy: default-src 'self'*"),
        ("/api/matches/9", "HTTP/1.0 404 *no match 9*"),
        (
            "/api/matches/1/frames?from=18446744073709551615",
            "HTTP/1.0 200 *\"frames\":[]}",
        ),
        ("/api/matches?limit=many", "HTTP/1.0 400 *\"error\":*limit*"),
        ("/api/ratings/chess", "HTTP/1.0 404 *the games are*"),
        ("/api/tournaments/cup", "HTTP/1.0 404 *"),
    ] {
        assert_fits(&fetch(&server, path), answer);
    }
}

#[test]
fn the_event_stream_follows_the_server_and_ends_with_its_session() {
    let server = Server::start("");
    let token = server.new_account("olga", "organiser");
    let olga = Browser::visitor(&server).sign_in(&token).unwrap();
    let mut stream = Client::connect(&server.address("web"));
    stream.send("GET /api/live HTTP/1.0\r");
    for (name, value) in olga.headers() {
        stream.send(&format!("{name}: {value}\r"));
    }
    stream.send("\r");
    stream.until("content-type: text/event-stream*");
    let mut next_overview = || -> Value {
        let event = stream.until("data: *");
        serde_json::from_str(&event["data: ".len()..]).unwrap()
    };
    assert_eq!(next_overview()["live_count"], 0);

    let mut ann = server.player("ann", "pentago vs=house-random");
    ann.until("@start *");
    eventually("the stream shows the match", || {
        next_overview()["live"][0]["players"][0] == "ann"
    });
    ann.send("@resign");
    eventually("the stream shows the result", || {
        next_overview()["recent"][0]["reason"] == "resign"
    });

    olga.send("DELETE", "/api/session", b"").json();
    eventually("the stream has ended", || stream.line().is_none());
}

#[test]
fn only_the_downloads_folder_is_served() {
    let server = Server::start("");
    fs::create_dir(server.path("data/downloads")).unwrap();
    fs::write(server.path("data/downloads/read me.html"), "hello").unwrap();
    fs::write(server.path("data/downloads/.env"), "hidden").unwrap();
    assert_fits(
        &fetch(&server, "/downloads/read%20me.html"),
        "HTTP/1.0 200 *content-disposition: attachment*hello",
    );
    for path in [
        "/downloads/../control",
        "/downloads/%2e%2e/control",
        "/downloads/..%2fcontrol",
        "/control",
        "/downloads/.env",
    ] {
        assert_fits(&fetch(&server, path), "HTTP/1.0 404 *");
    }
}

#[test]
fn a_public_battle_is_hidden_until_it_ends_and_a_room_is_live() {
    let server = Server::start("");
    for (id, place, frames) in [(1, "", 0), (2, "room=r", 1)] {
        let mut tanks = ["a", "b"]
            .map(|name| server.player(&format!("{name}{id}"), &format!("tankode {place}")));
        for tank in &mut tanks {
            tank.send("t red red red red red red");
        }
        tanks[0].until("1/1 *");
        let listed = |filter| {
            json(&server, &format!("/api/matches?live=true&{filter}"))["matches"][0]["match"]
                .clone()
        };
        assert_eq!(
            [listed("game=tankode"), listed("tournament=cup")],
            [id.into(), Value::Null]
        );
        // The seats hear of a frame first.
        let live = || json(&server, &format!("/api/matches/{id}/frames"));
        eventually("it is shown", || live()["total"] == frames);
        assert_eq!(live()["scene"].is_null(), frames == 0);
        tanks[0].send("@resign");
        tanks[1].send("0 0 0 0 0");
        tanks[1].until("@end *");
        assert_eq!(
            json(&server, &format!("/api/matches/{id}/frames"))["total"],
            2
        );
    }
}

#[test]
fn nothing_about_a_live_mafia_game_tells_its_seed_roles_or_night() {
    let server = Server::start("");
    let settings = "seed=987654321 rounds=1 roles=cop,mafia,mafia,doctor,villager,villager";
    let mut players = ["ann", "bob", "cat", "dan", "eve", "fay"]
        .map(|name| server.player(name, &format!("mafia room=r {settings}")));
    for player in &mut players {
        player.send("\n");
    }
    let mut watcher = server.client();
    players[0].until("It is night*");
    players[0].send("@resign");
    players[0].until("@out *");
    // When the night began would show whether a stalled player was woken for it.
    assert!(!fetch(&server, "/api/matches/1/frames").contains("Night 0"));
    for (seat, name) in [(1, "eve"), (2, "eve"), (3, "dan")] {
        players[seat].send(name);
    }
    watcher.send("watch 1");
    let mut seen = String::new();
    while !seen.contains("still alive") {
        seen += &watcher.line().unwrap();
    }
    eventually("the dawn is shown", || {
        fetch(&server, "/api/matches/1/frames").contains("eve was killed")
    });
    seen.extend(
        [
            "/api/matches/1",
            "/api/matches/1/frames",
            "/api/matches",
            "/api/overview",
            "/metrics",
        ]
        .map(|path| fetch(&server, path)),
    );
    for secret in [
        "987654321",
        "cop",
        "doctor",
        "villager",
        "wants to kill",
        "resign",
    ] {
        assert!(!seen.contains(secret), "{secret} in {seen}");
    }
    drop(players);
    watcher.until("@watched match=1 *");
    assert_fits(
        &fetch(&server, "/api/matches/1/frames"),
        "*\"roles\":[\"cop\",*bob wants to kill eve*",
    );
    watcher.send("watch 1\nwatch 2");
    watcher.until("@ok match=1");
    watcher.until("@info text=ann: cop");
    watcher.until("@error code=unknown-match *");
}

#[test]
fn a_live_battles_early_frames_are_those_of_its_replay_unless_it_is_hidden() {
    let server = Server::with_config("limits.lines_ahead = 5000\n[games.tankode]\nidle = 0");
    for (id, place) in [(1, "room=r idle=0"), (2, "")] {
        let mut tanks = ["a", "b"]
            .map(|name| server.player(&format!("{name}{id}"), &format!("tankode {place}")));
        for tank in &mut tanks {
            tank.send(&format!(
                "t red red red red red red{}",
                "\n0 0 0 1 0".repeat(4000)
            ));
        }
        for _ in 0..=4000 {
            tanks[0].until("1/1 *");
        }
        let paths = [5, 2700].map(|from| format!("/api/matches/{id}/frames?from={from}"));
        let early = (paths.each_ref()).map(|path| json(&server, &format!("{path}&earlier=true")));
        if place.is_empty() {
            assert_eq!(early[0]["frames"], Value::Array(Vec::new()));
            continue;
        }
        assert_ne!(json(&server, &paths[1])["from"], 2700);
        tanks[0].send("@resign");
        tanks[1].send("0 0 0 0 0");
        tanks[0].until("@end *");
        for (path, early) in paths.iter().zip(early) {
            assert_eq!(early["frames"], json(&server, path)["frames"]);
        }
    }
}
