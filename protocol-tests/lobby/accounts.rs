//! Names, tokens, the ladder, and what an organiser can do to players.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use matchline_protocol_tests::{
    AdapterKind, Running, Server, assert_fits, command, run, test_both_adapters,
};
use serde_json::Value;

fn ask(server: &Server, line: &str) -> String {
    let mut client = server.client();
    client.send(&format!("{line}\nquit"));
    client.rest().lines().next().unwrap().into()
}

#[test]
fn a_token_is_shown_once_survives_a_crash_and_is_kept_nowhere() {
    let mut server = Server::start("");
    let registered = ask(&server, "register Ann");
    let token = registered
        .split(' ')
        .find_map(|field| field.strip_prefix("token="))
        .unwrap();
    server.player("bob", "pentago vs=house").send("@resign");
    server.process.stderr.until("*bob*");
    assert!(!server.process.stderr.seen.contains(token));
    let mut server = server.crash();
    assert_fits(&ask(&server, "login ann"), "@error code=name-taken *");
    assert_fits(&ask(&server, "register ANN"), "@error code=name-taken *");
    assert_fits(&ask(&server, "login ann 00"), "@error code=bad-token *");
    assert_fits(
        &ask(&server, &format!("login bob {token}")),
        "@error code=bad-token *",
    );
    assert_eq!(ask(&server, &format!("login ann {token}")), "@ok name=Ann");
    server.process.signal("TERM");
    assert!(!server.process.finish().stderr.contains(token));
    assert_eq!(
        run(&format!(
            "grep -r {token} {}",
            server.path("data").display()
        ))
        .code,
        Some(1)
    );
    assert_eq!(
        server.path("data").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
}

fn adapters_register_once_and_only_registered_players_are_rated(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let play = |arguments: &str| server.adapter(&format!("pentago {arguments} -- mock-bot"));
    let twins = [play("--name ann"), play("--name ann")];
    for rival in ["--name bob", "--name cat --guest"] {
        play(rival).finish().success();
    }
    let notes: String = twins.map(|mut twin| twin.finish().stderr).concat();
    assert_eq!(notes.matches("registered ann").count(), 1, "{notes}");
    let ladder: Value =
        serde_json::from_str(&server.tool("ratings pentago --json").success()).unwrap();
    assert_eq!(
        (&ladder[0]["played"], &ladder[1]["played"], &ladder[2]),
        (&1.into(), &1.into(), &Value::Null)
    );
    let path = notes
        .split("its token is in ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    assert_eq!(
        fs::metadata(path).unwrap().permissions().mode() & 0o777,
        0o600
    );
    fs::write(
        path,
        format!(
            "\u{feff}{} \r\n",
            fs::read_to_string(path).unwrap().trim().to_uppercase()
        ),
    )
    .unwrap();
    play("--name ANN --vs house-random").finish().success();
}

fn the_organiser_closes_registration_issues_tokens_kicks_and_bans(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    server.tool("player registration closed").success();
    let server = server.crash();
    assert_fits(
        &server
            .adapter("pentago --name ann -- mock-bot")
            .finish()
            .failure(1),
        "*registration-closed*--guest*",
    );
    let tokens = [(); 2].map(|()| server.tool("player token ann").success());
    assert_fits(
        &ask(&server, &format!("login ann {}", tokens[0].trim())),
        "@error code=bad-token *",
    );
    let mut adapter = command(&format!(
        "matchline-adapter pentago --server {} --name ann --forever -- mock-bot",
        server.address("lobby")
    ));
    adapter.env("MATCHLINE_TOKEN", &tokens[1]);
    let mut adapter = Running::start(adapter);
    let mut bob = server.player("bob", "pentago");
    bob.until("@start *");
    server.tool("player kick ann").success();
    assert_fits(
        &bob.until("@end *"),
        "*result=win *removed by the organiser",
    );
    assert_fits(&adapter.finish().failure(1), "*kicked*");
    server.tool("player ban bob").success();
    assert_fits(&bob.rest(), "@error code=kicked *\n@bye\n");
    assert_fits(&ask(&server, "login BOB"), "@error code=banned *");
    server.tool("player unban bob").success();
    assert_eq!(ask(&server, "login bob"), "@ok name=bob");
}

#[test]
fn an_order_without_the_secret_does_nothing() {
    let server = Server::start("");
    let key = fs::read_to_string(server.path("data/control")).unwrap();
    fs::write(
        server.path("data/control"),
        key.replace("\"secret\":\"", "\"secret\":\"0"),
    )
    .unwrap();
    server.tool("player ban ann").failure(1);
    assert_eq!(ask(&server, "login ann"), "@ok name=ann");
}

#[test]
fn a_ban_takes_a_player_off_the_ladder_and_a_new_season_keeps_the_old_one_readable() {
    let server = Server::start("");
    assert_eq!(
        server.tool("ratings pentago --csv").success(),
        "rank,name,rating,uncertainty,played,wins,draws,losses,display_name\n"
    );
    let mut players = ["ann", "bob"].map(|name| {
        let mut client = server.client();
        client.send(&format!("register {name}\n@play pentago"));
        client.until("@queued *");
        client
    });
    players[1].until("@start *");
    players[1].send("@resign");
    players[0].until("@end *");
    let sheet = server.tool("matches --csv").success();
    assert_fits(
        &sheet,
        "match,started,*\n1,*,pentago,public,,true,false,resign,0,ann,win,0,,,*\n\
         1,*,1,bob,loss,1,,resign,*\n",
    );

    server.tool("player ban ann").success();
    assert_fits(
        &server.tool("ratings pentago --csv").success(),
        "*losses,display_name\n1,bob,*,1,0,0,1,\n",
    );
    server.tool("player unban ann").success();
    let first_season = server.tool("ratings pentago --json").success();
    assert_fits(&first_season, "*ann*bob*");

    server.tool("season start").success();
    let server = server.crash();
    assert_eq!(server.tool("ratings pentago --json").success(), "[]\n");
    assert_eq!(
        server.tool("ratings pentago --json --season 1").success(),
        first_season
    );
    assert_fits(
        &server.tool("ratings pentago --season 3").failure(1),
        "*the current one is 2*",
    );
    assert_fits(
        &server.tool("season list").success(),
        "*\n1 *\n2 *(current)\n",
    );
}

test_both_adapters! {
    adapters_register_once_and_only_registered_players_are_rated,
    the_organiser_closes_registration_issues_tokens_kicks_and_bans,
}
