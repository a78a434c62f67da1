//! Battles through the server.

use matchline_protocol_tests::{AdapterKind, Server, assert_fits, test_both_adapters};

fn six_tanks_in_both_dialects_finish_a_battle_despite_a_staller_and_a_babbler(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    let bots = [
        "python3 examples/tankode.py",
        "matchline bot tankode",
        "matchline bot tankode --level random",
        "sh -c 'echo old blue2 blue4 grey7 grey1 grey9 blue1; yes \"+ - 1/360 0 1\"'",
        "sh -c 'echo mute red red red red red red; sleep 600'",
        "yes hello",
    ];
    let play = |bot| {
        server.adapter(&format!(
            "tankode --room r --set seats=6 --set ticks=1500 --set time=3000 -- {bot}"
        ))
    };
    let results = bots.map(play).map(|mut adapter| adapter.finish().success());
    assert!(
        results[..4].iter().all(|result| !result.contains("fault=")),
        "{results:#?}"
    );
    assert_fits(&results[4], "*result=loss *fault=timeout *");
    assert_fits(
        &results[5],
        "*result=loss *fault=bad-reply *you sent \"hello\"*six colours*",
    );
}

#[test]
fn a_person_finishes_a_battle_in_a_few_orders() {
    let server = Server::start("");
    let mut ann = server.client();
    ann.send("practice tankode arena=plaza seed=1 vs=house-random");
    ann.until("@info text=*Your order*");
    ann.expect("@info text=*type: plain");
    ann.send("dance");
    ann.expect("@info text=Try again: it is none of these orders:");
    ann.send("1 0 0 0 0 for 50");
    assert_fits(
        &ann.until("@info text=Tick*"),
        "*Tick 51 of 12000 *speed 41%*",
    );
    ann.send("scan");
    ann.until("@info text=ENEMY *");
    ann.send(&format!("chase{}", "\n".repeat(25)));
    ann.end_input();
    assert_fits(&ann.until("@end *"), "*result=win reason=last-standing *");
}

/// Its orders follow from a checksum of all that it has read, which it saves at tick 500.
const CHECKSUM_BOT: &str = r#"
import sys, zlib
print("crc red red red red red red", flush=True)
crc = 0
for tick, status in enumerate(sys.stdin.buffer):
    crc = zlib.crc32(status, crc)
    if tick == 500:
        with open(sys.argv[1], "w") as file:
            file.write(str(crc))
    print(f"{crc % 3 - 1} {crc % 7 - 3}/3 -0.25 {crc % 11 - 3}/7 {crc % 2}", flush=True)
"#;

#[test]
fn a_tank_reads_the_same_lines_as_under_the_first_release() {
    let server = Server::start("");
    let [bot, checksum] = ["bot.py", "checksum"].map(|name| server.path(name));
    std::fs::write(&bot, CHECKSUM_BOT).unwrap();
    // As the server of 83713a8 gave them.
    for (arena, seats, expected) in [
        ("pillars", 8, "3150676101"),
        ("keep", 16, "3928746764"),
        ("spokes", 3, "1589253906"),
    ] {
        let settings = format!(
            "--set arena={arena} --set seats={seats} --set seed=5 --set ticks=510 --set time=600000"
        );
        let command = format!("python3 {} {}", bot.display(), checksum.display());
        server
            .adapter(&format!("tankode --vs house {settings} -- {command}"))
            .finish()
            .success();
        assert_eq!(
            std::fs::read_to_string(&checksum).unwrap(),
            expected,
            "{arena}"
        );
    }
}

test_both_adapters! {
    six_tanks_in_both_dialects_finish_a_battle_despite_a_staller_and_a_babbler,
}
