//! Tournaments that were finished under the first rules keep their standings.

use std::time::Instant;

use serde::Deserialize;
use serde_json::Value;

use crate::tournament::{Event, Tournament};

/// The events that release 83713a8 stored, and what its `standings --json` made of them.
#[derive(Deserialize)]
struct Finished {
    events: Vec<Event>,
    standings: Value,
}

#[test]
fn knockouts_and_swisses_with_byes_and_absentees_stand_as_they_were() {
    for line in include_str!("first_rules.jsonl").lines() {
        let Finished { events, standings } = serde_json::from_str(line).unwrap();
        let mut restored = serde_json::json!(
            Tournament::restore(events, Instant::now())
                .unwrap()
                .standings()
        );
        for row in restored.as_array_mut().unwrap() {
            for added in ["tied", "display_name"] {
                row.as_object_mut().unwrap().remove(added).unwrap();
            }
        }
        assert_eq!(restored, standings);
    }
}
