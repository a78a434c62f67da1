//! While an extension is open, nobody but the organiser learns anything of the deals.

use std::fs;

use matchline_protocol_tests::{
    BotFolder, Client, Server, assert_fits, eventually, fetch, json, objects, root, run,
};

use super::course::{Course, FAR_AHEAD, seed};

/// All that a stranger, and ann who played in it, can get about a match. Each route that shows a
/// finished match to them comes with `true`.
fn try_every_route(server: &Server, id: u64) -> Vec<(String, String, bool)> {
    let mut answers = Vec::new();
    for (path, shows_match) in [
        ("/api/overview".into(), true),
        ("/api/matches".into(), true),
        ("/api/matches?player=ann&tournament=final".into(), true),
        (format!("/api/matches/{id}"), true),
        (format!("/api/matches/{id}/frames"), true),
        (format!("/api/matches/{id}/seats/ann"), true),
        (format!("/api/matches/{id}/seats/1"), true),
        (format!("/api/matches/{id}/recording"), true),
        ("/api/matches?live=true".into(), false),
        ("/api/tournaments".into(), false),
        ("/api/tournaments/final".into(), false),
        ("/api/players/ann".into(), false),
        ("/metrics".into(), false),
    ] {
        let answer = fetch(server, &path);
        answers.push((path, answer, shows_match));
    }
    let site = format!("--server http://{}", server.address("web"));
    for command in [
        format!("matchline replay {id} {site}"),
        format!("matchline replay {id} --json {site}"),
        format!("matchline replay {id} --seat ann {site}"),
    ] {
        let finished = run(&command);
        answers.push((command, format!("{finished:?}"), true));
    }
    let mut stranger = server.client();
    stranger.send(&format!("watch {id}"));
    let mut heard = String::new();
    while !heard.contains("\n@error") && !heard.contains("\n@watched") {
        heard += &format!("\n{}", stranger.line().unwrap());
    }
    answers.push(("watch".into(), heard, true));
    let log = server
        .adapter(&format!("duel --name ann --log {id}"))
        .finish();
    answers.push(("--log".into(), format!("{log:?}"), true));
    answers
}

/// The event stream's first overview.
fn first_event(server: &Server) -> String {
    let mut client = Client::connect(&server.address("web"));
    client.send("GET /api/live HTTP/1.0\r\n\r");
    client.until("data:*")
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn no_route_shows_a_sealed_match_until_the_last_deadline() {
    let course = Course::with_students(&["ann", "bob", "cat"]);
    course.announce("final", "");
    for name in ["bob", "cat"] {
        course.order(&format!("extend final {name} {FAR_AHEAD}"));
    }
    course.hold_moves();
    course.order("start final");
    let id = course.server.await_live_match();
    let while_live = try_every_route(&course.server, id);
    course.release_moves();
    course.server.await_status("final", "1 decided");
    course.server.await_log("ann", id);

    let seed = seed(&course.matches("final", "ann")[0]);
    let assert_sealed = |answers: Vec<(String, String, bool)>| {
        for (route, answer, _) in answers {
            // A role is cut short, so a part of the seed must not be found either.
            assert!(!answer.contains(&seed[..12]), "{route}: {answer}");
        }
    };
    assert_sealed(while_live);
    assert_sealed(try_every_route(&course.server, id));
    assert!(!first_event(&course.server).contains(&seed[..12]));
    let shown = json(&course.server, &format!("/api/matches/{id}"));
    assert_eq!(shown["sealed"], true);
    assert_eq!(
        shown["results"],
        course.matches("final", "ann")[0]["results"]
    );
    assert_fits(
        &fetch(&course.server, &format!("/api/matches/{id}/frames")),
        "HTTP/1.0 404 *is sealed*",
    );
    assert!(course.tool(&format!("replay {id}")).contains(&seed));

    // Neither a restart, a clone nor the end of another extension discloses it.
    let course = course.restart();
    course.order("clone final again");
    course.play("again");
    course.order("extend final bob now");
    course.server.await_status("final", "2 decided");
    assert_sealed(try_every_route(&course.server, id));

    course.order("extend final cat now");
    course.await_end_of("final");
    eventually("the overview has caught up", || {
        first_event(&course.server).contains(&seed)
            && fetch(&course.server, "/api/overview").contains(&seed)
    });
    for (route, answer, shows_match) in try_every_route(&course.server, id) {
        assert!(answer.contains(&seed) || !shows_match, "{route}: {answer}");
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_house_bots_of_a_sealed_match_do_not_tell_who_was_on_whose_side() {
    let server = Server::with_config("[hosting]\nslots = 1\nladder = false");
    let bot = fs::read_to_string(root().join("examples/mafia.py"));
    BotFolder::new(&[("bot.py", &bot.unwrap())])
        .submit(&server, "mafia --name ann -- python3 bot.py")
        .success();
    for order in [
        "player token bob",
        "tournament create final --game mafia --format gauntlet --baseline house --hosted",
        "tournament publish final",
        "tournament extend final bob 1h",
        "tournament start final",
    ] {
        server.tool(order).success();
    }
    eventually("ann has played", || {
        json(&server, "/api/tournaments/final")["decided"] == 1
    });
    let shown = json(&server, "/api/matches/1");
    assert_eq!(shown["players"], serde_json::json!(["ann"]));
    assert_eq!(shown["results"].as_array().unwrap().len(), 1);

    let stored = &objects(&server.tool("matches --json").success())[0];
    for house_bot in &stored["players"].as_array().unwrap()[1..] {
        let name = house_bot.as_str().unwrap();
        let found = json(&server, &format!("/api/matches?player=ann&opponent={name}"));
        assert_eq!(found["matches"], serde_json::json!([]), "{name}");
    }
}
