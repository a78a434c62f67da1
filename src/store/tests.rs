use rusqlite::Connection;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::games::{Outcome, Settings};
use crate::runner::VenueKind;

fn finished(id: u64, rated: bool, journal: String) -> Change {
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
        void: false,
    };
    Change::Match(Box::new(Finished { record, journal, registered: vec![true, rated], event: None }))
}

fn ids(folder: &TempDir, filter: &Filter) -> Vec<u64> {
    Reader::open(folder.path()).unwrap().matches(filter, 99).unwrap().iter().map(|record| record.id).collect()
}

#[tokio::test]
async fn retention_drops_the_oldest_unrated_matches_only() {
    let folder = tempdir().unwrap();
    let retention = Retention { unrated_matches: 2, unrated_megabytes: 1 };
    let writer = Writer::open(&Folder::claim(folder.path()).unwrap(), retention).unwrap();
    for id in 1..=5 {
        writer.submit(finished(id, id == 1, "0 0 >x\n".repeat(999))).stored().await;
    }
    assert_eq!(ids(&folder, &Filter::default()), [5, 4, 1]);
    assert_eq!(ids(&folder, &Filter { player: "ANN".parse().ok(), before: Some(5), ..Filter::default() }), [4, 1]);
    assert_eq!(Reader::open(folder.path()).unwrap().journal(5).unwrap(), "0 0 >x\n".repeat(999));
    let mut random = crate::games::Random::new(0, "noise");
    writer.submit(finished(6, false, (0..200_000).map(|_| random.word().to_string()).collect())).stored().await;
    assert_eq!(
        (ids(&folder, &Filter::default()), Reader::open(folder.path()).unwrap().last_match().unwrap()),
        (vec![1], 6)
    );
}

#[tokio::test]
async fn a_match_moves_the_ladder_once() {
    let folder = tempdir().unwrap();
    let writer = Writer::open(&Folder::claim(folder.path()).unwrap(), Retention::default()).unwrap();
    let ratings = writer.submit(finished(1, true, String::new())).stored().await;
    writer.submit(finished(1, true, String::new())).stored().await;
    let ladder = Reader::open(folder.path()).unwrap().ladder("pentago", 0, 9).unwrap();
    let rungs: Vec<_> = ladder.iter().map(|rung| (rung.name.as_str(), rung.rating, rung.wins, rung.played)).collect();
    assert_eq!(rungs, [("ann", ratings[0].rating, 1, 1), ("bob", ratings[1].rating, 0, 1)]);
    assert!(ratings[0].rating > ratings[1].rating);
}

#[tokio::test]
async fn a_full_disk_holds_a_match_back_until_there_is_room() {
    let folder = tempdir().unwrap();
    let (connection, other) =
        (schema::open_for_writing(folder.path()).unwrap(), Connection::open(folder.path().join(schema::FILE)).unwrap());
    other.execute_batch("CREATE TABLE ballast AS SELECT zeroblob(400000)").unwrap();
    connection.execute_batch("SELECT * FROM server; PRAGMA max_page_count = 1").unwrap();
    let (writer, mut random) =
        (Writer::start(connection, Retention::default()).unwrap(), crate::games::Random::new(0, "noise"));
    let mut receipt = writer.submit(finished(1, true, (0..9000).map(|_| random.word().to_string()).collect()));
    assert!(receipt.stored_or_stuck().await.unwrap_err().contains("the disk is full"));
    assert!(writer.trouble().is_some() && ids(&folder, &Filter::default()).is_empty());
    other.execute_batch("DROP TABLE ballast").unwrap();
    assert_eq!(receipt.stored().await.len(), 2);
    assert!(writer.trouble().is_none() && ids(&folder, &Filter::default()) == [1]);
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_left_alone() {
    let folder = tempdir().unwrap();
    let (path, refusal) =
        (folder.path().join(schema::FILE), || format!("{:#}", schema::open_for_writing(folder.path()).unwrap_err()));
    schema::open_for_writing(folder.path()).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    assert!(refusal().contains("newer Matchline"));
    Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 1").unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    for damage in [4096..8192, 0..100] {
        bytes[damage].fill(b'x');
        std::fs::write(&path, &bytes).unwrap();
        assert!(refusal().contains("it is damaged") && std::fs::read(&path).unwrap() == bytes, "{}", refusal());
    }
}

/// The fixture is a dump of a real database in the first layout. It never changes.
#[test]
fn a_database_of_the_first_layout_migrates_and_its_matches_replay() {
    let folder = tempdir().unwrap();
    Connection::open(folder.path().join(schema::FILE)).unwrap().execute_batch(include_str!("fixtures/v1.sql")).unwrap();
    schema::open_for_writing(folder.path()).unwrap();
    let reader = Reader::open(folder.path()).unwrap();
    let found = |game, player: &str, tournament: &str| {
        ids(
            &folder,
            &Filter {
                game: Some(game),
                player: player.parse().ok(),
                tournament: tournament.parse().ok(),
                before: None,
            },
        )
    };
    assert_eq!([found("pentago", "ann", ""), found("pentago", "BOB", "Cup")], [vec![3, 2, 1], vec![3, 2]]);
    assert!(found("mafia", "", "cup").is_empty() && found("mafia", "ann", "").is_empty());
    let records = reader.matches(&Filter::default(), 99).unwrap();
    for game in ["pentago", "tankode", "mafia"] {
        assert!(records.iter().any(|record| record.game == game));
    }
    for record in records {
        record.replay(&reader.journal(record.id).unwrap()).unwrap();
    }
    assert_eq!((reader.accounts().unwrap().len(), reader.ladder("pentago", 0, 9).unwrap().len()), (2, 2));
    assert_eq!(reader.tournament(&"cup".parse().unwrap()).unwrap().standings()[0].played, 2);
}
