//! What stored matches do to the ladder and to a player's profile.

use tempfile::{TempDir, tempdir};

use super::support::{finished, open, reader};
use crate::access::Viewer;
use crate::games::{Fault, Placing, Verdict};
use crate::hosting::{Version, VersionStatus};
use crate::rating::Rating;
use crate::runner::Record;
use crate::store::*;

fn ladder_of(folder: &TempDir, season: Option<u64>) -> Vec<LadderRow> {
    reader(folder)
        .ladder(&Viewer::owner(), "pentago", season, 0, 9)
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
    let dropout = rated_with(1, |record| record.outcome.placings = placings);
    store(&folder, [dropout]).await;
    let profile = reader(&folder)
        .profile(&"ann".parse().unwrap(), "pentago", &Viewer::owner())
        .unwrap();
    assert_eq!(
        serde_json::json!(profile)["opponents"].to_string(),
        r#"[{"draws":0,"losses":1,"name":"bob","wins":0}]"#
    );
}

#[tokio::test]
async fn a_match_moves_the_ladder_once() {
    let folder = tempdir().unwrap();
    let writer = open(&folder, Retention::default());
    let ratings = writer
        .submit(finished(1, true, String::new()))
        .stored()
        .await;
    writer
        .submit(finished(1, true, String::new()))
        .stored()
        .await;
    let ladder = reader(&folder)
        .ladder(&Viewer::owner(), "pentago", None, 0, 9)
        .unwrap();
    let rungs: Vec<_> = ladder
        .iter()
        .map(|row| (row.name.as_str(), row.rating, row.wins, row.played))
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

fn verdict_on_anns(number: u32, status: VersionStatus) -> Change {
    let version = Version {
        game: "pentago".into(),
        name: "ann".parse().unwrap(),
        number,
        sha256: String::new(),
        status,
        submitted_ms: 0,
        built: None,
        bytes: 0,
        is_directory: false,
        is_discarded: false,
    };
    Change::Hosted(HostedChange::Version {
        version,
        log: String::new(),
    })
}

#[tokio::test]
async fn a_rating_is_that_of_the_latest_ready_version() {
    let folder = tempdir().unwrap();
    let win_of = |id, number| rated_with(id, |record| record.versions = vec![Some(number), None]);
    let ratings = || {
        let mut rows = ladder_of(&folder, None);
        rows.sort_by_key(|row| row.name.clone());
        [0, 1].map(|row| Rating {
            rating: rows[row].rating,
            uncertainty: rows[row].uncertainty,
        })
    };
    let ready = |number| verdict_on_anns(number, VersionStatus::Ready);
    store(&folder, [ready(1), win_of(1, 1)]).await;
    let [ann, bob] = ratings();
    store(&folder, [verdict_on_anns(2, VersionStatus::Failed)]).await;
    assert_eq!(ratings(), [ann, bob]);

    // The first version's match was being played as the fourth became ready.
    store(&folder, [ready(4), win_of(2, 1)]).await;
    assert_eq!(ratings(), [Rating::NEW_VERSION, bob]);
    store(&folder, [win_of(3, 4)]).await;
    let rated = ratings();
    assert!(rated[0].rating > Rating::NEW_VERSION.rating && rated[1].rating < bob.rating);

    // The third version's build ends last.
    store(&folder, [ready(3)]).await;
    assert_eq!(ratings(), rated);
}
