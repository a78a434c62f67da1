//! The build queue, with workers that the tests speak for.

use super::queue::MOST_TRIES;
use super::{await_verdict, build_all};
use crate::hosting::{Bundle, RunEnd, Version, VersionStatus};
use crate::server::hosting::slots::test_slot::TestSlot;
use crate::server::test_server::{TestServer, name};

const HOSTING: &str = "hosting.slots = 0";

/// Each author's archive is its name.
async fn hand_in(server: &TestServer, author: &'static str) -> Version {
    let versions = &server.services.versions;
    let bundle = Bundle::new(author.into());
    let (version, receipt) = versions.add("pentago", name(author), bundle, false);
    receipt.stored_or_lost().await.unwrap();
    version
}

fn start_queue(server: &TestServer) -> TestSlot {
    tokio::spawn(build_all(server.services.clone()));
    TestSlot::join(&server.services.slot_pool)
}

async fn failure_log(server: &TestServer, version: &Version) -> String {
    let judged = await_verdict(&server.services, version).await.unwrap();
    assert_eq!(judged.version.status, VersionStatus::Failed);
    judged.log
}

#[tokio::test]
async fn a_failed_build_is_not_tried_again_and_its_author_gets_its_log() {
    let server = TestServer::open(HOSTING);
    let mut worker = start_queue(&server);
    for author in ["ann", "bob"] {
        let version = hand_in(&server, author).await;
        let build = worker.next_start().await.unwrap();
        assert_eq!(build.digest, version.sha256);
        worker.end(build.run, RunEnd::Exited(2), "no makefile");
        assert_eq!(
            failure_log(&server, &version).await,
            "no makefile\nFAULT: the build ended with exit status 2\n"
        );
    }
}

#[tokio::test]
async fn only_one_slot_in_four_builds() {
    let server = TestServer::open(HOSTING);
    let pool = &server.services.slot_pool;
    let mut workers: Vec<_> = (0..8).map(|_| TestSlot::join(pool)).collect();
    for author in ["ann", "bob", "cy"] {
        hand_in(&server, author).await;
    }
    tokio::spawn(build_all(server.services.clone()));
    let first = workers[0].next_start().await.unwrap();
    let second = workers[1].next_start().await.unwrap();
    assert_eq!(pool.load().busy, 2);

    workers[0].end(first.run, RunEnd::Exited(1), "");
    let third = workers[2].next_start().await.unwrap();
    assert!(![first.digest, second.digest].contains(&third.digest));
    assert_eq!(pool.load().busy, 2);
}

#[tokio::test]
async fn a_version_whose_worker_dies_is_built_by_the_next() {
    let server = TestServer::open(HOSTING);
    let version = hand_in(&server, "ann").await;
    let mut first = start_queue(&server);
    first.next_start().await.unwrap();
    drop(first);

    let mut second = TestSlot::join(&server.services.slot_pool);
    let build = second.next_start().await.unwrap();
    second.end(build.run, RunEnd::Exited(1), "built by the second");
    let log = failure_log(&server, &version).await;
    assert!(log.starts_with("built by the second"));
}

#[tokio::test]
async fn a_version_that_keeps_failing_its_workers_is_given_up_without_blaming_its_author() {
    let server = TestServer::open(HOSTING);
    let version = hand_in(&server, "ann").await;
    let mut worker = start_queue(&server);
    for _ in 0..MOST_TRIES {
        let build = worker.next_start().await.unwrap();
        worker.end(build.run, RunEnd::Failed("no room".into()), "");
    }
    assert_eq!(
        failure_log(&server, &version).await,
        "The server could not build it in 5 tries: no room\nTell the organiser."
    );
}

#[tokio::test]
async fn after_a_restart_the_versions_without_a_verdict_are_built_the_oldest_first() {
    let server = TestServer::open(HOSTING);
    let mut versions = Vec::new();
    for author in ["cy", "ann", "bob"] {
        let version = hand_in(&server, author).await;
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
