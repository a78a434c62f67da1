//! Every route of the site, asked as each role.

use std::collections::BTreeSet;
use std::fs;

use matchline_protocol_tests::{Browser, eventually, fits, root};
use serde_json::{Value, json};

use super::school::School;

const ALL: [u16; 5] = [200; 5];
const SIGNED_IN: [u16; 5] = [401, 200, 200, 200, 200];
const BOBBIN: [u16; 5] = [401, 403, 200, 200, 200];
const STAFF: [u16; 5] = [401, 403, 403, 200, 200];
/// Let in, and then told that the request is wrong.
const TRIED: [u16; 5] = [401, 400, 400, 400, 400];

/// The status for a visitor, ann, bobbin, an assistant and an organiser. `ID` is a match of
/// bobbin's in the gauntlet. None of these requests changes anything.
const ROUTES: &[(&str, &str, [u16; 5])] = &[
    ("GET /api/session", "", ALL),
    ("POST /api/session", r#"{"secret": "wrong"}"#, [401; 5]),
    ("DELETE /api/session", "", ALL),
    ("GET /ws", "", [400; 5]),
    ("GET /healthz", "", ALL),
    ("GET /downloads/matchline-adapter.py", "", ALL),
    ("GET /", "", ALL),
    ("GET /api/me", "", SIGNED_IN),
    ("GET /api/overview", "", ALL),
    ("GET /api/live", "", ALL),
    ("GET /api/hosting", "", ALL),
    ("GET /api/games", "", ALL),
    ("GET /api/games/duel", "", ALL),
    ("GET /api/games/mafia/exhibition", "", ALL),
    ("GET /api/games/duel/viewer", "", [404; 5]),
    ("GET /api/games/pentago/starter", "", ALL),
    ("GET /api/games/duel/archive", "", [404; 5]),
    ("GET /api/games/duel/kit", "", [404; 5]),
    ("GET /api/matches", "", ALL),
    ("GET /api/matches?live=true", "", ALL),
    (
        "GET /api/matches?tournament=final&player=bobbin&fault=any",
        "",
        ALL,
    ),
    ("GET /api/matches/ID", "", BOBBIN),
    ("GET /api/matches/ID/frames", "", BOBBIN),
    ("GET /api/matches/ID/seats/base", "", BOBBIN),
    ("GET /api/matches/ID/logs/bobbin", "", BOBBIN),
    ("GET /api/matches/ID/logs/base", "", STAFF),
    ("GET /api/matches/ID/recording", "", BOBBIN),
    (
        "GET /api/matches/ID/replay",
        "",
        [BOBBIN[0], BOBBIN[1], 404, 404, 404],
    ),
    ("GET /api/display-names", "", ALL),
    ("GET /api/ratings/duel", "", ALL),
    ("GET /api/players/bobbin", "", ALL),
    ("GET /api/tournaments", "", ALL),
    ("GET /api/tournaments/final", "", SIGNED_IN),
    ("GET /api/tournaments/final?player=bobbin", "", SIGNED_IN),
    ("GET /api/tournaments/final/marks", "", STAFF),
    ("GET /api/bots/duel", "", SIGNED_IN),
    ("GET /api/bots/duel?player=bobbin", "", BOBBIN),
    ("POST /api/bots/duel", "no zip file", TRIED),
    (
        "POST /api/bots/duel?player=bobbin",
        "no zip file",
        [401, 403, 400, 403, 400],
    ),
    (
        "POST /api/bots/duel?baseline=true",
        "no zip file",
        [401, 403, 403, 403, 400],
    ),
    ("POST /api/bots/duel/preview", r#"["main.py"]"#, SIGNED_IN),
    ("POST /api/bots/duel/try?opponent=nobody", "", TRIED),
    ("POST /api/bots/duel/9/restore", "", TRIED),
    ("GET /api/bots/duel/1/archive?player=bobbin", "", BOBBIN),
    (
        "GET /api/bots/duel/1/file?player=bobbin&path=main.sh",
        "",
        BOBBIN,
    ),
    ("GET /api/bots/duel/1/archive?player=base", "", STAFF),
    ("GET /api/console/orders", "", STAFF),
    (
        "POST /api/console/orders",
        r#"{"Tournament": ["final", "Status"]}"#,
        STAFF,
    ),
    ("GET /api/console/players", "", STAFF),
    ("GET /api/console/bots", "", STAFF),
    ("GET /api/console/workers", "", STAFF),
    ("GET /metrics", "", ALL),
    ("GET /downloads/notes.txt", "", ALL),
];
/// This many of the first routes are open on a private server too.
const OPEN_ROUTES: usize = 7;

#[test]
fn the_table_has_every_route() {
    let source = fs::read_to_string(root().join("src/web/routes.rs")).unwrap();
    let routes: Vec<_> = source
        .split('"')
        .skip(1)
        .filter(|text| text.starts_with('/'))
        .collect();
    assert!(routes.len() > 30, "{routes:?}");
    for route in routes {
        let is_asked = |(request, ..): &(&str, _, _)| {
            let path = request.split([' ', '?']).nth(1).unwrap();
            let mut parts = path.split('/').zip(route.split('/'));
            path.matches('/').count() == route.matches('/').count()
                && parts.all(|(part, wanted)| part == wanted || fits("{*}", wanted))
        };
        assert!(ROUTES.iter().any(is_asked), "{route} is not in the table");
    }
}

/// Returns all that each role was told. Those with more rights ask first, and so fill the caches.
fn ask_every_route(school: &School, is_private: bool) -> [String; 5] {
    fs::create_dir_all(school.server().path("data/downloads")).unwrap();
    fs::write(school.server().path("data/downloads/notes.txt"), "").unwrap();
    let id = school.last_match_of("bobbin").to_string();
    let browsers = school.browsers();
    let mut told: [String; 5] = Default::default();
    for (index, &(request, body, mut expected)) in ROUTES.iter().enumerate() {
        if is_private && index >= OPEN_ROUTES {
            expected[0] = 401;
        }
        let (method, path) = request.split_once(' ').unwrap();
        for role in (0..5).rev() {
            let answer = browsers[role].send(method, &path.replace("ID", &id), body.as_bytes());
            assert_eq!(
                answer.status,
                expected[role],
                "{request} as {role}: {}",
                answer.text()
            );
            told[role] += &format!("{request}: {}\n", answer.text());
        }
    }
    told
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn each_role_gets_what_it_may_and_nothing_more() {
    let school = School::open();
    let secrets = school.secrets();
    let seeds = school.course.seeds("final", "bobbin");
    let check = |[visitor, ann, rest @ ..]: [String; 5]| {
        for secret in &secrets {
            let leak = visitor
                .lines()
                .chain(ann.lines())
                .find(|line| line.contains(secret));
            assert_eq!(leak, None, "{secret}");
            assert!(rest.iter().all(|told| told.contains(secret)), "{secret}");
        }
        let has_seed = |line: &&str| seeds.iter().any(|seed| line.contains(seed));
        assert_eq!(visitor.lines().find(has_seed), None);
        assert!(!visitor.contains("Annesley") && ann.contains("Annesley"));
    };
    check(ask_every_route(&school, false));

    let School { course, tokens } = school;
    let course = course.restart_with("--private");
    check(ask_every_route(&School { course, tokens }, true));
}

/// What a viewer can count of the gauntlet: its rows, fixtures and matches, and bobbin's faults.
fn counts(browser: &Browser) -> Value {
    let get = |path| browser.get(&format!("/api/{path}"));
    let report: Value = serde_json::from_slice(&get("tournaments/final").body).unwrap();
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    let found = |filter| length(&get(filter).json()["matches"]);
    let bobbin = get("players/bobbin").json();
    json!({
        "tournaments": length(&get("tournaments").json()["tournaments"]),
        "standings": length(&report["standings"]),
        "fixtures": length(&report["fixtures"]),
        "champion": report["champion"].is_string(),
        "matches": found("matches"),
        "of the baseline": found("matches?player=base"),
        "losses": found("matches?player=bobbin&result=loss"),
        "faulty": found("matches?fault=any"),
        "recent": length(&get("overview").json()["recent"]),
        "faults": bobbin["games"][0]["faults"]["disconnect"].as_u64().unwrap_or(0),
    })
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn no_filter_or_count_tells_a_mark_until_the_gauntlet_is_published() {
    let school = School::open();
    let [visitor, ann, _, tess, olga] = school.browsers();
    let everything = json!({
        "tournaments": 1, "standings": 2, "fixtures": 4, "champion": true, "matches": 4,
        "of the baseline": 4, "losses": 2, "faulty": 2, "recent": 4, "faults": 2,
    });
    let own_part = json!({
        "tournaments": 1, "standings": 1, "fixtures": 2, "champion": false, "matches": 2,
        "of the baseline": 2, "losses": 0, "faulty": 0, "recent": 2, "faults": 0,
    });
    let nothing = json!({
        "tournaments": 0, "standings": 0, "fixtures": 0, "champion": false, "matches": 0,
        "of the baseline": 0, "losses": 0, "faulty": 0, "recent": 0, "faults": 0,
    });
    let projector = olga.with("Matchline-Public-View", "1");
    assert_eq!(
        [&tess, &ann, &visitor, &projector].map(counts),
        [&everything, &own_part, &nothing, &nothing].map(Value::clone)
    );
    let own_part = ann.get("/api/tournaments/final");
    assert!(!own_part.text().contains("bobbin"));
    assert_eq!(own_part.json()["standings"][0]["rank"], 0);
    let in_play = &visitor.get("/api/players/bobbin").json()["versions"];
    let fields: BTreeSet<_> = in_play[0]
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    assert_eq!(
        fields,
        ["baseline", "game", "in_play", "name", "status", "version"].into()
    );
    assert_eq!(in_play[1], Value::Null);

    school.course.order("publish final");
    school.course.tool("player display-names public");
    let School { course, tokens } = school;
    let school = School {
        course: course.restart(),
        tokens,
    };
    let visitor = Browser::visitor(school.server());
    assert_eq!(counts(&visitor), everything);
    let bobbin = visitor.get("/api/players/bobbin").text();
    let shown: Vec<_> = school
        .secrets()
        .into_iter()
        .filter(|it| bobbin.contains(it))
        .collect();
    assert_eq!(shown, ["Quill"]);

    let frames = format!("/api/matches/{}/frames", school.last_match_of("bobbin"));
    assert_eq!(visitor.get(&frames).status, 200);
    school.course.order("unpublish final");
    eventually("it is private again", || counts(&visitor) == nothing);
    assert_eq!(visitor.get(&frames).status, 401);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn only_staff_see_a_sealed_final_even_once_they_have_asked_for_it() {
    let school = School::open();
    let course = &school.course;
    course.announce_privately("resit", "--games 2");
    course.order("extend resit ann 2099-01-01T12:00Z");
    course.order("start resit");
    course.server.await_status("resit", "2 decided");
    let played = &course.matches("resit", "bobbin")[0];
    let seed = played["seed"].as_str().unwrap();
    let [_, _, bobbin, tess, _] = school.browsers();
    for part in ["", "/frames", "/seats/bobbin", "/recording", "/logs/bobbin"] {
        let path = format!("/api/matches/{}{part}", played["match"]);
        eventually("staff see the seed", || {
            tess.get(&path).text().contains(seed)
        });
        let answer = bobbin.get(&path).text();
        assert!(
            answer.contains("sealed") && !answer.contains(seed),
            "{answer}"
        );
    }
}
