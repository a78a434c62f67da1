//! `player erase`: the results stand, and nothing else of the person is left.

use std::fs;

use matchline_protocol_tests::{
    BOT, Browser, HostingServer, Running, Server, assert_fits, command, eventually, run, zip_of,
};
use serde_json::json;

use super::school::School;

/// The files of the data folder that hold the text, in any letter case.
fn files_with(server: &Server, text: &str) -> String {
    run(&format!(
        "grep -rliaF \"{text}\" {}",
        server.path("data").display()
    ))
    .stdout
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_results_stand_and_a_search_of_the_data_folder_finds_nothing_else() {
    let school = School::open();
    let (course, server) = (&school.course, school.server());
    course.order("create cup --game duel --format round-robin --hosted");
    course.play("cup");
    course.order("clone final later");
    let id = school.last_match_of("bobbin");
    let [_, ann, _, _, olga] = school.browsers();
    olga.get(&format!("/api/matches/{id}/frames")).json();
    olga.order(json!({"Player": ["BOBBIN", "Link"]})).json();
    let mut secrets = school.secrets();
    secrets.retain(|secret| !secret.ends_with('Z'));
    secrets.push("bobbin".into());
    for secret in &secrets {
        assert_ne!(files_with(server, secret), "", "{secret}");
    }
    let standings = |course: &crate::organising::course::Course| {
        ["final", "cup"].map(|name| course.order(&format!("standings {name} --csv")))
    };
    let expected =
        standings(course).map(|csv| csv.replace("bobbin", "erased").replace("Roberta Quill", ""));

    assert_fits(
        &server.tool("player erase base").failure(1),
        "*baseline of later*",
    );
    assert_fits(
        &course.tool("player erase Bobbin"),
        "Erased. The results stand under erased.*",
    );
    for secret in &secrets {
        assert_eq!(files_with(server, secret), "", "{secret}");
    }
    assert_eq!(standings(course), expected);
    for path in [
        "tournaments/final",
        "tournaments/cup",
        "matches",
        "console/orders",
        "console/bots",
    ] {
        assert!(
            !olga.get(&format!("/api/{path}")).text().contains("bobbin"),
            "{path}"
        );
    }
    assert_fits(
        &olga.get(&format!("/api/matches/{id}/frames")).error(404),
        "*no longer kept*",
    );
    ann.get(&format!(
        "/api/matches/{}/frames",
        school.last_match_of("ann")
    ))
    .json();
    assert_fits(
        &server.tool("player token erased").failure(1),
        "*only stands for*",
    );

    let course = school.course.restart();
    assert_eq!(standings(&course), expected);
    course.play("later");
    course.hand_in("bobbin", "0");
    assert_eq!(course.matches("final", "bobbin"), [""; 0]);
    assert_fits(
        &course.tool("submission verdict duel bobbin"),
        "*version=1 *",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_erasure_waits_for_a_match_and_outlasts_a_build() {
    let hosting = HostingServer::start("slots = 3\nladder = false");
    let server = &hosting.server;
    hosting.hand_in(&["ann", "zebedee"]);
    hosting.hold("builds");
    let mut building = hosting.begin_handing_in("zebedee");
    hosting.await_metric("slots_busy 1");
    hosting.hold("moves");
    hosting.create_cup("--games 4");
    hosting.tool("tournament start cup");
    server.await_live_match();

    let erase = format!(
        "matchline player erase zebedee --data {}",
        server.path("data").display()
    );
    let mut erasing = Running::start(command(&erase));
    server.await_status("cup", "withdrawn");
    let staff = Browser::bearing(server, &server.new_account("tess", "assistant"));
    let has_logged = |words: &str| staff.get("/api/console/orders").text().contains(words);
    eventually("the ban is logged", || has_logged(r#""ban","zebedee""#));
    assert!(!has_logged(r#""erase""#));
    hosting.release("moves");
    erasing.finish().success();
    assert!(has_logged(r#""erase","erased""#));
    assert_fits(&building.finish().failure(1), "*has been erased*");
    hosting.release("builds");
    hosting.await_end_of("cup");
    hosting.await_metric("slots_busy 0");
    assert_eq!(hosting.matches("--tournament cup --player erased").len(), 1);
    assert_eq!(files_with(server, "zebedee"), "");
    assert_fits(
        &hosting.crash().tool("tournament standings cup"),
        "*erased (withdrawn)*",
    );
}

#[test]
fn ratings_stand_and_files_that_another_has_too_stay() {
    let server = Server::start("--slots 0");
    let mut adapters = ["ann", "zebedee"]
        .map(|name| server.adapter(&format!("pentago --name {name} -- mock-bot")));
    for adapter in &mut adapters {
        adapter.finish().success();
    }
    for name in ["ann", "zebedee"] {
        let author = Browser::bearing(&server, &server.saved_token(name));
        author
            .post("/api/bots/pentago", zip_of(&[("main.sh", BOT)]))
            .json();
    }
    let ladder = server.tool("ratings pentago --csv").success();
    fs::create_dir(server.path("data/before-restore-1")).unwrap();
    assert_fits(
        &server.tool("player erase zebedee nobody").failure(1),
        "*nobody is not registered*",
    );
    assert_fits(
        &server.tool("player erase zebedee").success(),
        "*Delete them too: before-restore-1.\n",
    );
    eventually("no file has the name", || {
        files_with(&server, "zebedee").is_empty()
    });
    assert_eq!(
        server.tool("ratings pentago --csv").success(),
        ladder.replace("zebedee", "erased")
    );
    assert_fits(&server.tool("replay 1").failure(1), "*erasing a player*");
    let copy = server.path("copy");
    server
        .tool(&format!("submission get pentago ann {}", copy.display()))
        .success();
    assert_eq!(fs::read_to_string(copy.join("main.sh")).unwrap(), BOT);
    assert_eq!(
        server.tool("player list --csv").success(),
        "name,display_name,banned\nann,,false\n"
    );
}
