use futures::FutureExt;
use rusqlite::Connection;
use tempfile::{TempDir, tempdir};

use super::commit::Commit;
use super::*;
use crate::games::{Fault, Outcome, Placing, Settings, Verdict};
use crate::runner::{Record, VenueKind};
use crate::tournament::Event;

pub(super) fn finished(id: u64, rated: bool, journal: String) -> Change {
    let record = Record {
        id,
        game: "pentago".into(),
        rules_version: 1,
        venue: VenueKind::Public,
        tournament: None,
        rated,
        started_ms: 0,
        duration_ms: 0,
        settings: Settings::default(),
        seed: u64::MAX,
        players: vec!["ann".parse().unwrap(), "bob".parse().unwrap()],
        outcome: Outcome::ranked("resign", String::new(), &[1, 0]),
        used_ms: vec![0, 0],
        provenance: None,
        diagnosis: None,
        round_trips_ms: Vec::new(),
        versions: Vec::new(),
        void: false,
    };
    Change::Match(Box::new(Finished {
        record,
        journal,
        registered: vec![true, rated],
        event: None,
    }))
}

pub(super) fn connect(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join(schema::FILE)).unwrap()
}

pub(super) fn open(folder: &TempDir, retention: Retention) -> Writer {
    Writer::open(&Folder::claim(folder.path()).unwrap(), retention).unwrap()
}

pub(super) fn file_bytes(folder: &TempDir) -> u64 {
    std::fs::read_dir(folder.path())
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum()
}

/// A journal that takes about 400 kB when it is compressed.
pub(super) fn long_journal() -> String {
    let mut random = crate::games::Random::new(0, "noise");
    (0..46_000).map(|_| random.word().to_string()).collect()
}

pub(super) fn ids(folder: &TempDir, filter: &Filter) -> Vec<u64> {
    Reader::open(folder.path())
        .unwrap()
        .page_of_matches(filter, 99)
        .unwrap()
        .records
        .iter()
        .map(|record| record.id)
        .collect()
}

#[tokio::test]
async fn retention_drops_the_oldest_unrated_matches_only() {
    let folder = tempdir().unwrap();
    let retention = Retention {
        unrated_matches: 2,
        unrated_megabytes: 1,
        ..Retention::default()
    };
    let writer = Writer::open(&Folder::claim(folder.path()).unwrap(), retention).unwrap();
    for id in 1..=5 {
        writer
            .submit(finished(id, id == 1, "0 0 >x\n".repeat(999)))
            .stored()
            .await;
    }
    assert_eq!(ids(&folder, &Filter::default()), [5, 4, 1]);
    assert_eq!(
        ids(
            &folder,
            &Filter {
                player: "ANN".parse().ok(),
                before: Some(5),
                ..Filter::default()
            }
        ),
        [4, 1]
    );
    assert_eq!(
        Reader::open(folder.path()).unwrap().journal(5).unwrap(),
        "0 0 >x\n".repeat(999)
    );
    let mut random = crate::games::Random::new(0, "noise");
    writer
        .submit(finished(
            6,
            false,
            (0..200_000).map(|_| random.word().to_string()).collect(),
        ))
        .stored()
        .await;
    assert_eq!(ids(&folder, &Filter::default()), [1]);
    assert_eq!(
        Reader::open(folder.path()).unwrap().last_match().unwrap(),
        6
    );
}

#[tokio::test]
async fn a_match_moves_the_ladder_once() {
    let folder = tempdir().unwrap();
    let writer =
        Writer::open(&Folder::claim(folder.path()).unwrap(), Retention::default()).unwrap();
    let ratings = writer
        .submit(finished(1, true, String::new()))
        .stored()
        .await;
    writer
        .submit(finished(1, true, String::new()))
        .stored()
        .await;
    let ladder = Reader::open(folder.path())
        .unwrap()
        .ladder("pentago", None, 0, 9)
        .unwrap();
    let rungs: Vec<_> = ladder
        .iter()
        .map(|rung| (rung.name.as_str(), rung.rating, rung.wins, rung.played))
        .collect();
    assert_eq!(
        rungs,
        [
            ("ann", ratings[0].rating, 1, 1),
            ("bob", ratings[1].rating, 0, 1)
        ]
    );
    assert!(ratings[0].rating > ratings[1].rating);
}

#[tokio::test]
async fn a_full_disk_holds_a_match_back_until_there_is_room() {
    let folder = tempdir().unwrap();
    let connection = schema::open_for_writing(folder.path()).unwrap();
    let other = Connection::open(folder.path().join(schema::FILE)).unwrap();
    other
        .execute_batch("CREATE TABLE ballast AS SELECT zeroblob(400000)")
        .unwrap();
    connection
        .execute_batch("SELECT * FROM server; PRAGMA max_page_count = 1")
        .unwrap();
    let writer = Writer::start(connection, Retention::default()).unwrap();
    let mut random = crate::games::Random::new(0, "noise");
    let mut receipt = writer.submit(finished(
        1,
        true,
        (0..9000).map(|_| random.word().to_string()).collect(),
    ));
    assert!(
        receipt
            .stored_or_stuck()
            .await
            .unwrap_err()
            .contains("the disk is full")
    );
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
    assert!(
        writer
            .submit(Change::Barrier)
            .stored_or_lost()
            .await
            .unwrap_err()
            .contains("closed")
    );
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
    assert!(
        writer
            .close()
            .await
            .unwrap_err()
            .to_string()
            .contains("not stored")
    );
    assert!(
        receipt
            .stored_or_lost()
            .await
            .unwrap_err()
            .contains("the disk is full")
    );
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
        assert!(
            receipt
                .stored_or_stuck()
                .await
                .unwrap_err()
                .contains(reason)
        );
        assert!(receipt.stored_or_lost().await.unwrap_err().contains(reason));
        assert!(writer.died().await.contains(reason));
        assert!(writer.trouble().unwrap().contains(reason));
        assert!(
            writer
                .submit(Change::Barrier)
                .stored_or_lost()
                .await
                .is_err()
        );
        assert!(writer.close().await.is_err());
        assert!(ids(&folder, &Filter::default()).is_empty());
    }
}

fn ladder_of(folder: &TempDir, season: Option<u64>) -> Vec<Rung> {
    Reader::open(folder.path())
        .unwrap()
        .ladder("pentago", season, 0, 9)
        .unwrap()
}

/// Opens the store afresh each time, as a restart does.
async fn store(folder: &TempDir, changes: impl IntoIterator<Item = Change>) {
    let writer = open(folder, Retention::default());
    for change in changes {
        writer.submit(change);
    }
    writer.close().await.unwrap();
}

fn rated_with(id: u64, change: impl FnOnce(&mut Record)) -> Change {
    let Change::Match(mut finished) = finished(id, true, String::new()) else {
        panic!()
    };
    change(&mut finished.record);
    Change::Match(finished)
}

#[tokio::test]
async fn farming_one_opponent_gains_little_across_a_restart_until_the_next_day() {
    let folder = tempdir().unwrap();
    let wins = |ids: std::ops::Range<u64>, started_ms| {
        ids.map(move |id| rated_with(id, |record| record.started_ms = started_ms))
    };
    store(&folder, wins(0..30, 0)).await;
    let after_thirty = ladder_of(&folder, None).remove(0);
    store(&folder, wins(30..330, 86_399_999)).await;
    let farmed = ladder_of(&folder, None).remove(0);
    assert!(
        farmed.rating - after_thirty.rating < 40.0 && farmed.played == 330,
        "{farmed:?}"
    );
    store(&folder, wins(330..331, 86_400_000)).await;
    assert!(ladder_of(&folder, None)[0].rating > farmed.rating);
}

#[tokio::test]
async fn a_dropout_whose_side_won_has_not_drawn_with_the_losers() {
    let folder = tempdir().unwrap();
    let loser = |side: &str| Placing {
        side: Some(side.into()),
        ..Placing::new(Verdict::Loss, 1)
    };
    let placings = vec![
        Placing {
            fault: Some(Fault::Disconnect),
            ..loser("mafia")
        },
        loser("village"),
    ];
    store(
        &folder,
        [rated_with(1, |record| record.outcome.placings = placings)],
    )
    .await;
    let profile = Reader::open(folder.path())
        .unwrap()
        .profile(&"ann".parse().unwrap(), "pentago")
        .unwrap();
    assert_eq!(
        serde_json::json!(profile)["opponents"].to_string(),
        r#"[{"draws":0,"losses":1,"name":"bob","wins":0}]"#
    );
}

#[tokio::test]
async fn a_long_match_is_recent_when_it_ends() {
    let folder = tempdir().unwrap();
    let writer = open(&folder, Retention::default());
    for id in (2..=20).chain([1]) {
        writer
            .submit(finished(id, false, String::new()))
            .stored()
            .await;
    }
    let recent = Reader::open(folder.path())
        .unwrap()
        .recently_ended()
        .unwrap();
    assert_eq!(
        recent.iter().map(|record| record.id).collect::<Vec<_>>(),
        [1, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10]
    );
}
