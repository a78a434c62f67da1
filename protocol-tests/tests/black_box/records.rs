//! Stored matches, and the folder that holds them.

use std::fs;

use matchline_protocol_tests::{Server, assert_fits, run};

use crate::local::objects;

#[test]
fn every_game_is_listed_replayed_and_backed_up_beside_the_server() {
    let server = Server::start("");
    for (game, id) in [("pentago", 1), ("tankode", 2), ("mafia", 3)] {
        let result =
            server.adapter(&format!("{game} --vs house -- matchline bot {game} --level random")).finish().success();
        let listed = objects(&server.tool("matches --json").success()).remove(0);
        assert_fits(
            &result,
            &format!("match={id} result={} reason={} *", listed["results"][0], listed["reason"]).replace('"', ""),
        );
        assert_fits(&server.tool(&format!("replay {id} --verify")).success(), "*verified*");
        assert_fits(&server.tool(&format!("replay {id}")).success(), &format!("Match {id} of {game}*house-strong*"));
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
    server.tool(&format!("backup {}", server.path("matchline.db").display())).success();
    server.process.kill();
    let mut bytes = fs::read(server.path("matchline.db")).unwrap();
    let reply = bytes.windows(4).position(|window| window == b">7 7").unwrap();
    bytes[reply..reply + 4].copy_from_slice(b">1 1");
    fs::write(server.path("matchline.db"), bytes).unwrap();
    assert_fits(
        &run(&format!("matchline replay 1 --verify --data {}", server.path("").display())).failure(1),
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
    assert_fits(&server.player("ann", "pentago vs=house").until("@start *"), "@start match=2 *");
}

#[test]
fn a_folder_has_one_server_and_only_serve_creates_it() {
    let server = Server::start("");
    assert_fits(&server.tool("serve --port 0").failure(1), "*another server is using*");
    let nowhere = server.path("nowhere");
    for (tool, complaint) in [("matches", "*no records in*"), ("tournament start cup", "*no server is running*")] {
        assert_fits(&run(&format!("matchline {tool} --data {}", nowhere.display())).failure(1), complaint);
    }
    assert!(!nowhere.exists());
}
