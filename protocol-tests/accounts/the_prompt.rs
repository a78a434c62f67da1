//! The ways out that are not the API: the prompt, the adapter, and `replay --server`.

use std::fs;

use matchline_protocol_tests::{Browser, Client, Server, assert_fits, eventually, run};

use super::school::{School, answer_to, import, log_in};

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_gauntlets_matches_are_told_only_to_their_players_and_to_staff() {
    let school = School::open();
    let (course, server) = (&school.course, school.server());
    let names = ["ann", "bobbin", "tess"].into_iter().zip(&school.tokens);
    let mut clients = vec![server.client()];
    clients.extend(names.map(|(name, token)| log_in(server, name, token)));
    let mut told = |command: &str, text: &str| -> Vec<_> {
        clients
            .iter_mut()
            .map(|it| answer_to(it, command).contains(text))
            .collect()
    };
    let id = school.last_match_of("bobbin");
    assert_eq!(
        told(&format!("watch {id}"), "@watched"),
        [false, false, true, true]
    );
    assert_eq!(
        told(&format!("log {id}"), "bobbin's-stderr"),
        [false, false, true, false]
    );
    assert_eq!(told("tournaments", "name=final"), [false, true, true, true]);

    let page = server.path("replay.html");
    let replay = |flags: &str| {
        let site = server.address("web");
        run(&format!(
            "matchline replay {id} --server {site} --html {} {flags}",
            page.display()
        ))
    };
    assert_fits(&replay("").failure(1), "*give your token with --token*");
    assert_fits(
        &replay(&format!("--token {}", school.tokens[0])).failure(1),
        "*only for its players*",
    );
    assert!(!page.exists());
    replay(&format!("--token {}", school.tokens[1])).success();
    assert!(!fs::read_to_string(&page).unwrap().contains("Quill"));

    course.order("create live --game duel --format gauntlet --baseline base --hosted");
    course.order("enter live ann");
    course.hold_moves();
    course.order("start live");
    let browsers = school.browsers();
    let live = |browser: &Browser| {
        browser.get("/api/matches?live=true").json()["matches"][0]["match"].clone()
    };
    eventually("the match is live", || !live(&browsers[1]).is_null());
    let id = live(&browsers[1]);
    assert_eq!(told("who", "ann plays"), [false, true, false, true]);
    assert!(!answer_to(&mut clients[0], &format!("watch {id}")).contains("@ok"));
    for (role, status) in [(0, 401), (2, 403), (3, 200)] {
        let browser = &browsers[role];
        assert_eq!(browser.get(&format!("/api/matches/{id}")).status, status);
        assert_eq!(
            browser.get(&format!("/api/matches/{id}/frames")).status,
            status
        );
        assert_eq!(live(browser).is_null(), status != 200);
    }
    assert_eq!(browsers[0].get("/api/overview").json()["live_count"], 0);
}

#[test]
fn the_ladder_has_display_names_only_for_those_who_may_see_them() {
    let server = Server::start("");
    let mut adapters =
        ["ann", "bob"].map(|name| server.adapter(&format!("pentago --name {name} -- mock-bot")));
    for adapter in &mut adapters {
        adapter.finish().success();
    }
    import(&server, "name,display name\nann,Annesley\nbob,Quill", "");
    let shown = |client: &mut Client, browser: &Browser| {
        let texts = [
            answer_to(client, "ratings pentago"),
            browser.get("/api/ratings/pentago").text(),
        ];
        let [at_the_prompt, on_the_site] =
            texts.map(|text| ["Annesley", "Quill"].map(|name| text.contains(name)));
        assert_eq!(at_the_prompt, on_the_site);
        on_the_site
    };
    let visitor = Browser::visitor(&server);
    let token = server.saved_token("ann");
    assert_eq!(shown(&mut server.client(), &visitor), [false, false]);
    assert_eq!(
        shown(
            &mut log_in(&server, "ann", &token),
            &Browser::bearing(&server, &token)
        ),
        [true, false]
    );
    server.tool("player display-names public").success();
    assert_eq!(shown(&mut server.client(), &visitor), [true, true]);
}

#[test]
fn a_private_server_says_nothing_before_a_login_and_the_adapter_still_plays() {
    let server = Server::start("--private");
    let token = server.new_account("ann", "player");
    let mut stranger = server.client();
    for command in [
        "help",
        "games",
        "who",
        "rooms",
        "ratings pentago",
        "tournaments",
        "watch 1",
        "languages",
        "say hello",
        "login ann",
        "login bob",
        "register bob",
        "play pentago",
    ] {
        assert_fits(&answer_to(&mut stranger, command), "@error code=private *");
    }
    let mut ann = log_in(&server, "ann", &token);
    assert_fits(
        &answer_to(&mut ann, "say a secret"),
        "@said *\n@ok heard=0 *",
    );
    assert_fits(
        &answer_to(&mut ann, "register bob"),
        "@error code=registration-closed *",
    );
    assert_fits(&answer_to(&mut stranger, "quit"), "@ok\n");
    assert_eq!(Client::connect(&server.address("pentago")).rest(), "");
    assert_fits(
        &server.tool("player registration open").failure(1),
        "*--private*",
    );

    let play = |flags: &str| {
        server
            .adapter(&format!("pentago {flags} --vs house-random -- mock-bot"))
            .finish()
    };
    assert_fits(&play("").failure(1), "*private*--token*");
    play(&format!("--name ann --token {token}")).success();
}
