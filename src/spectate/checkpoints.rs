//! A finished match, refereed once so that any of its frames can be made without those before it.

use std::collections::VecDeque;
use std::ops::Range;

use serde_json::value::RawValue;

use super::page::{Outline, PAGE_FRAMES};
use crate::games::{FramePacker, FrameRecorder, Table};
use crate::runner::{Record, play_back};

/// The journal is cut into segments of about this size. A page costs its own frames, and the
/// refereeing of at most two segments more.
const SEGMENT_BYTES: usize = 32 << 10;
/// A generous guess at the memory that the table of a large battle takes.
const TABLE_BYTES: usize = 16 << 10;
const COMPRESSION_LEVEL: i32 = 1;

pub struct Checkpoints {
    record: Record,
    pub(super) outline: Outline,
    pub(super) frame_packer: Option<FramePacker>,
    segments: Vec<Segment>,
    journal_bytes: usize,
}

/// A run of whole entries of the journal, compressed.
struct Segment {
    packed_entries: Vec<u8>,
    /// The table as these entries left it. It is saved only if they made a frame, because between
    /// frames a referee's state may grow without bound.
    table_after: Option<Table>,
    /// About how much memory it takes.
    bytes: usize,
}

impl Checkpoints {
    pub fn new(record: Record, journal: &str) -> anyhow::Result<Self> {
        let mut table = record.table(FrameRecorder::of(0..0))?;
        let mut packer = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
        let mut segments = Vec::new();
        let mut rest = journal;
        while !rest.is_empty() {
            let least_length = rest.floor_char_boundary(SEGMENT_BYTES);
            let length = rest[least_length..]
                .find('\n')
                .map_or(rest.len(), |newline| least_length + newline + 1);
            let (entries, later) = rest.split_at(length);
            rest = later;
            let frames_before = table.frame_count();
            play_back(&mut table, entries)?;
            let mut packed_entries = packer.compress(entries.as_bytes())?;
            packed_entries.shrink_to_fit();
            let table_after = (table.frame_count() > frames_before).then(|| table.duplicate(0..0));
            // A table holds a copy of its latest step. Only a large step makes a segment overrun,
            // so the overrun estimates that memory.
            let bytes = packed_entries.len() + TABLE_BYTES + 2 * (length - least_length);
            segments.push(Segment {
                packed_entries,
                table_after,
                bytes,
            });
        }
        let outline = Outline::of(&table, false);
        Ok(Self {
            record,
            outline,
            frame_packer: table.frame_packer(),
            segments,
            journal_bytes: journal.len(),
        })
    }

    pub fn journal_bytes(&self) -> usize {
        self.journal_bytes
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let segment_bytes: usize = self.segments.iter().map(|segment| segment.bytes).sum();
        TABLE_BYTES + segment_bytes
    }

    /// One page of the frames, with their secrets.
    pub fn page(&self, from: usize) -> anyhow::Result<String> {
        let from = from.min(self.outline.total);
        let frames = self.frames(from..from + PAGE_FRAMES)?;
        Ok(self.outline.page(from, frames.iter()))
    }

    pub(super) fn frames(&self, wanted: Range<usize>) -> anyhow::Result<VecDeque<Box<RawValue>>> {
        let is_before = |table: &&Table| table.frame_count() <= wanted.start;
        let mut latest_first = self.segments.iter().enumerate().rev();
        let nearest = latest_first.find_map(|(index, segment)| {
            Some((index, segment.table_after.as_ref().filter(is_before)?))
        });
        let (mut table, next) = match nearest {
            Some((index, table)) => (table.duplicate(wanted.clone()), index + 1),
            None => (self.record.table(FrameRecorder::of(wanted.clone()))?, 0),
        };
        for segment in &self.segments[next..] {
            if table.frame_count() >= wanted.end {
                break;
            }
            let entries = zstd::decode_all(segment.packed_entries.as_slice())?;
            play_back(&mut table, str::from_utf8(&entries)?)?;
        }
        Ok(table.into_frames())
    }
}
