//! A database that cannot be written, for a while or for good.

use std::os::unix::fs::FileExt;

use matchline_protocol_tests::{Client, Server, assert_fits, fetch, run};

fn health(server: &Server) -> String {
    let mut web = Client::connect(&server.address("web"));
    web.send("GET /healthz HTTP/1.0\r\n\r");
    web.rest()
}

#[test]
fn a_locked_database_holds_up_results_and_new_matches_but_no_ping() {
    let server = Server::start("");
    let mut ann = server.client();
    ann.send("resumable\n@play pentago vs=house");
    ann.until("@start *");
    let mut bob = server.client();
    let lock = server.run_sql("BEGIN IMMEDIATE");
    ann.send("@resign");
    bob.send("resumable\nregister bob");
    ann.until("@ok");
    bob.expect("@ok secret=*");
    for client in [&mut ann, &mut bob] {
        for _ in 0..3 {
            client.expect("@ping *");
        }
    }
    ann.until("@info *its result must wait*");
    let mut cat = server.client();
    cat.send("play pentago\nregister cat");
    cat.expect("@error code=storage *");
    cat.expect("@error code=storage *");
    assert_fits(&health(&server), "* 503 *cannot write its database*");

    drop(lock);
    ann.until("@end *result=loss reason=resign*");
    bob.until("@ok name=bob token=*");
    cat.send("play pentago");
    cat.expect("@ok *");
    assert_fits(&health(&server), "* 200 *");
}

#[test]
fn damage_that_a_running_server_has_met_is_found_after_a_clean_stop() {
    let mut server = Server::start("");
    drop(server.run_sql("PRAGMA wal_checkpoint(TRUNCATE)"));
    let database = server.path("data/matchline.db");
    let file = std::fs::File::options().write(true).open(database).unwrap();
    // The second page is the root of `matches`.
    file.write_all_at(&[b'x'; 4096], 4096).unwrap();
    assert_fits(&fetch(&server, "/api/matches"), "HTTP/1.0 500 *");
    server.process.signal("TERM");
    server.process.finish().success();
    let data = server.path("data");
    let restarted = run(&format!(
        "matchline serve --port 0 --data {}",
        data.display()
    ));
    assert_fits(&restarted.failure(1), "*it is damaged*matchline restore*");
}

#[test]
fn a_server_that_can_never_store_again_ends_its_matches_and_stops() {
    let mut server = Server::start("");
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| server.player(name, "pentago vs=house"));
    ann.until("@start *");
    bob.until("@start *");
    let _meddler = server.run_sql("ALTER TABLE matches RENAME TO elsewhere");
    ann.send("@resign");
    for player in [&mut ann, &mut bob] {
        assert_fits(
            &player.until("@end *"),
            "*result=aborted reason=server-error *could not store*",
        );
    }
    assert_fits(
        &server.process.finish().failure(1),
        "*cannot write its database*",
    );
}
