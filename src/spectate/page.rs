//! A page of frames, as the API and one-file replays give it.

use serde::Serialize;
use serde_json::Value;

use crate::games::{Exit, FaultReport, Table};

/// Ten seconds of a battle.
pub const PAGE: usize = 1200;
/// A page of frames ends before it would pass this size, unless it has only one.
const PAGE_BYTES: usize = 4 << 20;

/// What every page says of the whole match, so that a viewer can begin with any of them.
#[derive(Serialize)]
pub struct Outline {
    live: bool,
    pub total: usize,
    scene: Value,
    /// After a crash, a match's number may go to another. This tells them apart.
    started: String,
    pub faults: Vec<FaultReport>,
    exits: Vec<Exit>,
}

impl Outline {
    pub fn of(table: &Table, started: jiff::Timestamp, live: bool) -> Self {
        let shown = table.film().filter(|_| table.may_show_exits());
        Self {
            live,
            total: table.film().map_or(0, |film| film.count),
            scene: table.scene(),
            started: started.to_string(),
            faults: shown.map(|film| film.faults.clone()).unwrap_or_default(),
            exits: shown.map(|film| film.exits.clone()).unwrap_or_default(),
        }
    }

    /// With as many of the frames as fit. The first of them has the number `from`.
    pub fn page<'a>(&self, from: usize, frames: impl Iterator<Item = &'a String>) -> String {
        let mut bytes = 0;
        let fitting = frames.take_while(|frame| {
            let is_first = bytes == 0;
            bytes += frame.len() + 1;
            is_first || bytes <= PAGE_BYTES
        });
        self.unbounded_page(from, fitting)
    }

    pub fn unbounded_page<'a>(
        &self,
        from: usize,
        frames: impl Iterator<Item = &'a String>,
    ) -> String {
        let outline = serde_json::to_string(self).expect("an outline is plain data");
        let mut page = format!(
            r#"{},"from":{from},"frames":["#,
            &outline[..outline.len() - 1]
        );
        let mut separator = "";
        for frame in frames {
            page.extend([separator, frame]);
            separator = ",";
        }
        page + "]}"
    }
}
