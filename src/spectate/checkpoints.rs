//! A finished match, refereed once so that any of its frames can be made without those before it.

use std::collections::VecDeque;
use std::ops::Range;

use super::page::{Outline, PAGE};
use crate::games::{Film, FramePacker, Table};
use crate::runner::{Record, play_back};

/// A page costs its own frames, and the refereeing of at most two stretches more.
const STRETCH_BYTES: usize = 32 << 10;
/// A generous guess at the memory that the table of a large battle takes.
const TABLE_BYTES: usize = 16 << 10;
const FASTEST_PACKING: i32 = 1;

pub struct Checkpoints {
    record: Record,
    pub(super) outline: Outline,
    pub(super) frame_packer: Option<FramePacker>,
    stretches: Vec<Stretch>,
    journal_bytes: usize,
}

/// Some whole entries of the journal.
struct Stretch {
    packed_entries: Vec<u8>,
    /// The table as these entries left it, if they made a frame. Between frames a referee may
    /// gather without bound.
    table_after: Option<Table>,
    /// About how much memory it takes.
    bytes: usize,
}

impl Checkpoints {
    pub fn new(record: Record, journal: &str) -> anyhow::Result<Self> {
        let mut table = record.table(Film::of(0..0))?;
        let mut packer = zstd::bulk::Compressor::new(FASTEST_PACKING)?;
        let mut stretches = Vec::new();
        let mut rest = journal;
        while !rest.is_empty() {
            let least = rest.floor_char_boundary(STRETCH_BYTES);
            let length = rest[least..]
                .find('\n')
                .map_or(rest.len(), |newline| least + newline + 1);
            let (entries, later) = rest.split_at(length);
            rest = later;
            let frames_before = table.frame_count();
            play_back(&mut table, entries)?;
            let mut packed_entries = packer.compress(entries.as_bytes())?;
            packed_entries.shrink_to_fit();
            let table_after = (table.frame_count() > frames_before).then(|| table.duplicate(0..0));
            // A table holds its latest step, and only a large step makes a stretch run over.
            let bytes = packed_entries.len() + TABLE_BYTES + 2 * (length - least);
            stretches.push(Stretch {
                packed_entries,
                table_after,
                bytes,
            });
        }
        let outline = Outline::of(&table, record.started(), false);
        Ok(Self {
            record,
            outline,
            frame_packer: table.frame_packer(),
            stretches,
            journal_bytes: journal.len(),
        })
    }

    pub fn journal_bytes(&self) -> usize {
        self.journal_bytes
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        TABLE_BYTES
            + self
                .stretches
                .iter()
                .map(|stretch| stretch.bytes)
                .sum::<usize>()
    }

    /// One page of the frames, with their secrets.
    pub fn page(&self, from: usize) -> anyhow::Result<String> {
        let from = from.min(self.outline.total);
        Ok(self
            .outline
            .page(from, self.frames(from..from + PAGE)?.iter()))
    }

    pub(super) fn frames(&self, wanted: Range<usize>) -> anyhow::Result<VecDeque<String>> {
        let is_before = |table: &&Table| table.frame_count() <= wanted.start;
        let mut latest_first = self.stretches.iter().enumerate().rev();
        let nearest = latest_first.find_map(|(index, stretch)| {
            Some((index, stretch.table_after.as_ref().filter(is_before)?))
        });
        let (mut table, next) = match nearest {
            Some((index, table)) => (table.duplicate(wanted.clone()), index + 1),
            None => (self.record.table(Film::of(wanted.clone()))?, 0),
        };
        for stretch in &self.stretches[next..] {
            if table.frame_count() >= wanted.end {
                break;
            }
            play_back(
                &mut table,
                str::from_utf8(&zstd::decode_all(&stretch.packed_entries[..])?)?,
            )?;
        }
        Ok(table.into_frames())
    }
}
