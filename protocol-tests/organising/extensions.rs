//! `tournament extend`: one player's own deadline.

use std::time::{Duration, SystemTime};

use matchline_protocol_tests::{assert_fits, eventually, json};
use serde_json::Value;

use super::course::{Course, FAR_AHEAD, LOW, RIGHT, points_of_low_guess};

/// ann has a ready version and bob has none. The final waits for its deadline.
fn final_without_bob() -> Course {
    let course = Course::with_students(&["ann"]);
    course.register("bob");
    course.announce("final", &format!("--games 4 --deadline {FAR_AHEAD}"));
    course.order("start final");
    course
}

/// Gives bob an extension, and lets the others play.
fn final_that_awaits_bob() -> Course {
    let course = final_without_bob();
    assert_fits(
        &course.order("extend final bob 2099-02-01T12:00Z"),
        "*same deals as the others*TIME is Sunday 2099-02-01 12:00:00 +00:00*",
    );
    course.order("edit final --deadline now");
    course
        .server
        .await_status("final", "4 decided, 4 scheduled");
    course
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_from_before_the_deadline_plays_the_same_deals() {
    let course = final_that_awaits_bob().restart();
    assert_fits(
        &course.order("status final"),
        "*bob may hand in until 2099-0*only staff see more of its matches*",
    );
    course.hand_in("bob", RIGHT);
    assert_fits(
        &course.hand_in("bob", LOW),
        "*counts for the tournament final, unless a later one is handed in by 2099-0*",
    );
    assert_fits(
        &course.hand_in("ann", RIGHT),
        "*MISSED the tournament final, which has version 1*",
    );
    assert!(course.matches("final", "bob").is_empty());
    course.order("extend final bob now");
    course.await_end_of("final");

    let seeds = course.seeds("final", "ann");
    assert_eq!(course.seeds("final", "bob"), seeds);
    assert_eq!(course.report("final")["versions"]["bob"], 3);
    for name in ["ann", "bob"] {
        assert_eq!(course.points("final", name), points_of_low_guess(&seeds));
    }
    assert!(!course.order("standings final").contains("fresh"));
    course.order("clone final again");
    course.play("again");
    assert_eq!(course.seeds("again", "bob"), seeds);
    assert!(!course.order("status again").contains("new deals"));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_after_the_deals_were_shown_gets_fresh_ones_and_the_marks_say_so() {
    let course = final_without_bob();
    course.order("edit final --deadline now");
    course.await_end_of("final");
    assert_eq!(course.standing("final", "bob")["forfeits"], 4);
    assert_fits(
        &course
            .server
            .tool("tournament reinstate final bob")
            .failure(1),
        "*would forfeit again; `tournament extend final bob TIME`*",
    );

    let mut seen = course.seeds("final", "ann");
    let mut course = course;
    for guess in [LOW, RIGHT] {
        assert_fits(
            &course.order(&format!("extend final bob {FAR_AHEAD}")),
            "*gets fresh ones*",
        );
        course = course.restart();
        course.hand_in("bob", guess);
        course.order("extend final bob now");
        course.await_end_of("final");
        let fresh = course.seeds("final", "bob");
        assert!(fresh.len() == 2 && fresh.is_disjoint(&seen));
        seen.extend(fresh);
    }
    let bob = course.standing("final", "bob");
    assert_eq!([&bob["wins"], &bob["played"], &bob["forfeits"]], [4, 4, 0]);
    assert_fits(&course.order("standings final"), "*bob (fresh deals)*");
    let csv = course.order("standings final --csv");
    let last_cell = |word: &str| {
        let row = csv.lines().find(|row| row.contains(word)).unwrap();
        row.rsplit(',').next().unwrap()
    };
    assert_eq!(
        ["rank,", ",ann,", ",bob,"].map(last_cell),
        ["fresh_deals", "false", "true"]
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_that_is_not_used_forfeits_or_plays_the_earlier_version() {
    let course = final_that_awaits_bob();
    let seeds = course.seeds("final", "ann");
    course.order("extend final bob now");
    course.await_end_of("final");
    assert_eq!(course.standing("final", "bob")["forfeits"], 4);

    course.order("extend final ann now");
    course.await_end_of("final");
    assert_eq!(course.seeds("final", "ann"), seeds);
    assert_eq!(course.standing("final", "ann")["played"], 4);
    assert_eq!(course.standing("final", "ann")["fresh_deals"], Value::Null);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_that_runs_out_while_the_server_is_stopped_waits_for_the_organiser() {
    let course = final_that_awaits_bob();
    course.order("extend final bob 5s");
    let course = course.stop_until(SystemTime::now() + Duration::from_secs(5));
    assert_fits(
        &course.hand_in("bob", LOW),
        "*MISSED the tournament final, whose deadline was *",
    );
    assert_fits(
        &course.order("status final"),
        "*4 decided, 4 scheduled*bob's extension ran out at *tournament extend final bob TIME*",
    );
    assert_eq!(course.report("final")["sealed"], true);
    course.order("extend final bob now");
    course.await_end_of("final");
    assert_eq!(course.seeds("final", "bob"), course.seeds("final", "ann"));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn withdrawing_its_holder_ends_an_extension() {
    let course = final_that_awaits_bob();
    assert_fits(
        &course.order("withdraw final bob"),
        "*seals the deals no longer*",
    );
    course.await_end_of("final");
    eventually("it is unsealed", || {
        course.report("final")["sealed"] == false
    });
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_that_could_not_be_kept_is_refused() {
    let course = final_without_bob();
    course.order("create live --game duel --format swiss");
    for (order, cause) in [
        (
            "final bob 2098-01-01T12:00Z",
            "*not after the tournament's own deadline*",
        ),
        ("final base 2099-02-01T12:00Z", "*base is a baseline*"),
        ("final nobody 2099-02-01T12:00Z", "*not registered: nobody*"),
        ("live bob 2099-02-01T12:00Z", "*only a --hosted tournament*"),
    ] {
        let refusal = course.server.tool(&format!("tournament extend {order}"));
        assert_fits(&refusal.failure(1), cause);
    }
    course.hold_moves();
    course.order("edit final --deadline now");
    course.server.await_live_match();
    assert_fits(
        &course
            .server
            .tool("tournament extend final ann 1h")
            .failure(1),
        "*a match of ann's is being played*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_can_be_taken_back_before_the_deadline() {
    let course = final_without_bob();
    course.order("extend final bob 2099-02-01T12:00Z");
    assert_fits(
        &course.order("edit final --deadline 2099-06-15T12:00Z"),
        "*bob may hand in until 2099-06-1*",
    );
    assert_fits(
        &course.order("extend final bob now"),
        "bob has no extension now*",
    );
    course.order("edit final --deadline now");
    course.await_end_of("final");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn an_extension_never_gives_less_time_than_the_others_have() {
    let course = Course::with_students(&["ann", "bob"]);
    course.announce("final", "--games 2");
    course.order("extend final bob now");
    assert_fits(
        &course.hand_in("bob", RIGHT),
        "*counts for the tournament final, unless a later one is handed in by its start*",
    );
    course.play("final");
    assert_eq!(course.report("final")["versions"]["bob"], 2);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_tournament_that_is_no_longer_hosted_has_no_extensions() {
    let course = Course::with_students(&["ann", "bob"]);
    course.order("create final --game duel --format swiss --hosted");
    course.order(&format!("extend final bob {FAR_AHEAD}"));
    course.order("edit final --hosted=no");
    assert!(!course.order("status final").contains("may hand in"));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_clone_leaves_out_a_player_whose_extension_is_open() {
    let course = final_that_awaits_bob();
    let cloned = course.server.tool("tournament clone final again");
    assert_fits(&cloned.stderr, "*left out: bob.*");
    assert_fits(&course.order("start again"), "*It has new deals*");
    course.await_end_of("again");
    course.order("publish again");
    assert_eq!(course.report("again")["entrants"], 1);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_deals_of_a_sealed_tournament_that_was_cancelled_are_never_dealt_again() {
    let course = final_that_awaits_bob();
    course.order("extend final bob 8s");
    let deadline = SystemTime::now() + Duration::from_secs(8);
    course.order("cancel final");
    let shown = course.seeds("final", "ann");
    course.hand_in("ann", RIGHT);
    eventually("bob's time is up", || deadline.elapsed().is_ok());
    course.order("status final");
    course.order("clone final again --deadline now");
    course.play("again");
    course.order("publish again");
    assert_eq!(course.report("again")["versions"]["ann"], 2);
    assert!(course.seeds("again", "ann").is_disjoint(&shown));
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_cancellation_that_cannot_be_stored_is_answered_and_unseals_nothing_yet() {
    let course = final_that_awaits_bob();
    let is_sealed = || json(&course.server, "/api/tournaments")["tournaments"][0]["sealed"].clone();
    let lock = course.server.run_sql("BEGIN IMMEDIATE");
    let refusal = course.server.tool("tournament cancel final").failure(1);
    assert_fits(&refusal, "*in effect, but a restart would undo it*");
    assert_eq!(is_sealed(), true);
    drop(lock);
    eventually("it is unsealed", || is_sealed() == false);
}
