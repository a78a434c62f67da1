//! What the frames of a match say of its faults: who, when, why, and the line.

use std::fs;

use matchline_protocol_tests::{Client, GameFolder, Server, assert_fits, eventually, json as get};
use serde_json::{Value, json};

const GREETING: &str = "tank red red red red red red";

/// Has a seat that owes a line commit a fault. One with no `line` is a reply that is not text.
fn commit_fault(client: &mut Client, fault: &str, line: Option<&str>) {
    match (fault, line) {
        (_, Some(line)) => client.send(line),
        ("timeout", _) => {}
        ("disconnect", _) => client.end_input(),
        ("resign", _) => client.send("@resign"),
        _ => client.send_bytes(b"\xff\xfe\n").unwrap(),
    }
}

fn finished_frames(server: &Server, id: u64) -> Value {
    let path = format!("/api/matches/{id}/frames");
    eventually("the match is stored", || {
        get(server, &path)["live"] == false
    });
    get(server, &path)
}

/// Plays a match for each fault. `reach` takes the seat to a prompt, and `moment` gives that
/// prompt's frame and words.
fn check_faults(
    server: &Server,
    game: &str,
    own_faults: &[(&str, Option<&str>)],
    reach: impl Fn(&mut Client),
    moment: impl Fn(usize) -> (Option<usize>, String),
) {
    let common = [("timeout", None), ("disconnect", None), ("resign", None)];
    for (id, &(fault, line)) in (1..).zip(common.iter().chain(own_faults)) {
        let name = format!("ann{id}");
        let clock = if fault == "timeout" {
            "time=2000 delay=0 startup=0"
        } else {
            "time=60000"
        };
        let mut client = server.player(&name, &format!("{game} vs=house-random {clock}"));
        client.until("@start *");
        reach(&mut client);
        commit_fault(&mut client, fault, line);
        let page = finished_frames(server, id);

        let transcript = get(server, &format!("/api/matches/{id}/seats/{name}"));
        let told = transcript["exchanges"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["kind"] == "fault")
            .unwrap();
        let seat = transcript["seat"].as_u64().unwrap() as usize;
        let detail = &get(server, &format!("/api/matches/{id}"))["fault_details"][seat];
        let (frame, when) = moment(seat);
        let frame = frame.map_or(told["frame"].clone(), Value::from);
        assert!(
            detail.is_string() && told["detail"] == *detail && told["frame"] == frame,
            "{fault}: {told}"
        );
        let report = json!({
            "seat": seat,
            "frame": frame,
            "when": when,
            "fault": fault,
            "detail": detail,
            "line": line,
        });
        assert_eq!(page["faults"], json!([report]));

        let file = server.path("replay.html");
        server
            .tool(&format!("replay {id} --html {}", file.display()))
            .success();
        let file = fs::read_to_string(file).unwrap();
        let data = file
            .split_once(r#"id="replay">"#)
            .unwrap()
            .1
            .split_once("</script>")
            .unwrap()
            .0;
        let data: Value = serde_json::from_str(data).unwrap();
        assert_eq!(data["page"]["faults"], page["faults"]);
        assert_eq!(
            data["transcripts"][seat]["exchanges"],
            transcript["exchanges"]
        );
    }
}

#[test]
fn every_fault_in_pentago_is_reported() {
    let own = [
        ("bad-reply", Some("my move")),
        ("illegal-move", Some("9 9 0 0")),
    ];
    let reach = |client: &mut Client| drop(client.until("------"));
    check_faults(&Server::start(""), "pentago", &own, reach, |seat| {
        (Some(seat), format!("at move {}", seat + 1))
    });
}

#[test]
fn every_fault_in_tankode_is_reported() {
    let server = Server::start("");
    let reach = |client: &mut Client| {
        for line in [GREETING, "0 0 0 0 0", "0 0 0 1 0"] {
            client.send(line);
            client.until("1/1 *");
        }
    };
    check_faults(
        &server,
        "tankode",
        &[("bad-reply", Some("fire"))],
        reach,
        |_| (Some(2), "at tick 3".into()),
    );
    let timeout = finished_frames(&server, 1);
    assert_eq!(
        timeout["frames"][3]["silent"],
        json!([timeout["faults"][0]["seat"]])
    );
    assert_eq!(
        finished_frames(&server, 4)["frames"][3]["silent"],
        Value::Null
    );
}

/// Mafia takes a line that it cannot read as silence.
#[test]
fn every_fault_in_mafia_is_reported() {
    let reach = |client: &mut Client| {
        client.until("");
        client.until("");
        client.send("");
        client.until("");
    };
    check_faults(&Server::start(""), "mafia", &[], reach, |_| {
        (None, "in round 2 of day 0".into())
    });
}

#[test]
fn every_fault_in_a_folder_game_is_reported() {
    let stones = GameFolder::stones();
    let server = Server::start(&format!("--game {}", stones.shown()));
    let reach = |client: &mut Client| drop(client.until("* 3"));
    let moment = |seat| (Some(seat), format!("at frame {}", seat + 1));
    check_faults(
        &server,
        "stones",
        &[("bad-reply", None), ("illegal-move", Some("99"))],
        reach,
        moment,
    );
}

#[test]
fn a_bad_first_line_is_reported_while_the_battle_goes_on() {
    let server = Server::start("");
    let mut ann = server.player("ann", "tankode vs=house-random seats=3 time=60000");
    ann.until("@start *");
    ann.send("mytank red green blue");
    let report = &finished_frames(&server, 1)["faults"][0];
    assert_eq!(
        [&report["when"], &report["line"]],
        ["at the first line", "mytank red green blue"]
    );

    let mut tanks =
        ["a", "b", "c"].map(|name| server.player(name, "tankode room=r seats=3 time=60000"));
    for (tank, line) in tanks
        .iter_mut()
        .zip(["mytank red green blue", GREETING, GREETING])
    {
        tank.send(line);
    }
    tanks[1].until("1/1 *");
    eventually("it is shown while the battle goes on", || {
        let live = get(&server, "/api/matches/2/frames");
        live["live"] == true && live["faults"][0]["line"] == report["line"]
    });
}

#[test]
fn a_mafia_fault_in_a_quiet_round_is_told_in_the_next_frame() {
    let server = Server::start("");
    let mut players = ["ann", "bob", "cat", "dan", "eve", "fay"]
        .map(|name| server.player(name, "mafia room=r rounds=3 days=1"));
    players[0].until("@start *");
    players[0].send("@resign");
    players[0].until("@out *");
    for player in &mut players[1..] {
        player.send("\n\n\n\n");
    }
    assert_fits(
        &finished_frames(&server, 1)["frames"][1]["told"].to_string(),
        "*(ann resigned)*",
    );
}

#[test]
fn a_battle_ends_on_its_last_tick_and_any_page_of_it_has_the_same_frames() {
    let server = Server::start("");
    let bot = "-- matchline bot tankode --level random";
    let settings = "--set seats=3 --set ticks=2500 --set idle=0 --set seed=1 --set charge=1/6000";
    server
        .adapter(&format!(
            "tankode --vs house-random {settings} {bot} --seed 1"
        ))
        .finish()
        .success();
    let page =
        |from: usize| get(&server, &format!("/api/matches/1/frames?from={from}"))["frames"].take();
    let frames: Vec<Value> = [0, 1200, 2400]
        .into_iter()
        .flat_map(|from| page(from).as_array().unwrap().clone())
        .collect();
    let ticks: Vec<_> = frames
        .iter()
        .map(|frame| frame["tick"].as_u64().unwrap())
        .collect();
    assert_eq!(ticks, (1..=2500).chain([2500]).collect::<Vec<_>>());
    assert_eq!(
        frames.iter().position(|frame| frame["over"] == true),
        Some(2500)
    );
    // The first page is made from the start of the match, and the others from tables that were put
    // by.
    for from in [700, 1199, 1900] {
        assert_eq!(
            page(from).as_array().unwrap()[..],
            frames[from..frames.len().min(from + 1200)]
        );
    }
}
