//! The filters, which the API and the command line share.

use matchline_protocol_tests::{Server, assert_fits, fetch, json, objects};
use serde_json::Value;

fn ids(matches: &[Value]) -> Vec<u64> {
    matches
        .iter()
        .map(|found| found["match"].as_u64().unwrap())
        .collect()
}

/// 1: ann beats bob, rated, by his fault. 2: ann loses to the house. 3: cy resigns to it, in the
/// next season.
fn server_with_matches() -> Server {
    let server = Server::start("");
    let mut ann = server.adapter("pentago --name ann -- mock-bot");
    server
        .adapter("pentago --name bob -- sh -c 'yes nonsense'")
        .finish();
    ann.finish().success();
    server
        .adapter("pentago --name ann --vs house --set seed=1 -- mock-bot")
        .finish()
        .success();
    server.tool("season start").success();
    let mut guest = server.player("cy", "pentago vs=house-random");
    guest.until("@start *");
    guest.send("@resign");
    guest.until("@end *");
    server
}

#[test]
fn the_api_and_the_command_line_find_the_same_matches() {
    let server = server_with_matches();
    for (query, expected) in [
        ("player=ann&result=WIN", vec![1]),
        ("player=ann&result=loss", vec![2]),
        ("player=bob&opponent=ANN&result=loss", vec![1]),
        ("player=ann&opponent=house-strong", vec![2]),
        ("player=ann&opponent=ann", vec![]),
        ("fault=any", vec![3, 1]),
        ("fault=resign", vec![3]),
        ("player=ann&fault=any", vec![]),
        ("player=bob&fault=bad-reply", vec![1]),
        ("rated=true", vec![1]),
        ("rated=false&game=pentago", vec![3, 2]),
        ("season=1", vec![2, 1]),
        ("season=2", vec![3]),
        ("since=2020-01-01&until=2999-01-01T00:00Z", vec![3, 2, 1]),
        ("until=2020-01-01", vec![]),
    ] {
        let page = json(&server, &format!("/api/matches?{query}"));
        assert_eq!(
            ids(page["matches"].as_array().unwrap()),
            expected,
            "{query}"
        );
        let flags = query.replace('&', " --");
        assert_eq!(
            ids(&objects(
                &server.tool(&format!("matches --json --{flags}")).success()
            )),
            expected,
            "{query}"
        );
    }
    let first = json(&server, "/api/matches?fault=any&limit=1");
    assert_eq!(
        (&first["matches"][0]["match"], &first["next"]),
        (&3.into(), &3.into())
    );
    assert_eq!(
        json(&server, "/api/matches?fault=any&limit=1&before=3")["next"],
        Value::Null
    );
}

#[test]
fn a_filter_that_cannot_work_is_explained() {
    let server = Server::start("");
    for (query, why) in [
        ("result=win", "name the player too"),
        ("player=ann&result=won", "use win, draw"),
        ("fault=crash", "use any, timeout"),
        ("since=yesterday", "write a day as"),
    ] {
        assert_fits(
            &fetch(&server, &format!("/api/matches?{query}")),
            &format!("HTTP/1.0 400 *{why}*"),
        );
        assert_fits(
            &server
                .tool(&format!("matches --{}", query.replace('&', " --")))
                .failure(1),
            &format!("*{why}*"),
        );
    }
    assert_fits(
        &fetch(&server, "/api/matches?live=true&fault=any"),
        "HTTP/1.0 400 *narrowed only by*",
    );
    assert_fits(
        &fetch(&server, "/api/matches?season=2"),
        "HTTP/1.0 404 *no season 2*",
    );
}

#[test]
fn a_name_that_nobody_has_is_refused_and_not_taken_for_one_with_no_matches() {
    let server = server_with_matches();
    for (filter, name, cause) in [
        ("player", "anne", "no player has registered the name anne"),
        ("player", "cy", "matches of guests"),
        ("tournament", "cup", "there is no tournament cup"),
    ] {
        let answer = fetch(&server, &format!("/api/matches?{filter}={name}"));
        assert_fits(&answer, &format!("HTTP/1.0 400 *{cause}*"));
        for command in ["matches", "export"] {
            let refused = server.tool(&format!("{command} --{filter} {name}"));
            assert_fits(&refused.stderr, &format!("*{cause}*"));
        }
    }
}
