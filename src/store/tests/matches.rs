//! Which matches are kept, and in which order they are listed.

use tempfile::tempdir;

use super::support::{finished, ids, noise, open, reader};
use crate::store::*;

#[tokio::test]
async fn retention_drops_the_oldest_unrated_matches_only() {
    let folder = tempdir().unwrap();
    let retention = Retention {
        unrated_matches: 2,
        unrated_megabytes: 1,
        ..Retention::default()
    };
    let writer = open(&folder, retention);
    for id in 1..=5 {
        let change = finished(id, id == 1, "0 0 >x\n".repeat(999));
        writer.submit(change).stored().await;
    }
    assert_eq!(ids(&folder, &Filter::default()), [5, 4, 1]);
    let earlier_of_ann = Filter {
        player: "ANN".parse().ok(),
        before: Some(5),
        ..Filter::default()
    };
    assert_eq!(ids(&folder, &earlier_of_ann), [4, 1]);
    assert_eq!(reader(&folder).journal(5).unwrap(), "0 0 >x\n".repeat(999));
    let too_large = finished(6, false, noise(200_000));
    writer.submit(too_large).stored().await;
    assert_eq!(ids(&folder, &Filter::default()), [1]);
    assert_eq!(reader(&folder).last_match().unwrap(), 6);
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
    let recent = reader(&folder)
        .recently_ended(&crate::access::Viewer::owner())
        .unwrap();
    assert_eq!(
        recent
            .iter()
            .map(|it| serde_json::json!(it)["match"].clone())
            .collect::<Vec<_>>(),
        [1, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10]
    );
}
