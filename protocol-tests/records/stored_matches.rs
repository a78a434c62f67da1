//! Stored matches, and the folder that holds them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use matchline_protocol_tests::{Running, Server, assert_fits, objects, run};

#[test]
fn every_game_is_listed_replayed_and_backed_up_beside_the_server() {
    let server = Server::start("");
    for (game, id) in [("pentago", 1), ("tankode", 2), ("mafia", 3)] {
        let result = server
            .adapter(&format!(
                "{game} --vs house -- matchline bot {game} --level random"
            ))
            .finish()
            .success();
        let listed = objects(&server.tool("matches --json").success()).remove(0);
        assert_fits(
            &result,
            &format!(
                "match={id} result={} reason={} *",
                listed["results"][0], listed["reason"]
            )
            .replace('"', ""),
        );
        assert_fits(
            &server.tool(&format!("replay {id} --verify")).success(),
            "*verified*",
        );
        assert_fits(
            &server.tool(&format!("replay {id}")).success(),
            &format!("Match {id} of {game}*house-strong*"),
        );
    }
    let copy = server.path("copy");
    fs::create_dir(&copy).unwrap();
    let backup = format!("backup {}/matchline.db", copy.display());
    server.tool(&backup).success();
    assert_fits(&server.tool(&backup).failure(1), "*exists already*");
    assert_eq!(
        run(&format!("matchline matches --data {}", copy.display())).success(),
        server.tool("matches").success()
    );
    assert_fits(&server.tool("replay 4").failure(1), "*no stored match 4*");
}

#[test]
fn verify_notices_a_record_that_was_changed() {
    let mut server = Server::start("");
    let mut ann = server.player("ann", "pentago vs=house");
    ann.send("7 7 0 0");
    ann.until("@end *");
    server
        .tool(&format!("backup {}", server.path("matchline.db").display()))
        .success();
    server.process.kill();
    let mut bytes = fs::read(server.path("matchline.db")).unwrap();
    let reply = bytes
        .windows(4)
        .position(|window| window == b">7 7")
        .unwrap();
    bytes[reply..reply + 4].copy_from_slice(b">1 1");
    fs::write(server.path("matchline.db"), bytes).unwrap();
    assert_fits(
        &run(&format!(
            "matchline replay 1 --verify --data {}",
            server.path("").display()
        ))
        .failure(1),
        "*another result*",
    );
}

#[test]
fn the_number_of_a_match_that_a_crash_cut_off_is_not_used_again() {
    let server = Server::start("");
    let mut ann = server.player("ann", "pentago vs=house");
    ann.until("@start match=1 *");
    // An order is answered when all before it is stored.
    server.tool("player registration open").success();
    let server = server.crash();
    assert_fits(
        &server.player("ann", "pentago vs=house").until("@start *"),
        "@start match=1001 *",
    );
}

#[test]
fn a_folder_has_one_server_and_only_serve_creates_it() {
    let server = Server::start("");
    assert_fits(
        &server.tool("serve --port 0").failure(1),
        "*another server is using*",
    );
    let nowhere = server.path("nowhere");
    for (tool, complaint) in [
        ("matches", "*no records in*"),
        ("tournament start cup", "*no server is running*"),
    ] {
        assert_fits(
            &run(&format!("matchline {tool} --data {}", nowhere.display())).failure(1),
            complaint,
        );
    }
    assert!(!nowhere.exists());
}

#[test]
fn after_a_clean_stop_the_main_file_holds_everything_and_is_read_from_a_read_only_folder() {
    let mut server = Server::start("");
    server
        .adapter("pentago --vs house -- matchline bot pentago --level random")
        .finish()
        .success();
    let listed = server.tool("matches").success();
    server.process.signal("TERM");
    server.process.finish().success();

    let set_mode = |name: &str, mode| {
        fs::set_permissions(server.path(name), Permissions::from_mode(mode)).unwrap()
    };
    let archive = "read only? 100%#";
    fs::create_dir(server.path(archive)).unwrap();
    fs::create_dir(server.path("output")).unwrap();
    let database = format!("{archive}/matchline.db");
    fs::copy(server.path("data/matchline.db"), server.path(&database)).unwrap();
    set_mode("", 0o755);
    set_mode("output", 0o777);
    set_mode(&database, 0o444);
    set_mode(archive, 0o555);
    // Root may write anywhere, so it reads as another user, who may not be able to reach the build
    // folder.
    let program = run("sh -c 'command -v matchline'").success();
    run(&format!(
        "cp {} {}",
        program.trim(),
        server.path("matchline").display()
    ))
    .success();
    let is_root = fs::metadata(server.path("output")).unwrap().uid() == 0;
    let read = |arguments: &str| {
        let mut command = Command::new(server.path("matchline"));
        command
            .args(arguments.split(' '))
            .args(["--data", archive])
            .current_dir(server.path(""));
        if is_root {
            command.uid(65534).gid(65534);
        }
        Running::start(command).finish().success()
    };
    assert_eq!(read("matches"), listed);
    assert_fits(&read("replay 1 --verify"), "*verified*");
    read("ratings pentago");
    read("tournament list");
    read("backup output/matchline.db");
    assert_eq!(
        run(&format!(
            "matchline matches --data {}",
            server.path("output").display()
        ))
        .success(),
        listed
    );
    assert_eq!(fs::read_dir(server.path(archive)).unwrap().count(), 1);
    set_mode(archive, 0o755);
}

#[test]
fn a_rated_match_past_the_budget_keeps_its_result_and_says_that_its_replay_is_gone() {
    let server = Server::with_config("[retention]\nrated_replay_megabytes = 0\n");
    let play = |name| {
        server.adapter(&format!(
            "pentago --name {name} -- matchline bot pentago --level random"
        ))
    };
    for mut adapter in ["ann", "bob"].map(play) {
        adapter.finish().success();
    }
    assert_eq!(
        objects(&server.tool("matches --json").success())[0]["rated"],
        true
    );
    assert_fits(
        &server.tool("replay 1").failure(1),
        "*the replay of match 1 is no longer kept*",
    );
}
