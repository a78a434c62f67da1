//! The pool's claims and slots as guards, with workers that come and go.

use std::sync::Arc;

use super::test_slot::TestSlot;
use super::{Slot, SlotPool, Source};
use crate::config::Config;
use crate::hosting::{FromWorker, Load, Priority, RunEnd, Task};
use crate::uptime::Uptime;

fn empty_pool() -> Arc<SlotPool> {
    let config = Config::default();
    let settings = config.hosting.sandbox_settings(config.data());
    SlotPool::new(settings, config.data().into(), Uptime::start().unwrap())
}

async fn take_slot(pool: &Arc<SlotPool>) -> Slot {
    let claim = pool.claim(Priority::Ladder);
    claim.ask(1, 1).await.unwrap().remove(0)
}

fn load(slots: usize, busy: usize, wanted: usize) -> Load {
    Load {
        slots,
        busy,
        wanted,
    }
}

#[tokio::test]
async fn a_request_gets_all_its_slots_at_once_and_dropping_them_frees_them() {
    let pool = empty_pool();
    let claim = pool.claim(Priority::Challenge);
    let mut grant = claim.ask(2, 6);
    let _first = TestSlot::join(&pool);
    assert!(grant.try_recv().is_err());
    assert_eq!(pool.load(), load(1, 0, 6));

    let _second = TestSlot::join(&pool);
    let slots = grant.try_recv().unwrap();
    assert_eq!((slots.len(), pool.load().busy), (2, 2));
    drop((slots, claim));
    assert_eq!(pool.load(), load(2, 0, 0));
}

#[tokio::test]
async fn slots_whose_asker_has_stopped_waiting_go_back() {
    let pool = empty_pool();
    let claim = pool.claim(Priority::Challenge);
    drop(claim.ask(1, 1));
    let _worker = TestSlot::join(&pool);
    assert_eq!(pool.load().busy, 0);
    assert_eq!(claim.ask(1, 1).try_recv().unwrap().len(), 1);
}

#[tokio::test]
async fn a_tournament_keeps_its_turn_between_matches_until_its_claim_is_dropped() {
    let pool = empty_pool();
    let _worker = TestSlot::join(&pool);
    let tournament = pool.claim(Priority::TournamentOrBuild);
    let slots = tournament.ask(1, 2).await.unwrap();
    let ladder = pool.claim(Priority::Ladder);
    let mut ladders_grant = ladder.ask(1, 0);
    drop(slots);
    assert!(ladders_grant.try_recv().is_err());
    drop(tournament);
    assert_eq!(ladders_grant.try_recv().unwrap().len(), 1);
}

#[tokio::test]
async fn a_worker_that_dies_fails_its_run_and_leaves_the_pool() {
    let pool = empty_pool();
    let mut worker = TestSlot::join(&pool);
    let slot = take_slot(&pool).await;
    let mut run = slot.start(Source::Stored("digest".into()), Task::Play);
    assert_eq!(worker.next_start().await.unwrap().digest, "digest");
    drop(worker);
    let report = run.control.report().await;
    assert!(matches!(report.end, RunEnd::Failed(_)));
    drop(slot);
    assert_eq!(pool.load(), load(0, 0, 0));
}

#[tokio::test]
async fn a_worker_that_is_leaving_finishes_its_run_and_gets_no_other() {
    let pool = empty_pool();
    let mut worker = TestSlot::join(&pool);
    let slot = take_slot(&pool).await;
    let mut run = slot.start(Source::Stored("digest".into()), Task::Play);
    let started = worker.next_start().await.unwrap();
    worker.send(FromWorker::Leaving);
    worker.end(started.run, RunEnd::Exited(0), "");
    assert_eq!(run.control.report().await.end, RunEnd::Exited(0));
    assert_eq!(pool.capacity(), 0);
    drop(slot);
    assert!(worker.next_start().await.is_none());
}
