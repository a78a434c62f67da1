//! Databases that earlier releases wrote.

use std::fs;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::support::{connect, file_bytes, finished, ids, long_journal, open};
use crate::access::{Privacy, Viewer};
use crate::store::*;
use crate::tournament::Phase;

/// A database that a release wrote, with what that release printed. Neither file may ever change.
struct ReleasedDatabase {
    layout: usize,
    /// A dump of a real database.
    sql: &'static str,
    /// The standings of its finished tournaments and its ratings, as that release printed them.
    printed: &'static str,
    matches: usize,
}

/// Written by release 83713a8.
const FIRST: ReleasedDatabase = ReleasedDatabase {
    layout: 1,
    sql: include_str!("../fixtures/v1.sql"),
    printed: include_str!("../fixtures/v1.json"),
    matches: 6,
};

/// Begun by release 83713a8, which played the `old-` tournaments, and carried on by 4f8f4a2.
const SECOND: ReleasedDatabase = ReleasedDatabase {
    layout: 2,
    sql: include_str!("../fixtures/v2.sql"),
    printed: include_str!("../fixtures/v2.json"),
    matches: 24,
};

impl ReleasedDatabase {
    fn folder(&self) -> TempDir {
        let folder = tempdir().unwrap();
        connect(&folder).execute_batch(self.sql).unwrap();
        folder
    }

    fn assert_whole_in(&self, folder: &TempDir) {
        let reader = Reader::open(folder.path()).unwrap();
        let printed: Value = serde_json::from_str(self.printed).unwrap();
        for (name, rows) in printed["standings"].as_object().unwrap() {
            let mut standings = reader
                .tournament(&name.parse().unwrap())
                .unwrap()
                .standings();
            for row in &mut standings {
                row.display_name = reader.display_name(&row.name, &Viewer::owner()).unwrap();
            }
            assert_same_rows(&json!(standings), rows);
        }
        for (game, rows) in printed["ratings"].as_object().unwrap() {
            assert_same_rows(
                &json!(reader.ladder(&Viewer::owner(), game, None, 0, 99).unwrap()),
                rows,
            );
        }
        let records = reader
            .page_of_matches(&Filter::default(), &Viewer::owner(), 99)
            .unwrap()
            .records;
        assert_eq!(records.len(), self.matches);
        for record in records {
            record.replay(&reader.journal(record.id).unwrap()).unwrap();
        }
    }
}

/// Later releases may add columns.
fn assert_same_rows(now: &Value, then: &Value) {
    let (now, then) = (now.as_array().unwrap(), then.as_array().unwrap());
    assert_eq!(now.len(), then.len());
    for (now, then) in now.iter().zip(then) {
        for (column, value) in then.as_object().unwrap() {
            assert_eq!(&now[column], value, "{column} in {then}");
        }
    }
}

fn count(folder: &TempDir, sql: &str) -> usize {
    connect(folder)
        .query_row(sql, [], |row| row.get(0))
        .unwrap()
}

#[test]
fn each_is_migrated_with_its_standings_ratings_and_replays() {
    for released in [FIRST, SECOND] {
        let folder = released.folder();
        schema::open_for_writing(folder.path()).unwrap();
        assert_eq!(count(&folder, "PRAGMA user_version"), migrations::LAYOUT);
        released.assert_whole_in(&folder);
        let misplaced = "SELECT count(*) FROM rated_journals AS rated JOIN matches ON id = match
                         WHERE rated.journal IS NULL OR matches.journal IS NOT 0";
        assert_eq!(count(&folder, misplaced), 0);
    }
}

#[test]
fn each_is_read_and_backed_up_without_being_changed() {
    for released in [FIRST, SECOND] {
        let folder = released.folder();
        connect(&folder)
            .execute_batch("PRAGMA journal_mode = WAL")
            .unwrap();
        let file = folder.path().join(schema::FILE);
        let before = fs::read(&file).unwrap();
        released.assert_whole_in(&folder);

        let backup = tempdir().unwrap();
        Database::open(folder.path())
            .unwrap()
            .copy_into(&backup.path().join(schema::FILE))
            .unwrap();
        assert_eq!(count(&backup, "PRAGMA user_version"), released.layout);
        released.assert_whole_in(&backup);
        assert!(fs::read(&file).unwrap() == before);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_migration_that_fails_changes_nothing() {
    let folder = FIRST.folder();
    let damage = r#"INSERT INTO tournament_events VALUES (99, 'cup', '{"event":"unheard-of"}')"#;
    connect(&folder).execute_batch(damage).unwrap();
    let failure = schema::open_for_writing(folder.path()).unwrap_err();
    assert!(
        format!("{failure:#}").contains("the tournament cup"),
        "{failure:#}"
    );
    assert_eq!(count(&folder, "PRAGMA user_version"), 1);
    assert_eq!(
        count(&folder, "SELECT count(*) FROM matches WHERE journal IS 0"),
        0
    );
}

#[test]
fn only_the_tournaments_that_ended_under_the_first_rules_are_frozen() {
    let folder = SECOND.folder();
    let reader = Reader::open(folder.path()).unwrap();
    for (name, rules_version, state, decided) in [
        ("old-knockout", 1, Phase::Finished, 6),
        ("old-paused", 2, Phase::Paused, 5),
        ("new-knockout", 2, Phase::Finished, 8),
    ] {
        let headline = reader
            .tournament(&name.parse().unwrap())
            .unwrap()
            .headline();
        assert_eq!(
            (headline.rules_version, headline.state, headline.decided),
            (rules_version, state, decided),
            "{name}"
        );
    }
}

#[test]
fn the_second_layout_keeps_its_seasons_and_its_bots_archives() {
    let folder = SECOND.folder();
    let reader = Reader::open(folder.path()).unwrap();
    assert_eq!(
        reader
            .ladder(&Viewer::owner(), "pentago", Some(1), 0, 9)
            .unwrap()
            .len(),
        2
    );
    let bots = reader.hosted_bots().unwrap();
    let version = bots
        .bot("pentago", &"hosted1".parse().unwrap())
        .unwrap()
        .in_play()
        .unwrap();
    let archive = reader.archive(&version.sha256).unwrap();
    let stored = matchline_bot_process::bundle::inspect(archive, 1 << 20).unwrap();
    assert_eq!(stored.recipe.command, ["python3", "pentago.py"]);
    let listed = reader
        .version_contents(&version.key(), &Viewer::owner())
        .unwrap();
    assert_eq!(
        (listed.command.as_str(), listed.files),
        ("python3 pentago.py", stored.files)
    );
    assert!(!reader.publishes_display_names().unwrap());
}

#[test]
fn a_visitor_is_not_told_of_faults_in_a_private_tournament_of_an_earlier_layout() {
    let folder = SECOND.folder();
    let one_in_the_tournament_and_two_elsewhere = "
        UPDATE matches SET record = json_set(record, '$.outcome.placings[1].fault', 'timeout')
        WHERE id = 4 AND tournament = 'old-knockout';
        INSERT INTO faults VALUES ('p0', 'pentago', 'timeout', 3)";
    connect(&folder)
        .execute_batch(one_in_the_tournament_and_two_elsewhere)
        .unwrap();
    let reader = Reader::open(folder.path()).unwrap();
    let faults_seen_by = |viewer: Viewer| {
        let profile = reader.profile(&"p0".parse().unwrap(), "pentago", &viewer);
        json!(profile.unwrap())["faults"].take()
    };
    let privacy = Privacy {
        private_tournaments: vec!["old-knockout".parse().unwrap()],
        ..Privacy::default()
    };
    assert_eq!(faults_seen_by(Viewer::owner()), json!({ "timeout": 3 }));
    assert_eq!(
        faults_seen_by(Viewer::new(None, privacy)),
        json!({ "timeout": 2 })
    );
}

#[test]
fn the_first_layout_keeps_its_searches_and_profiles() {
    let folder = &FIRST.folder();
    let reader = Reader::open(folder.path()).unwrap();
    let found = |game: &str, player: &str, tournament: &str| {
        let filter = Filter {
            game: Some(game.into()),
            player: player.parse().ok(),
            tournament: tournament.parse().ok(),
            ..Filter::default()
        };
        ids(folder, &filter)
    };
    assert_eq!(
        [found("pentago", "ann", ""), found("pentago", "BOB", "Cup")],
        [vec![3, 2, 1], vec![3, 2]]
    );
    assert!(found("mafia", "", "cup").is_empty() && found("mafia", "ann", "").is_empty());
    let records = reader
        .page_of_matches(&Filter::default(), &Viewer::owner(), 99)
        .unwrap()
        .records;
    for game in ["pentago", "tankode", "mafia"] {
        assert!(records.iter().any(|record| record.game == game));
    }
    for record in records {
        record.replay(&reader.journal(record.id).unwrap()).unwrap();
    }
    let profile = serde_json::json!(
        reader
            .profile(&"ann".parse().unwrap(), "pentago", &Viewer::owner())
            .unwrap()
    );
    assert_eq!(
        profile["opponents"],
        serde_json::json!([{ "name": "bob", "wins": 0, "draws": 0, "losses": 1 }])
    );
    assert_eq!(profile["history"][0][1], profile["rating"]["rating"]);
    assert_eq!(reader.accounts().unwrap().len(), 2);
    assert_eq!(
        reader
            .ladder(&Viewer::owner(), "pentago", None, 0, 9)
            .unwrap()
            .len(),
        2
    );
    let cup = reader.tournament(&"cup".parse().unwrap()).unwrap();
    assert_eq!(cup.standings()[0].played, 2);
}

#[tokio::test]
async fn lowering_retention_frees_the_disk_of_a_first_layout_database() {
    let fewer_matches = Retention {
        unrated_matches: 1,
        ..Retention::default()
    };
    let no_replays = Retention {
        rated_replay_megabytes: Some(0),
        ..Retention::default()
    };
    for (retention, expendable, kept) in [(fewer_matches, "1000", 4), (no_replays, "NULL", 5006)] {
        let folder = FIRST.folder();
        let fill = format!(
            "WITH RECURSIVE ids(id) AS (VALUES (7) UNION ALL SELECT id + 1 FROM ids WHERE id < 5006)
             INSERT INTO matches
             SELECT id, 'pentago', NULL, 0, {expendable}, '', zeroblob(1000) FROM ids;
             UPDATE server SET (expendable_matches, expendable_bytes) =
                 (SELECT count(expendable), sum(expendable) FROM matches)"
        );
        connect(&folder).execute_batch(&fill).unwrap();
        let before = file_bytes(&folder);
        let _writer = open(&folder, retention);
        let after = file_bytes(&folder);
        assert!(after < before / 10, "{after} of {before}");
        assert_eq!(
            connect(&folder).query_row("SELECT count(*) FROM matches", [], |row| row.get(0)),
            Ok(kept)
        );
    }
}

#[tokio::test]
async fn a_budget_drops_the_oldest_rated_replays_and_keeps_results_and_tournaments() {
    let folder = FIRST.folder();
    let retention = Retention {
        rated_replay_megabytes: Some(1),
        ..Retention::default()
    };
    let writer = open(&folder, retention);
    let reader = Reader::open(folder.path()).unwrap();
    let is_dropped = |&id: &u64| {
        reader
            .journal(id)
            .is_err_and(|error| error.is::<ReplayNotKept>())
    };
    assert!(!is_dropped(&1));
    for id in 7..=10 {
        writer
            .submit(finished(id, true, long_journal()))
            .stored()
            .await;
    }
    assert_eq!((1..=10).filter(is_dropped).collect::<Vec<_>>(), [1, 7, 8]);
    assert!(reader.journal(9).unwrap() == long_journal());
    assert_eq!(ids(&folder, &Filter::default()).len(), 10);
    assert_eq!(
        reader
            .ladder(&Viewer::owner(), "pentago", None, 0, 9)
            .unwrap()[0]
            .played,
        5
    );
}
