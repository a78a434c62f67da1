//! Records the frames that a viewer draws. Referees make the frames, so that no viewer has to
//! repeat the rules.

use std::collections::VecDeque;
use std::ops::Range;

use matchline_protocol::VerbPhrase;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Fault, Output, Referee, View};

/// A reply is cut to this length in a fault report, and when a recorder is continued.
const MOST_LINE_BYTES: usize = 1000;

pub struct FrameRecorder {
    /// The frames that are kept, as JSON.
    pub frames: VecDeque<Box<RawValue>>,
    /// How many frames the match has had, kept or not.
    pub count: usize,
    /// Every fault of the match so far, in order.
    pub faults: Vec<FaultReport>,
    pub exits: Vec<Elimination>,
    wanted: Range<usize>,
    most_kept: usize,
    /// Each seat's latest reply.
    pub(super) replies: Vec<String>,
}

/// Who had a fault, when and why.
#[derive(Clone, Serialize)]
pub struct FaultReport {
    seat: usize,
    /// The latest frame at that moment.
    pub frame: usize,
    /// The moment in the game's own terms, such as `at tick 200`.
    when: String,
    fault: Fault,
    detail: VerbPhrase,
    /// The reply that caused the fault, if there was one and it could be read.
    line: Option<String>,
}

/// A seat that the rules have eliminated, for example by its death.
#[derive(Clone, Serialize)]
pub struct Elimination {
    seat: usize,
    /// The first frame that shows it.
    frame: usize,
    reason: String,
}

fn shortened(line: &str) -> String {
    line[..line.floor_char_boundary(MOST_LINE_BYTES)].into()
}

impl FrameRecorder {
    /// A recorder that keeps only the frames in `wanted`. The others are counted, but never made.
    pub fn of(wanted: Range<usize>) -> Self {
        Self {
            frames: VecDeque::new(),
            count: 0,
            faults: Vec::new(),
            exits: Vec::new(),
            wanted,
            most_kept: usize::MAX,
            replies: Vec::new(),
        }
    }

    /// A recorder that continues this one's numbering of frames. It has none of the earlier faults
    /// or exits.
    pub(super) fn continuation(&self, wanted: Range<usize>) -> Self {
        Self {
            count: self.count,
            replies: self.replies.iter().map(|reply| shortened(reply)).collect(),
            ..Self::of(wanted)
        }
    }

    /// A recorder that keeps only the latest `most_kept` frames.
    pub fn latest(most_kept: usize) -> Self {
        Self {
            most_kept,
            ..Self::of(0..usize::MAX)
        }
    }

    /// The number of the first frame that is kept.
    pub fn first(&self) -> usize {
        self.count.min(self.wanted.end) - self.frames.len()
    }

    pub fn latest_frame(&self) -> usize {
        self.count.saturating_sub(1)
    }

    pub(super) fn record_fault(
        &mut self,
        referee: &dyn Referee,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        line: Option<&str>,
    ) {
        let when = referee.when().unwrap_or_else(|| match self.count {
            0 => "before the first frame".into(),
            count => format!("at frame {count}"),
        });
        let frame = self.latest_frame();
        self.faults.push(FaultReport {
            seat,
            frame,
            when,
            fault,
            detail: detail.clone(),
            line: line.map(shortened),
        });
    }

    /// Counts the frames of the round that has just been played, and keeps those that are wanted.
    pub(super) fn record_round(&mut self, referee: &dyn Referee, output: &mut Output) {
        let count_before = self.count;
        let told = match &output.story {
            Some(story) => story.told.as_slice(),
            None => &[],
        };
        let mut view = View {
            replies: &self.replies,
            told,
            output,
            frame: 0,
        };
        for frame in 0..referee.frame_count(&view) {
            view.frame = frame;
            if self.wanted.contains(&self.count) {
                let json = referee.frame(&view).expect("a frame is plain data");
                self.frames.push_back(json);
            }
            if self.frames.len() > self.most_kept {
                self.frames.pop_front();
            }
            self.count += 1;
        }
        // Narration from a round without frames is carried over to the next frame.
        if self.count > count_before
            && let Some(story) = &mut output.story
        {
            story.told.clear();
        }
        self.record_exits(output);
    }

    fn record_exits(&mut self, output: &Output) {
        for (seat, mail) in output.seats.iter().enumerate() {
            if let Some(reason) = &mail.eliminated
                && !self.exits.iter().any(|exit| exit.seat == seat)
                && !self.faults.iter().any(|fault| fault.seat == seat)
            {
                self.exits.push(Elimination {
                    seat,
                    frame: self.latest_frame(),
                    reason: reason.to_string(),
                });
            }
        }
    }
}
