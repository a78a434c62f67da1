//! Marks follow from the bots, and not from luck or from a seed that has been disclosed.

use std::collections::{BTreeMap, BTreeSet};

use matchline_protocol_tests::{Client, Server, assert_fits, objects};
use serde_json::Value;

use super::course::{Course, LOW, RIGHT, game_of_chance, points_of_low_guess, seed};

/// For each seed, who had the first seat in its matches.
fn first_seats(matches: &[Value]) -> BTreeMap<String, Vec<&str>> {
    let mut first_seats = BTreeMap::<_, Vec<_>>::new();
    for played in matches {
        let names = first_seats.entry(seed(played)).or_default();
        names.push(played["players"][0].as_str().unwrap());
        names.sort_unstable();
    }
    first_seats
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn equal_bots_get_equal_marks_in_a_game_of_chance_through_a_restart() {
    let students = ["s1", "s2", "s3", "s4", "s5"];
    let course = Course::with_students(&students);
    course.hand_in("top", RIGHT);
    course.announce("final", "--games 8");
    course.hold_moves();
    course.order("start final");
    course.server.await_live_match();
    let course = course.restart();
    course.release_moves();
    course.await_end_of("final");

    let seeds = course.seeds("final", "top");
    assert_eq!((seeds.len(), course.points("final", "top")), (4, 8.0));
    for student in students {
        let from_both_seats = seeds
            .iter()
            .map(|seed| (seed.clone(), vec!["base", student]));
        assert_eq!(
            first_seats(&course.matches("final", student)),
            from_both_seats.collect()
        );
        assert_eq!(course.points("final", student), points_of_low_guess(&seeds));
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_pairing_plays_each_deal_from_both_seats() {
    let course = Course::with_students(&[]);
    course.hand_in("ann", "1001");
    course.hand_in("bob", RIGHT);
    for format in ["round-robin", "swiss", "knockout"] {
        course.order(&format!(
            "create {format} --game duel --format {format} --hosted --games 4"
        ));
        course.play(format);
        let matches = course.matches(format, "ann");
        let first_seats: Vec<_> = first_seats(&matches).into_values().collect();
        assert_eq!(first_seats, [["ann", "bob"]; 2], "{format}");
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_clone_plays_the_same_matches_and_a_new_tournament_other_deals() {
    let course = Course::with_students(&["ann", "bob"]);
    course.hand_in("cat", "400");
    course.hand_in("dan", "800");
    course.announce("final", "--games 4");
    course.order("create tables --game duel --format tables --hosted --rounds 3");
    course.play("final");
    course.play("tables");
    course.hand_in("ann", RIGHT);
    let course = course.restart();

    let played = |tournament: &str| -> BTreeSet<_> {
        let matches = objects(&course.tool(&format!("matches --json --tournament {tournament}")));
        let describe = |played: &Value| {
            ["players", "versions", "seed", "results"].map(|key| played[key].to_string())
        };
        matches.iter().map(describe).collect()
    };
    for original in ["final", "tables"] {
        let clone = format!("{original}-again");
        course.order(&format!("clone {original} {clone}"));
        course.play(&clone);
        assert_eq!(played(&clone), played(original));
        assert_eq!(
            course.order(&format!("standings {clone} --csv")),
            course.order(&format!("standings {original} --csv"))
        );
    }
    course.announce("other", "--games 4");
    course.play("other");
    assert!(
        course
            .seeds("other", "bob")
            .is_disjoint(&course.seeds("final", "bob"))
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_chosen_seed_gives_the_same_deals_only_on_its_own_server_and_to_the_same_versions() {
    let deals = |course: &Course, tournament: &str| {
        course.announce(tournament, "--games 2 --seed 7");
        course.play(tournament);
        course.seeds(tournament, "ann")
    };
    let course = Course::with_students(&["ann"]);
    let first = deals(&course, "first");
    let course = course.restart();
    assert_eq!(deals(&course, "second"), first);
    assert_ne!(deals(&Course::with_students(&["ann"]), "first"), first);

    course.hand_in("ann", LOW);
    let third = deals(&course, "third");
    course.hand_in("ann", LOW);
    let course = course.restart();
    let fourth = deals(&course, "fourth");
    assert_eq!(BTreeSet::from([first, third, fourth]).len(), 3);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_clone_that_takes_a_later_version_deals_anew_for_everyone() {
    let course = Course::with_students(&["ann", "bob"]);
    course.announce("final", "--games 4");
    course.play("final");
    course.hand_in("ann", LOW);
    let course = course.restart();
    course.order("clone final later --deadline never");
    course.play("later");
    let seeds = course.seeds("later", "ann");
    assert_eq!((seeds.len(), &seeds), (2, &course.seeds("later", "bob")));
    assert!(seeds.is_disjoint(&course.seeds("final", "ann")));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_late_entrant_gets_the_same_deals_only_with_a_version_from_before_the_start() {
    let course = Course::with_students(&["ann", "early"]);
    course.order("create final --game duel --format gauntlet --baseline base --hosted --games 4");
    course.order("enter final ann");
    course.play("final");
    let seeds = course.seeds("final", "ann");
    course.hand_in("late", LOW);
    course.hand_in("ann", RIGHT);
    // This reopens it, and ann's first version plays that deal again.
    course.order("void final 1");
    course.order("enter final early late");
    course.play("final");

    for name in ["ann", "early"] {
        assert_eq!(course.seeds("final", name), seeds);
        assert_eq!(course.points("final", name), points_of_low_guess(&seeds));
        assert_eq!(course.standing("final", name)["fresh_deals"], Value::Null);
    }
    let fresh = course.seeds("final", "late");
    assert!(fresh.len() == 2 && fresh.is_disjoint(&seeds));
    assert_eq!(course.standing("final", "late")["fresh_deals"], true);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn everyone_means_no_baseline() {
    let course = Course::with_students(&["ann"]);
    course.add_baseline("spare");
    course.announce("final", "");
    course.play("final");
    assert_fits(&course.order("status final"), "*gauntlet, 1 entrant)*");
    assert!(!course.order("standings final").contains("spare"));
    assert_eq!(course.standing("final", "ann")["played"], 1);
}

/// Seats ann and bob in a tournament that is open or paused. Returns them and the deal.
fn begin_match(server: &Server, tournament: &str, start: bool) -> ([Client; 2], String) {
    let mut players = ["ann", "bob"].map(|name| {
        let token = server.tool(&format!("player token {name}")).success();
        let login = format!("{name} {}", token.trim());
        server.player(&login, &format!("duel tournament={tournament}"))
    });
    if start {
        let order = format!("tournament start {tournament}");
        server.tool(&order).success();
    }
    players[1].until("deal *");
    let deal = players[0].until("deal *");
    (players, deal)
}

fn play_match(server: &Server, tournament: &str, start: bool) -> String {
    let (mut players, deal) = begin_match(server, tournament, start);
    for player in &mut players {
        player.send(LOW);
    }
    for player in &mut players {
        player.until(&format!("@end * seed={} *", &deal["deal ".len()..]));
    }
    deal
}

#[test]
fn a_connected_player_never_meets_a_seed_again_after_a_crash_a_void_or_a_clone() {
    let game = game_of_chance();
    let server = game.serve();
    server
        .tool("tournament create cup --game duel --format round-robin --seed 7")
        .success();
    let (_players, cut_off) = begin_match(&server, "cup", true);
    let server = server.crash_and_start_with(&format!("--game {}", game.shown()));
    let voided = play_match(&server, "cup", false);
    let id = &objects(&server.tool("matches --json").success())[0]["match"];
    server.tool(&format!("tournament void cup {id}")).success();
    let replayed = play_match(&server, "cup", true);
    server.tool("tournament clone cup again").success();
    let cloned = play_match(&server, "again", true);
    assert_eq!(BTreeSet::from([cut_off, voided, replayed, cloned]).len(), 4);
}
