//! The build queue, with workers that the tests speak for.

use super::remedies::FOR_AN_ERROR;
use super::{await_verdict, build_all};
use crate::hosting::{Priority, RunEnd, Version, VersionStatus};
use crate::server::hosting::slots::test_slot::TestSlot;
use crate::server::test_server::TestServer;

const HOSTING: &str = "hosting.slots = 0";

fn start_queue(server: &TestServer) -> TestSlot {
    tokio::spawn(build_all(server.services.clone()));
    TestSlot::join(&server.services.slot_pool)
}

async fn failure_log(server: &TestServer, version: &Version) -> String {
    let judged = await_verdict(&server.services, version, |_| ())
        .await
        .unwrap();
    assert_eq!(judged.version.status, VersionStatus::Failed);
    judged.log
}

#[tokio::test]
async fn a_failed_build_is_not_tried_again_and_its_author_gets_its_log() {
    let server = TestServer::open(HOSTING);
    let mut worker = start_queue(&server);
    for author in ["ann", "bob"] {
        let version = server.hand_in(author, author).await;
        let build = worker.next_start().await.unwrap();
        assert_eq!(build.digest, version.sha256);
        worker.end(build.run, RunEnd::Exited(2), "no makefile");
        assert_eq!(
            failure_log(&server, &version).await,
            format!(
                "no makefile\nFAULT: the build ended with exit status 2\nFIX: {FOR_AN_ERROR}\n"
            )
        );
    }
}

#[tokio::test]
async fn builds_use_idle_slots_but_only_one_in_four_that_others_want() {
    let server = TestServer::open(HOSTING);
    let pool = &server.services.slot_pool;
    let mut workers: Vec<_> = (0..4).map(|_| TestSlot::join(pool)).collect();
    for author in ["ann", "bob", "cy"] {
        server.hand_in(author, author).await;
    }
    let challenges = pool.claim(Priority::Challenge);
    let _challenged = challenges.ask(1, 1).await.unwrap();
    tokio::spawn(build_all(server.services.clone()));
    workers[1].next_start().await.unwrap();
    assert_eq!(pool.load().busy, 2);

    drop(challenges);
    for worker in &mut workers[2..] {
        worker.next_start().await.unwrap();
    }
}

#[tokio::test]
async fn a_build_keeps_its_place_before_a_tournament_while_uploads_come() {
    let server = TestServer::open(HOSTING);
    let pool = &server.services.slot_pool;
    server.hand_in("ann", "ann").await;
    tokio::spawn(build_all(server.services.clone()));
    let await_wanted = async |slots| {
        while pool.load().wanted != slots {
            tokio::task::yield_now().await;
        }
    };
    await_wanted(1).await;
    let tournament = pool.claim(Priority::TournamentOrBuild);
    let mut grant = tournament.ask(1, 1);
    server.hand_in("bob", "bob").await;
    await_wanted(3).await;
    let _worker = TestSlot::join(pool);
    assert!(grant.try_recv().is_err());
}

#[tokio::test]
async fn accounts_take_turns() {
    let server = TestServer::open(HOSTING);
    let mut worker = start_queue(&server);
    let first = server.hand_in("ann", "first").await;
    let mut build = worker.next_start().await.unwrap();
    assert_eq!(build.digest, first.sha256);
    let second = server.hand_in("ann", "second").await;
    let bobs = server.hand_in("bob", "bob").await;
    for next in [bobs, second] {
        worker.end(build.run, RunEnd::Exited(1), "");
        build = worker.next_start().await.unwrap();
        assert_eq!(build.digest, next.sha256);
    }
}

#[tokio::test]
async fn a_version_outlasts_workers_that_die_or_fail_under_it() {
    let server = TestServer::open(HOSTING);
    let version = server.hand_in("ann", "ann").await;
    let mut worker = start_queue(&server);
    for _ in 0..3 {
        worker.next_start().await.unwrap();
        worker = TestSlot::join(&server.services.slot_pool);
        let build = worker.next_start().await.unwrap();
        worker.end(build.run, RunEnd::Failed("no room".into()), "");
    }
    let build = worker.next_start().await.unwrap();
    let setback = server
        .services
        .versions
        .setback_of("pentago", &version.name);
    assert_eq!(setback.as_deref(), Some("no room"));
    worker.end(build.run, RunEnd::Exited(1), "built at last");
    let log = failure_log(&server, &version).await;
    assert!(log.starts_with("built at last"));
}

#[tokio::test]
async fn after_a_restart_the_versions_without_a_verdict_are_built_the_oldest_first() {
    let server = TestServer::open(HOSTING);
    let mut versions = Vec::new();
    for author in ["cy", "ann", "bob"] {
        let version = server.hand_in(author, author).await;
        // Versions of the same millisecond have no order.
        while jiff::Timestamp::now().as_millisecond() == version.submitted_ms {
            tokio::task::yield_now().await;
        }
        versions.push(version);
    }
    let server = server.restart(HOSTING).await;
    let mut worker = start_queue(&server);
    for version in versions {
        let build = worker.next_start().await.unwrap();
        assert_eq!(build.digest, version.sha256);
        worker.end(build.run, RunEnd::Exited(1), "");
    }
}
