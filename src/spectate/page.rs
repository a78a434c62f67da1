//! A page of frames, as the API and one-file replays give it.

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::games::{Elimination, FaultReport, Table};

/// The most frames in a page, which is ten seconds of a battle.
pub const PAGE_FRAMES: usize = 1200;
/// A page of frames ends before it would pass this size, unless it has only one.
const PAGE_BYTES: usize = 4 << 20;

/// What every page says of the whole match, so that a viewer can begin with any of them.
#[derive(Serialize)]
pub struct Outline {
    live: bool,
    pub total: usize,
    scene: Value,
    pub faults: Vec<FaultReport>,
    exits: Vec<Elimination>,
}

#[derive(Serialize)]
struct FramePage<'a> {
    #[serde(flatten)]
    outline: &'a Outline,
    /// The number of the first of `frames`.
    from: usize,
    frames: Vec<&'a RawValue>,
}

impl Outline {
    pub fn of(table: &Table, live: bool) -> Self {
        let shown = table.recorder().filter(|_| table.may_show_exits());
        Self {
            live,
            total: table.recorder().map_or(0, |recorder| recorder.count),
            scene: table.scene(),
            faults: shown
                .map(|recorder| recorder.faults.clone())
                .unwrap_or_default(),
            exits: shown
                .map(|recorder| recorder.exits.clone())
                .unwrap_or_default(),
        }
    }

    /// A page in JSON, with as many of the frames as fit. The first of them has the number `from`.
    pub fn page<'a>(&self, from: usize, frames: impl Iterator<Item = &'a Box<RawValue>>) -> String {
        let mut bytes = 0;
        let fitting = frames.take_while(|frame| {
            let is_first = bytes == 0;
            bytes += frame.get().len() + 1;
            is_first || bytes <= PAGE_BYTES
        });
        self.unbounded_page(from, fitting)
    }

    /// As [`Self::page`], with all of the frames.
    pub fn unbounded_page<'a>(
        &self,
        from: usize,
        frames: impl Iterator<Item = &'a Box<RawValue>>,
    ) -> String {
        let page = FramePage {
            outline: self,
            from,
            frames: frames.map(Box::as_ref).collect(),
        };
        serde_json::to_string(&page).expect("a page is plain data")
    }
}
