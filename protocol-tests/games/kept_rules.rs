//! Editing a game's folder changes neither a running server nor a tournament that has begun.

use std::fs;

use matchline_protocol_tests::{GameFolder, Running, Server, assert_fits, command, latest_match};
use serde_json::Value;

use super::duel::{replying, start_cup_of};

const REFEREE: &str = "import rules
say(send={'0': ['go']}, ask={'0': {}})
hear()
say(end={'scores': [1, 0], 'reason': rules.REASON})";

/// A game whose matches end with the reason `old`, until [`edit`].
fn game() -> GameFolder {
    let game = GameFolder::duel("seats = 2", REFEREE);
    fs::write(game.path.join("rules.py"), "REASON = 'old'").unwrap();
    game
}

fn edit(game: &GameFolder) {
    game.edit("rules.py", "old", "edited");
}

fn restart(server: Server, game: &GameFolder) -> Server {
    server.crash_and_start_with(&format!("--game {}", game.shown()))
}

/// Has ann and bob play one match there. Returns its reason and its digest.
fn play(server: &Server, place: &str) -> (Value, Value) {
    let mut adapters = ["ann", "bob"].map(|name| replying(server, name, "x", place));
    for adapter in &mut adapters {
        adapter.stdout.until("match=*");
    }
    let played = latest_match(server);
    (played["reason"].clone(), played["digest"].clone())
}

/// Voids the latest match of `cup`, and has it played again.
fn replay_cup(server: &Server) -> (Value, Value) {
    let listing = server.tool("matches --json --tournament cup --limit 1");
    let id = &serde_json::from_str::<Value>(&listing.success()).unwrap()["match"];
    server.tool(&format!("tournament void cup {id}")).success();
    server.tool("tournament start cup").success();
    play(server, "--tournament cup")
}

fn server_with_played_cup(game: &GameFolder) -> Server {
    let server = game.serve();
    server
        .tool("tournament create cup --game duel --format round-robin")
        .success();
    for mut adapter in start_cup_of(&server, [("ann", "x"), ("bob", "x")]) {
        adapter.finish().success();
    }
    server
}

fn count_copies(server: &Server) -> usize {
    fs::read_dir(server.path("data/games")).unwrap().count()
}

#[test]
fn a_running_server_keeps_the_rules_that_it_loaded() {
    let game = game();
    let server = game.serve();
    let old = play(&server, "--room r");
    assert_eq!(old.0, "old");
    edit(&game);
    game.edit("referee.py", "[1, 0]", "[0, 1] +");
    assert_eq!(play(&server, "--room r"), old);

    game.edit("referee.py", "[0, 1] +", "[1, 0]");
    let server = restart(server, &game);
    let new = play(&server, "--room r");
    assert!(new.0 == "edited" && new.1 != old.1, "{new:?}");
    assert_eq!(count_copies(&server), 1);
}

#[test]
fn a_tournament_keeps_the_rules_that_it_began_with_until_the_organiser_says_otherwise() {
    let game = game();
    let server = server_with_played_cup(&game);
    let old = play(&server, "--room r");
    server
        .tool("tournament create later --game duel --format round-robin")
        .success();
    edit(&game);
    assert_fits(
        &server.tool("tournament update-rules cup").failure(1),
        "*restart the server first*",
    );

    let server = restart(restart(server, &game), &game);
    let new = play(&server, "--room r");
    assert_eq!(new.0, "edited");
    assert_eq!(replay_cup(&server), old);
    let status = |name: &str| server.tool(&format!("tournament status {name}")).success();
    assert_fits(&status("cup"), "*matchline tournament update-rules cup*");
    assert!(!status("later").contains("update-rules"));
    assert_eq!(count_copies(&server), 2);

    server.tool("tournament update-rules cup").success();
    assert_eq!(replay_cup(&server), new);
    let server = restart(server, &game);
    assert_eq!(replay_cup(&server), new);
    assert_eq!(count_copies(&server), 1);
}

#[test]
fn a_tournament_whose_copy_is_lost_waits_unless_the_folder_is_unchanged() {
    let game = game();
    let lose_copies = |mut server: Server| {
        server.process.kill();
        fs::remove_dir_all(server.path("data/games")).unwrap();
        restart(server, &game)
    };
    let server = lose_copies(server_with_played_cup(&game));
    assert_eq!(replay_cup(&server).0, "old");

    edit(&game);
    let server = lose_copies(server);
    server.tool("tournament void cup 1001").success();
    assert_fits(
        &server.tool("tournament start cup").failure(1),
        "*has no copy of the one that it began with; `tournament update-rules`*",
    );
    server.tool("tournament update-rules cup").success();
    server.tool("tournament start cup").success();
    assert_eq!(play(&server, "--tournament cup").0, "edited");
}

#[test]
fn a_copy_keeps_what_the_referee_runs_on_and_leaves_out_the_data_folder() {
    let game = game();
    fs::create_dir(game.path.join(".venv")).unwrap();
    fs::rename(game.path.join("rules.py"), game.path.join(".venv/rules.py")).unwrap();
    game.edit(
        "referee.py",
        "import rules",
        "sys.path.append('.venv')\nimport rules",
    );
    let data = game.path.join("data");
    let serve = format!(
        "matchline serve --port 0 --data {} --game {}",
        data.display(),
        game.shown()
    );
    let mut process = Running::start(command(&serve));
    process.stdout.until("ready");
    let server = Server {
        adapter_kind: matchline_protocol_tests::AdapterKind::Full,
        process,
        scratch: tempfile::tempdir().unwrap(),
    };
    let _ann = replying(&server, "ann", "x", "--room r");
    let bob = replying(&server, "bob", "x", "--room r").finish();
    assert_fits(&bob.success(), "*reason=old*");
    let copy = fs::read_dir(data.join("games")).unwrap().next().unwrap();
    assert!(!copy.unwrap().path().join("data").exists());
}
