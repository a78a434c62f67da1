//! What stored matches do to the ladder and to a player's profile.

use tempfile::{TempDir, tempdir};

use super::support::{finished, open, reader};
use crate::games::{Fault, Placing, Verdict};
use crate::runner::Record;
use crate::store::*;

fn ladder_of(folder: &TempDir, season: Option<u64>) -> Vec<LadderRow> {
    reader(folder).ladder("pentago", season, 0, 9).unwrap()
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
        .profile(&"ann".parse().unwrap(), "pentago")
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
    let ladder = reader(&folder).ladder("pentago", None, 0, 9).unwrap();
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
