//! The writer under faults: a full disk, a damaged database, a panic, and closing.

use futures::FutureExt;
use rusqlite::Connection;
use tempfile::tempdir;

use super::support::{connect, finished, ids, long_journal, noise, open};
use crate::store::commit::Commit;
use crate::store::*;
use crate::tournament::Event;

#[tokio::test]
async fn a_full_disk_holds_a_match_back_until_there_is_room() {
    let folder = tempdir().unwrap();
    let connection = schema::open_for_writing(folder.path()).unwrap();
    let other = connect(&folder);
    other
        .execute_batch("CREATE TABLE ballast AS SELECT zeroblob(400000)")
        .unwrap();
    connection
        .execute_batch("SELECT * FROM server; PRAGMA max_page_count = 1")
        .unwrap();
    let writer = Writer::start(connection, Retention::default()).unwrap();
    let mut receipt = writer.submit(finished(1, true, noise(9000)));
    let why = receipt.stored_or_stuck().await.unwrap_err();
    assert!(why.contains("the disk is full"));
    assert!(writer.trouble().is_some() && ids(&folder, &Filter::default()).is_empty());
    other.execute_batch("DROP TABLE ballast").unwrap();
    assert_eq!(receipt.stored().await.len(), 2);
    assert!(writer.trouble().is_none() && ids(&folder, &Filter::default()) == [1]);
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_left_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join(schema::FILE);
    let refusal = || format!("{:#}", schema::open_for_writing(folder.path()).unwrap_err());
    schema::open_for_writing(folder.path())
        .unwrap()
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    assert!(refusal().contains("newer Matchline"));
    Connection::open(&path)
        .unwrap()
        .execute_batch("PRAGMA user_version = 1")
        .unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    for damage in [4096..8192, 0..100] {
        bytes[damage].fill(b'x');
        std::fs::write(&path, &bytes).unwrap();
        assert!(
            refusal().contains("it is damaged") && std::fs::read(&path).unwrap() == bytes,
            "{}",
            refusal()
        );
    }
}

#[tokio::test]
async fn closing_leaves_everything_in_the_main_file_though_a_reader_is_open() {
    let folder = tempdir().unwrap();
    let writer = open(&folder, Retention::default());
    let reader = Reader::open(folder.path()).unwrap();
    assert_eq!(reader.last_match().unwrap(), 0);
    writer.submit(finished(1, true, String::new()));
    writer.close().await.unwrap();
    let copy = tempdir().unwrap();
    std::fs::copy(
        folder.path().join(schema::FILE),
        copy.path().join(schema::FILE),
    )
    .unwrap();
    assert_eq!(ids(&copy, &Filter::default()), [1]);
    assert!(writer.died().now_or_never().is_none());
    let too_late = writer.submit(Change::Barrier).stored_or_lost().await;
    assert!(too_late.unwrap_err().contains("closed"));
}

#[tokio::test]
async fn closing_a_stuck_writer_fails_and_does_not_wait() {
    let folder = tempdir().unwrap();
    let connection = schema::open_for_writing(folder.path()).unwrap();
    connection
        .execute_batch("PRAGMA max_page_count = 1")
        .unwrap();
    let writer = Writer::start(connection, Retention::default()).unwrap();
    let mut receipt = writer.submit(finished(1, true, long_journal()));
    receipt.stored_or_stuck().await.unwrap_err();
    assert!(writer.died().now_or_never().is_none());
    let failure = writer.close().await.unwrap_err();
    assert!(failure.to_string().contains("not stored"));
    let why = receipt.stored_or_lost().await.unwrap_err();
    assert!(why.contains("the disk is full"));
}

#[test]
fn a_commit_that_is_tried_again_after_it_reached_the_disk_doubles_nothing() {
    let folder = tempdir().unwrap();
    let mut connection = schema::open_for_writing(folder.path()).unwrap();
    let pause = || Change::Tournament("cup".parse().unwrap(), Event::Paused);
    let events = || {
        connect(&folder).query_row("SELECT count(*) FROM tournament_events", [], |row| {
            row.get(0)
        })
    };
    let mut commit = Commit::new(vec![finished(1, true, String::new()), pause()]);
    for _ in 0..3 {
        commit
            .try_once(&mut connection, Retention::default())
            .unwrap();
        assert_eq!(events(), Ok(1));
        assert_eq!(commit.ratings[0].len(), 2);
    }
    Commit::new(vec![pause()])
        .try_once(&mut connection, Retention::default())
        .unwrap();
    assert_eq!(events(), Ok(2));
}

#[tokio::test]
async fn a_writer_that_panics_or_can_never_store_a_change_says_so_to_everyone() {
    for (panics, reason) in [(true, "writer failed"), (false, "no such table")] {
        let folder = tempdir().unwrap();
        let writer = open(&folder, Retention::default());
        let Change::Match(mut poison) = finished(1, true, String::new()) else {
            unreachable!()
        };
        if panics {
            poison.record.outcome.placings.clear();
        } else {
            connect(&folder)
                .execute_batch("DROP TABLE meetings")
                .unwrap();
        }
        let mut receipt = writer.submit(Change::Match(poison));
        let why = receipt.stored_or_stuck().await.unwrap_err();
        assert!(why.contains(reason));
        assert!(receipt.stored_or_lost().await.unwrap_err().contains(reason));
        assert!(writer.died().await.contains(reason));
        assert!(writer.trouble().unwrap().contains(reason));
        let too_late = writer.submit(Change::Barrier).stored_or_lost().await;
        assert!(too_late.is_err());
        assert!(writer.close().await.is_err());
        assert!(ids(&folder, &Filter::default()).is_empty());
    }
}
