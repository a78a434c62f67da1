//! Which matches are kept, and in which order they are listed.

use tempfile::tempdir;

use super::support::{finished, ids, noise, open, reader};
use crate::access::{Identity, Privacy, Role, Viewer};
use crate::runner::VenueKind;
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
async fn the_latest_challenge_is_found_behind_later_matches() {
    let folder = tempdir().unwrap();
    let writer = open(&folder, Retention::default());
    for id in 1..=50 {
        let Change::Match(mut played) = finished(id, false, String::new()) else {
            unreachable!()
        };
        if id <= 2 {
            played.record.venue = VenueKind::Challenge;
        }
        writer.submit(Change::Match(played));
    }
    writer.submit(Change::Barrier).stored().await;
    let latest = |game| {
        let ann = "ann".parse().unwrap();
        let found = reader(&folder).latest_challenge(game, &ann, &Viewer::owner());
        serde_json::json!(found.unwrap())["match"].as_u64()
    };
    assert_eq!([latest("pentago"), latest("mafia")], [Some(2), None]);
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

#[tokio::test]
async fn a_log_reaches_its_player_only_with_the_record_that_says_it_may() {
    let folder = tempdir().unwrap();
    let writer = open(&folder, Retention::default());
    let name: matchline_protocol::Name = "ann".parse().unwrap();
    let log = Change::Hosted(HostedChange::Log {
        name: name.clone(),
        match_id: 1,
        is_in_tournament: true,
        stderr: "the deal".into(),
    });
    writer.submit(log).stored().await;
    let seen_as = |role| {
        let name = name.clone();
        let viewer = Viewer::new(Some(Identity { name, role }), Privacy::default());
        let log = reader(&folder).bot_log(&"ann".parse().unwrap(), 1, &viewer);
        log.unwrap().is_some()
    };
    assert_eq!([Role::Player, Role::Assistant].map(seen_as), [false, true]);
    writer
        .submit(finished(1, true, String::new()))
        .stored()
        .await;
    assert!(seen_as(Role::Player));
}
