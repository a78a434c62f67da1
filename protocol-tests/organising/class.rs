//! A class: its list, its display names, and a server that is closed to guests.

use std::fs;

use matchline_protocol_tests::{Client, Server, assert_fits, json};

fn import(server: &Server, list: &str) -> matchline_protocol_tests::Finished {
    fs::write(server.path("class.csv"), list).unwrap();
    let [list, tokens] =
        ["class.csv", "tokens.csv"].map(|name| server.path(name).display().to_string());
    server.tool(&format!("player import {list} --tokens {tokens}"))
}

fn token_of(server: &Server, name: &str) -> String {
    let tokens = fs::read_to_string(server.path("tokens.csv")).unwrap();
    let rows: Vec<_> = tokens
        .lines()
        .filter(|row| row.starts_with(&format!("{name},")))
        .collect();
    assert_eq!(rows.len(), 1, "{tokens}");
    rows[0].split(',').nth(2).unwrap().into()
}

#[test]
fn a_second_import_keeps_the_tokens_and_a_bad_one_changes_nothing() {
    let server = Server::start("");
    import(&server, "name,display name\njose,Jose\n").success();
    let token = token_of(&server, "jose");
    assert_fits(
        &import(&server, "name,display name\njose,X\nann,Ann\nbad name,Y\n").failure(1),
        "*line 4*",
    );
    assert_eq!(
        server.tool("player list --csv").success(),
        "name,display_name,banned\njose,Jose,false\n"
    );

    import(
        &server,
        "\u{feff}Name;Display Name\r\nJOSE;José García\r\nann;=1+1\r\n",
    )
    .success();
    let server = server.crash();
    assert_eq!(token_of(&server, "jose"), token);
    for name in ["jose", "ann"] {
        let mut client = server.client();
        client.send(&format!("login {name} {}", token_of(&server, name)));
        client.expect("@ok *");
    }
    assert_fits(
        &server.tool("player list --csv").success(),
        "*ann,'=1+1,false\njose,José García,false\n",
    );
    assert_eq!(json(&server, "/api/display-names"), serde_json::json!({}));
    server.tool("player display-names public").success();
    matchline_protocol_tests::eventually("the names are shown", || {
        json(&server, "/api/display-names")["ann"] == "=1+1"
    });
    assert_eq!(
        json(&server, "/api/players/jose")["display_name"],
        "José García"
    );
}

#[test]
fn tokens_never_overwrite_another_file() {
    let server = Server::start("");
    fs::write(server.path("tokens.csv"), "marks\n").unwrap();
    assert_fits(
        &import(&server, "name\nann\n").failure(1),
        "*holds something else*",
    );
    assert_eq!(
        fs::read_to_string(server.path("tokens.csv")).unwrap(),
        "marks\n"
    );
    assert_eq!(server.tool("player list --json").success(), "[]\n");
}

#[test]
fn without_guests_only_registered_names_play() {
    let server = Server::start("--no-guests");
    let mut guest = server.client();
    guest.send("practice pentago");
    guest.until("@error code=no-guests *");
    assert_eq!(Client::connect(&server.address("pentago")).rest(), "");
    server
        .adapter("pentago --name ann --vs house-random -- mock-bot")
        .finish()
        .success();
}
