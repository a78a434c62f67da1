//! Tournaments through real adapters, on a server that is killed along the way.

use std::collections::{HashMap, HashSet};

use matchline_protocol_tests::{
    AdapterKind, Proxy, Running, Server, assert_fits, eventually, objects, test_both_adapters,
};
use serde_json::Value;

fn enter(server: &Server, address: &str, game: &str, bots: usize) -> Vec<Running> {
    let adapter = |bot| {
        server.adapter_at(
            address,
            &format!(
                "{game} --name b{bot} --tournament cup -- matchline bot {game} --level random"
            ),
        )
    };
    let mut adapters: Vec<_> = (0..bots).map(adapter).collect();
    for adapter in &mut adapters {
        adapter.stderr.until("*entered in cup*");
    }
    adapters
}

fn standings(server: &Server) -> Vec<Value> {
    serde_json::from_str(&server.tool("tournament standings cup --json").success()).unwrap()
}

/// Returns the matches and the standings, having checked that each result that an adapter saw is
/// stored.
fn play_through_crashes(game: &str, plan: &str, bots: usize) -> (Vec<Value>, Vec<Value>) {
    let mut server = Server::start("");
    let proxy = Proxy::to(server.address("lobby"));
    server
        .tool(&format!("tournament create cup --game {game} {plan}"))
        .success();
    let mut adapters = enter(&server, &proxy.address, game, bots);
    server.tool("tournament start cup").success();
    for adapter in &mut adapters[..3] {
        assert_fits(&server.tool("tournament list").success(), "*is running*");
        adapter.stdout.skip_waiting();
        adapter.stdout.until("match=*");
        server = server.crash();
        proxy.retarget(server.address("lobby"));
    }
    let seen: Vec<_> = adapters
        .iter_mut()
        .map(|adapter| adapter.finish().success())
        .collect();
    let matches = objects(&server.tool("matches --json").success());
    let stored: HashSet<_> = matches
        .iter()
        .flat_map(seats)
        .map(|(id, name, result, _)| format!("{name} match={id} result={result}"))
        .collect();
    for (bot, line) in seen
        .iter()
        .enumerate()
        .flat_map(|(bot, lines)| lines.lines().map(move |line| (bot, line)))
    {
        assert!(
            stored.contains(&format!("b{bot} {}", line.split(" reason").next().unwrap())),
            "b{bot} {line}"
        );
    }
    (matches, standings(&server))
}

/// Each seat's match, name, result and whether it was mafia.
fn seats(game: &Value) -> impl Iterator<Item = (&Value, &str, &str, bool)> {
    let text = |key: &str, seat: usize| game[key][seat].as_str();
    (0..).map_while(move |seat| {
        Some((
            &game["match"],
            text("players", seat)?,
            text("results", seat)?,
            text("roles", seat) == Some("mafia"),
        ))
    })
}

fn score(result: &str) -> f64 {
    ["loss", "draw", "win"]
        .iter()
        .position(|known| *known == result)
        .unwrap() as f64
        / 2.0
}

/// `par` is what a seat is expected to score, by whether it is mafia.
fn assert_points(matches: &[Value], standings: &[Value], rounds: u64, par: impl Fn(bool) -> f64) {
    let mut points: HashMap<&str, f64> = HashMap::new();
    matches
        .iter()
        .flat_map(seats)
        .for_each(|(_, name, result, is_mafia)| {
            *points.entry(name).or_default() += score(result) - par(is_mafia)
        });
    for row in standings {
        let number = |key: &str| row[key].as_f64().unwrap();
        let byes = row["walkovers"].as_u64().unwrap();
        assert!(
            (number("points") - points[row["name"].as_str().unwrap()] - byes as f64).abs() < 0.001,
            "{row}"
        );
        assert!(
            row["played"] == rounds - byes && byes <= 1 && row["forfeits"] == 0,
            "{row}"
        );
    }
    assert!(standings.is_sorted_by(|a, b| a["points"].as_f64() >= b["points"].as_f64()));
}

#[test]
fn a_round_robin_of_16_survives() {
    let (matches, standings) =
        play_through_crashes("pentago", "--format round-robin --games 2", 16);
    assert_eq!(
        (
            matches.len(),
            matches
                .iter()
                .map(|game| &game["players"])
                .collect::<HashSet<_>>()
                .len()
        ),
        (240, 240)
    );
    assert_points(&matches, &standings, 30, |_| 0.0);
}

#[test]
fn a_swiss_of_33_survives() {
    let (matches, standings) = play_through_crashes("pentago", "--format swiss --rounds 12", 33);
    let pair = |game| {
        seats(game)
            .map(|seat| seat.1)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        (
            matches.len(),
            matches.iter().map(pair).collect::<HashSet<_>>().len()
        ),
        (192, 192)
    );
    assert_points(&matches, &standings, 12, |_| 0.0);
}

#[test]
fn mafia_tables_of_12_survive() {
    let (matches, standings) = play_through_crashes("mafia", "--format tables --rounds 16", 12);
    assert_eq!(matches.len(), 32);
    assert_points(&matches, &standings, 16, |is_mafia| {
        let scores: Vec<_> = matches
            .iter()
            .flat_map(seats)
            .filter(|seat| seat.3 == is_mafia)
            .map(|seat| score(seat.2))
            .collect();
        scores.iter().sum::<f64>() / scores.len() as f64
    });
}

fn the_organiser_sees_who_is_there_withdraws_and_voids(kind: AdapterKind) {
    let server = Server::start("").using(kind);
    assert_fits(
        &server
            .tool("tournament create cup --game pentago --format swiss --set seed=1")
            .failure(1),
        "*leave out `seed`*",
    );
    server
        .tool("tournament create cup --game pentago --format round-robin --wait 1h")
        .success();
    assert_fits(
        &server.tool("tournament start cup").failure(1),
        "*needs two entrants*",
    );
    assert_fits(
        &server
            .adapter("pentago --tournament cup -- mock-bot")
            .finish()
            .failure(1),
        "*registered names*",
    );
    let mut adapters = enter(&server, &server.address("lobby"), "pentago", 3);
    adapters[2].signal("TERM");
    eventually("b2 is missed", || {
        server
            .tool("tournament status cup")
            .success()
            .contains("b2       absent")
    });
    server.tool("tournament start cup").success();
    adapters[0].stdout.until("match=1 *");
    server.tool("tournament void cup 1").success();
    adapters[0].stdout.until("match=2 *");
    server.tool("tournament withdraw cup b2").success();
    adapters[0].finish().success();
    assert_fits(
        &server.tool("tournament status cup").success(),
        "*is finished*\nb0 * done\nb1 * done\nb2 * withdrawn\n",
    );
    for (name, why) in [("b2", "*has withdrawn this entrant\n"), ("b0", "*is over*")] {
        let again = format!("pentago --name {name} --tournament cup -- mock-bot");
        let told = server.adapter(&again).finish().stderr;
        assert_fits(&told, why);
        assert!(!told.contains("entered in"), "{told}");
    }
    let sheet = server.tool("tournament standings cup --csv").success();
    assert_fits(
        &sheet,
        "rank,name,points,played,*\n3,b2,0.0,0,0,0,0,0,2,*,true,false,\n",
    );
    assert_eq!(
        standings(&server)
            .iter()
            .map(|row| row["points"].as_f64().unwrap())
            .sum::<f64>(),
        3.0
    );
    assert_fits(
        &server.tool("matches").success(),
        "*\n2 * cup  *\n1 * cup, void *",
    );
}

#[test]
fn the_status_lists_entrants_by_name_and_has_no_table_for_none() {
    let server = Server::start("");
    let tournament = |arguments: &str| server.tool(&format!("tournament {arguments}")).success();
    tournament("create cup --game pentago --format swiss");
    assert_fits(&tournament("status cup"), "*Matches for each pairing: 1\n");
    for name in ["cy", "Bob", "ann"] {
        server.tool(&format!("player token {name}")).success();
        tournament(&format!("enter cup {name}"));
    }
    assert_fits(&tournament("status cup"), "*\nann *\nBob *\ncy *");
}

#[test]
fn a_setting_that_clashes_with_the_public_queues_is_explained() {
    let server = Server::with_config("games.tankode.arena = 'keep'");
    let create = "tournament create cup --game tankode --format swiss --set field=20x20";
    assert_fits(
        &server.tool(create).failure(1),
        "*It takes arena=keep* from the public queue; --unset KEY drops one*",
    );
    server.tool(&format!("{create} --unset arena")).success();
}

#[test]
fn the_organiser_sees_the_settings_enters_the_offline_edits_clones_and_cancels() {
    let server = Server::with_config("games.pentago.time = 3000");
    let tournament = |arguments: &str| server.tool(&format!("tournament {arguments}"));
    let difference =
        "*Settings: *time=60000\n*Differs from the ladder: time is 60000 here, and 3000 there.*";
    let created = tournament("create cup --game pentago --format swiss --rounds 2").success();
    assert_fits(&created, "*Settings: *time=3000\n*");
    assert!(!created.contains("Differs"));
    assert_fits(&tournament("edit cup --unset time").success(), difference);
    assert_fits(&tournament("status cup").success(), difference);
    assert_fits(
        &tournament("standings cup --csv").success(),
        "rank,name,*,withdrawn,tied,display_name\n",
    );
    assert!(
        !tournament("edit cup --format round-robin --set time=3000")
            .success()
            .contains("Differs")
    );

    for name in ["Ann", "bob", "cy"] {
        server.tool(&format!("player token {name}")).success();
    }
    server.tool("player ban cy").success();
    assert_fits(
        &tournament("enter cup ann dan").failure(1),
        "*not registered: dan;*",
    );
    assert_fits(&tournament("enter cup ann").success(), "Entered: Ann.\n*");
    assert_fits(
        &tournament("enter cup --everyone").success(),
        "Entered: bob.\n*",
    );
    assert_fits(
        &tournament("standings cup").success(),
        "*\n1= *Ann*\n2= *bob*",
    );

    assert_fits(
        &tournament("clone cup final --games 2").success(),
        "*final (pentago, round-robin, 2 entrants)*time=3000*",
    );
    tournament("start final --at 50ms").success();
    eventually("it starts by itself", || {
        tournament("status final").success().contains("is running")
    });
    assert_fits(
        &tournament("edit final --games 4").failure(1),
        "*no longer open*",
    );

    let mut adapters = enter(&server, &server.address("lobby"), "pentago", 1);
    tournament("cancel cup").success();
    adapters[0].finish().success();
    let server = server.crash();
    assert_fits(
        &server.tool("tournament list").success(),
        "cup *was cancelled*\nfinal *is running*",
    );
}

#[test]
fn reinstating_says_what_it_voids_and_what_to_do_next() {
    let server = Server::start("");
    let tournament = |arguments: &str| server.tool(&format!("tournament {arguments}")).success();
    let created =
        tournament("create cup --game mafia --format tables --rounds 1 --set delay=0 --wait 1ms");
    assert_fits(&created, "*Matches for each entrant: 1*");
    let mut adapters = enter(&server, &server.address("lobby"), "mafia", 1);
    assert_fits(
        &tournament("status cup"),
        "cup (mafia, tables, 1 entrant) *",
    );
    server.tool("player token late").success();
    tournament("enter cup late");
    tournament("start cup");
    adapters[0].finish().success();
    assert_fits(
        &tournament("reinstate cup late"),
        "*played after all: 1.\nMatch 1 is void.\n\
         late is not connected: start its adapter again, with --tournament cup.\n\
         *is paused*",
    );
}

#[test]
fn a_gauntlet_goes_a_round_at_a_time_and_has_a_column_for_each_baseline() {
    let server = Server::start("");
    let create = "tournament create cup --game pentago --format gauntlet --games 2 \
                  --round-at-a-time --baseline";
    assert_fits(
        &server.tool(&format!("{create} nobody")).failure(1),
        "*not registered: nobody*",
    );
    server
        .adapter("pentago --name b2 --vs house-random -- mock-bot")
        .finish()
        .success();
    server.tool(&format!("{create} house-random,b2")).success();
    let mut adapters = enter(&server, &server.address("lobby"), "pentago", 3);
    server.tool("tournament start cup").success();
    eventually("round 2 is held", || {
        server
            .tool("tournament status cup")
            .success()
            .contains("To play round 2")
    });
    let matches = objects(&server.tool("matches --json --tournament cup").success());
    let house_first = matches
        .iter()
        .filter(|game| game["players"][0] == "house-random")
        .count();
    assert_eq!((matches.len(), house_first), (4, 2));

    server.tool("tournament next cup").success();
    for adapter in &mut adapters {
        adapter.finish().success();
    }
    let sheet = server.tool("tournament standings cup --csv").success();
    let rows: Vec<Vec<_>> = sheet
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    assert_eq!(
        (rows.len(), &rows[0][15..]),
        (3, &["vs house-random", "vs b2"][..])
    );
    for row in &rows[1..] {
        let number = |column: usize| row[column].parse::<f64>().unwrap();
        assert_eq!((number(3), number(2)), (4.0, number(15) + number(16)));
    }
}

test_both_adapters! {
    the_organiser_sees_who_is_there_withdraws_and_voids,
}
