//! The frames that a viewer draws. Referees make them, so the rules exist only once.

use std::collections::VecDeque;
use std::ops::Range;

use matchline_protocol::VerbPhrase;
use serde::Serialize;

use super::{Fault, Output, Referee, View};

/// No more of a reply than this is in a report, or in a frame.
const MOST_LINE_BYTES: usize = 1000;

pub struct Film {
    /// The frames that are kept, as JSON.
    pub frames: VecDeque<String>,
    /// How many there have been, kept or not.
    pub count: usize,
    /// Those of the whole match so far, in order.
    pub faults: Vec<FaultReport>,
    pub exits: Vec<Exit>,
    wanted: Range<usize>,
    most_kept: usize,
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
    /// The one at fault, if there was one that could be read.
    line: Option<String>,
}

/// The rules have taken a seat out, as by its death.
#[derive(Clone, Serialize)]
pub struct Exit {
    seat: usize,
    /// The first frame that shows it.
    frame: usize,
    reason: String,
}

fn shortened(line: &str) -> String {
    line[..line.floor_char_boundary(MOST_LINE_BYTES)].into()
}

impl Film {
    /// Keeps the frames in a range. The others cost next to nothing.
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

    /// A film that goes on from where this one is. It is only for making frames.
    pub(super) fn sequel(&self, wanted: Range<usize>) -> Self {
        Self {
            count: self.count,
            replies: self.replies.iter().map(|reply| shortened(reply)).collect(),
            ..Self::of(wanted)
        }
    }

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
        let told = output.story.as_ref().map_or(&[][..], |story| &story.told);
        let mut view = View {
            replies: &self.replies,
            told,
            output,
            frame: 0,
        };
        for frame in 0..referee.frame_count(&view) {
            view.frame = frame;
            if self.wanted.contains(&self.count) {
                self.frames
                    .push_back(referee.frame(&view).expect("a frame is plain data"));
            }
            if self.frames.len() > self.most_kept {
                self.frames.pop_front();
            }
            self.count += 1;
        }
        // What is told in a round with no frame waits for the next.
        if let Some(story) = output.story.as_mut().filter(|_| self.count > count_before) {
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
                self.exits.push(Exit {
                    seat,
                    frame: self.latest_frame(),
                    reason: reason.to_string(),
                });
            }
        }
    }
}
