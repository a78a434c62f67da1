//! A deadline means what was typed, and costs nobody who could not hand in.

use std::time::{Duration, SystemTime};

use matchline_protocol_tests::{Finished, Server, assert_fits, eventually, freeze, json, run};

use super::course::{Course, FAR_AHEAD, LOW};

/// Sets the deadline of `cup`, as an organiser in Berlin.
fn set_deadline(server: &Server, time: &str) -> Finished {
    run(&format!(
        "env TZ=Europe/Berlin matchline tournament edit cup --deadline '{time}' --data {}",
        server.path("data").display()
    ))
}

#[test]
fn a_time_keeps_its_zone_or_is_refused() {
    let server = Server::start("--slots 0");
    server
        .tool("tournament create cup --game pentago --format swiss --hosted")
        .success();
    let deadline_s = || {
        json(&server, "/api/tournaments/cup")["deadline_ms"]
            .as_u64()
            .unwrap()
            / 1000
    };
    let await_hour = |hour: u64| {
        eventually(&format!("the deadline is at {hour}:00 UTC"), || {
            deadline_s() % 86_400 == hour * 3600
        })
    };
    for (typed, confirmed, hour_in_utc) in [
        ("23:00-05:00", "* 23:00:00 -05:00", 4),
        ("18:00[Asia/Tokyo]", "* 18:00:00 +09:00 (Asia/Tokyo)", 9),
        (
            "2090-05-01 18:00[America/New_York]",
            "Monday 2090-05-01 18:00:00 -04:00 (America/New_York)",
            22,
        ),
        (
            "2090-05-01 18:00",
            "Monday 2090-05-01 18:00:00 +02:00 (Europe/Berlin)",
            16,
        ),
    ] {
        assert_fits(
            &set_deadline(&server, typed).success(),
            &format!("*\n--deadline is {confirmed}*"),
        );
        await_hour(hour_in_utc);
    }
    for (typed, cause) in [
        ("2090-05-01", "*its start or its end*\"2090-05-01 23:59\"*"),
        ("2090-03-26 02:30", "*the clocks change*"),
        ("18:00 EST", "*write it as*"),
        ("2090-07-01 18:00[EST]", "*name a zone by its place*"),
    ] {
        assert_fits(&set_deadline(&server, typed).failure(2), cause);
    }
    assert_eq!(deadline_s(), 3_797_337_600);
    assert_fits(
        &set_deadline(&server, "2001-05-01 18:00").success(),
        "*, which has passed.\n",
    );
}

#[test]
fn a_deadline_in_the_past_starts_nothing_by_itself() {
    let server = Server::start("--slots 0");
    let create = "tournament create cup --game pentago --format swiss --hosted";
    server
        .tool(&format!("{create} --deadline {FAR_AHEAD}"))
        .success();
    server.tool("tournament start cup").success();
    assert_fits(
        &set_deadline(&server, "2001-05-01 07:00").failure(1),
        "*would start at once*--start-at never*",
    );
    let meant = "tournament edit cup --deadline 2001-05-01T07:00Z --start-at never";
    assert!(!server.tool(meant).success().contains("It starts at"));
}

/// ann has a ready version and bob has none. Returns a time just after the deadline.
fn final_that_is_about_to_start() -> (Course, SystemTime) {
    let course = Course::with_students(&["ann"]);
    course.register("bob");
    course.announce("final", &format!("--games 2 --deadline {FAR_AHEAD}"));
    course.order("start final");
    course.order("edit final --deadline 5s");
    (course, SystemTime::now() + Duration::from_secs(5))
}

fn assert_waits_for_the_organiser(course: &Course) {
    course
        .server
        .await_status("final", "the server took no hand-ins when they were due");
    assert_fits(
        &course.hand_in("bob", LOW),
        "*MISSED the tournament final, whose deadline was *",
    );
    assert_eq!(course.report("final")["state"], "open");
    course.order("edit final --deadline now");
    course.play("final");
    assert_eq!(course.standing("final", "bob")["played"], 2);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_deadline_that_passes_while_the_server_is_stopped_waits_for_the_organiser() {
    let (course, deadline) = final_that_is_about_to_start();
    assert_waits_for_the_organiser(&course.stop_until(deadline).restart());
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_deadline_that_passes_while_the_server_is_frozen_waits_for_the_organiser() {
    let (course, _) = final_that_is_about_to_start();
    freeze(&course.server.process, 11_000, || {});
    assert_waits_for_the_organiser(&course);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_restart_before_the_deadline_changes_nothing() {
    let course = Course::with_students(&["ann"]);
    course.announce("final", &format!("--deadline {FAR_AHEAD}"));
    course.order("start final");
    let course = course.restart();
    course.order("edit final --deadline now");
    course.await_end_of("final");
}

#[test]
fn a_start_that_passes_while_the_server_is_stopped_waits_for_the_organiser() {
    let mut server = Server::start("");
    for order in [
        "player token ann",
        "player token bob",
        "tournament create cup --game pentago --format swiss",
        "tournament enter cup --everyone",
        "tournament start cup --at 5s",
    ] {
        server.tool(order).success();
    }
    let start = SystemTime::now() + Duration::from_secs(5);
    server.process.kill();
    eventually("the start has passed", || start.elapsed().is_ok());
    assert_fits(
        &server.crash().tool("tournament status cup").success(),
        "*is open*the server took no players at that time*",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hand_in_says_which_finals_it_counts_for_and_which_it_has_missed() {
    let course = Course::with_students(&["ann", "bob"]);
    course.announce("played", "");
    course.play("played");
    course.announce("closed", "--deadline 2001-06-15T12:00Z");
    course.announce("coming", "--deadline 2099-06-15T12:00Z");
    course.announce("dropped", "");
    course.order("cancel dropped");
    course.order("create private --game duel --format swiss --hosted");
    course.order("enter private bob");
    course.order("create pentago --game pentago --format swiss --hosted");
    course.order("create live --game duel --format swiss");

    let notices = |told: &str| -> Vec<String> {
        let lines = told.lines().filter(|line| line.contains("the tournament"));
        lines.map(Into::into).collect()
    };
    let told = notices(&course.hand_in("ann", LOW));
    assert_eq!(told.len(), 4, "{told:#?}");
    for (notice, pattern) in told.iter().zip([
        "This version does NOT count for the tournament private: *not entered this player.",
        "This version counts for the tournament coming, unless * by 2099-06-1*",
        "This version has MISSED the tournament closed, whose deadline was 2001-06-1*",
        "This version has MISSED the tournament played, which has version 1. *",
    ]) {
        assert_fits(notice, pattern);
    }
    assert_fits(
        &notices(&course.try_handing_in("ann", "nonsense").failure(1))[1],
        "This version does NOT count for the tournament coming: it failed. *",
    );
    course.tool("submission disable duel ann");
    assert_fits(
        &notices(&course.hand_in("ann", LOW))[1],
        "*NOT count for the tournament coming: the organiser has disabled this bot.",
    );
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_late_hand_in_names_the_final_however_many_clones_came_after_it() {
    let course = Course::with_students(&["ann"]);
    course.announce("final", "");
    course.play("final");
    for clone in 1..=5 {
        course.order(&format!("clone final again{clone}"));
        course.play(&format!("again{clone}"));
    }
    assert_fits(
        &course.hand_in("ann", LOW),
        "*also MISSED these, which are finished: final.*",
    );
}
