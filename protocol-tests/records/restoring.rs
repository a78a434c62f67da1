//! Crashes and backups, and the numbers of matches across them.

use std::fs;

use matchline_protocol_tests::{Server, assert_fits, objects, run};

/// Starts a match, and returns its number as its player is told it.
fn play(server: &Server, to_the_end: bool) -> u64 {
    let mut player = server.player("ann", "pentago vs=house-random");
    let start = player.until("@start *");
    if to_the_end {
        player.send("@resign");
        player.until("@end *");
        player.send("@quit");
        player.rest();
    }
    let number = start.split([' ', '=']).nth(2);
    number.unwrap().parse().unwrap()
}

fn stored(server: &Server) -> Vec<u64> {
    let matches = objects(&server.tool("matches --json").success());
    let mut numbers: Vec<_> = matches
        .iter()
        .filter_map(|it| it["match"].as_u64())
        .collect();
    numbers.sort();
    numbers
}

#[test]
fn a_clean_stop_skips_no_number() {
    let mut server = Server::start("");
    assert_eq!(play(&server, true), 1);
    server.process.signal("TERM");
    server.process.finish().success();
    assert_eq!(play(&server.crash(), true), 2);
}

#[test]
fn a_backup_is_restored_over_a_crashed_servers_log_and_no_number_comes_twice() {
    let mut server = Server::start("");
    play(&server, true);
    let backup = server.path("backup.db").display().to_string();
    server.tool(&format!("backup {backup}")).success();
    let later = play(&server, true);
    let restore = |server: &Server, file: &str| server.tool(&format!("restore {file}"));
    assert_fits(
        &restore(&server, &backup).failure(1),
        "*another server is using*stop it*",
    );
    server.process.kill();

    let whole = fs::read(&backup).unwrap();
    let mut spoilt = whole.clone();
    spoilt[whole.len() / 2..].fill(7);
    for bytes in [
        &b""[..],
        b"name,token\n",
        &whole[..whole.len() / 2],
        &spoilt,
    ] {
        fs::write(server.path("wrong.db"), bytes).unwrap();
        let refusal = restore(&server, &server.path("wrong.db").display().to_string());
        assert_fits(&refusal.failure(1), "*cannot restore *wrong.db*");
    }
    assert_fits(&restore(&server, "absent.db").failure(1), "*no such file*");
    assert_eq!(stored(&server), [1, later]);

    let told = restore(&server, &backup).success();
    let server = server.crash();
    assert_eq!(stored(&server), [1]);
    assert!(play(&server, false) > later);
    let kept_in = told
        .trim_end()
        .trim_end_matches('.')
        .rsplit(' ')
        .next()
        .unwrap();
    let earlier = run(&format!("matchline matches --json --data {kept_in}"));
    assert_eq!(objects(&earlier.success()).len(), 2);
}
