//! The frames that a viewer draws. Referees make them, so the rules exist only once.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Output, Referee};

/// What a referee may put in a frame besides its own state.
pub struct View<'a> {
    /// Each seat's latest reply.
    pub replies: &'a [String],
    /// What has been narrated since the last frame, and whether it is secret.
    pub told: &'a [(String, bool)],
    pub output: &'a Output,
}

pub struct Film {
    /// The frames that are kept, as JSON.
    pub frames: VecDeque<String>,
    /// How many there have been, kept or not.
    pub count: usize,
    wanted: Range<usize>,
    most_kept: usize,
    pub(super) replies: Vec<String>,
}

impl Film {
    /// Keeps the frames in a range. The others cost next to nothing.
    pub fn of(wanted: Range<usize>) -> Self {
        Self { frames: VecDeque::new(), count: 0, wanted, most_kept: usize::MAX, replies: Vec::new() }
    }

    pub fn latest(most_kept: usize) -> Self {
        Self { most_kept, ..Self::of(0..usize::MAX) }
    }

    /// The number of the first frame that is kept.
    pub fn first(&self) -> usize {
        self.count.min(self.wanted.end) - self.frames.len()
    }

    pub(super) fn shoot(&mut self, referee: &dyn Referee, output: &mut Output) {
        let told = output.story.as_mut().map(|story| std::mem::take(&mut story.told)).unwrap_or_default();
        let view = View { replies: &self.replies, told: &told, output };
        if referee.has_frame(&view) {
            self.frames.extend(self.wanted.contains(&self.count).then(|| referee.frame(&view).to_string()));
            self.frames.drain(..self.frames.len().saturating_sub(self.most_kept));
            self.count += 1;
        }
    }
}
