//! Everything that a referee emits: lines and prompts for the seats, the story, and the outcome.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::{Audience, Outcome, ReplyShape};

/// A referee's only way to affect anything outside itself.
pub struct Output {
    pub(super) seats: Vec<SeatOutput>,
    pub(super) outcome: Option<Outcome>,
    /// `None` if nobody will read the story, which saves writing it.
    pub(super) story: Option<Story>,
    pub(super) awaits_step: bool,
    /// The line that asks for the awaited step, until it is taken.
    pub(super) request: Option<String>,
}

#[derive(Clone, Default)]
pub(super) struct SeatOutput {
    pub lines: String,
    pub prompted: bool,
    /// The shape of the reply that is asked for. `None` for a plain line.
    pub shape: Option<ReplyShape>,
    pub hints: String,
    pub choices: Vec<String>,
    pub eliminated: Option<Cow<'static, str>>,
    pub bank_ms: u64,
}

/// The readable log of a match.
pub(super) struct Story {
    pub text: String,
    pub audience: Audience,
    /// The entries that are in no frame yet.
    pub told: Vec<StoryEntry>,
}

/// One piece of narration. In JSON it is the array `[text, is_secret]`.
#[derive(Clone)]
pub struct StoryEntry {
    pub text: String,
    pub is_secret: bool,
}

impl Serialize for StoryEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.text, self.is_secret).serialize(serializer)
    }
}

impl Output {
    /// A copy without the story's text so far, and without any pending request.
    pub(super) fn duplicate(&self) -> Self {
        let without_text = |story: &Story| Story {
            text: String::new(),
            audience: story.audience,
            told: story.told.clone(),
        };
        Self {
            seats: self.seats.clone(),
            outcome: self.outcome.clone(),
            story: self.story.as_ref().map(without_text),
            awaits_step: self.awaits_step,
            request: None,
        }
    }

    /// The text on its way to a seat. Append whole lines.
    pub fn lines(&mut self, seat: usize) -> &mut String {
        &mut self.seats[seat].lines
    }

    pub fn tell(&mut self, seat: usize, line: &str) {
        let lines = self.lines(seat);
        lines.push_str(line);
        lines.push('\n');
    }

    /// Makes a seat owe one line. Asking a seat that has forfeited does nothing.
    pub fn ask(&mut self, seat: usize) {
        self.seats[seat].prompted = true;
    }

    /// Tells a seat that the match goes on without it. Nothing it does from now on matters.
    pub fn eliminate(&mut self, seat: usize, reason: impl Into<Cow<'static, str>>) {
        self.seats[seat].eliminated = Some(reason.into());
    }

    /// Like [`Self::ask`], for a reply that reaches the referee as a JSON array of lines.
    pub fn ask_for(&mut self, seat: usize, shape: ReplyShape) {
        self.ask(seat);
        if let Some(instruction) = shape.instruction() {
            self.hint(seat, &instruction);
        }
        self.seats[seat].shape = Some(shape);
    }

    /// Sends a line that is shown only to a person who plays by hand.
    pub fn hint(&mut self, seat: usize, line: &str) {
        self.seats[seat].hints.extend([line, "\n"]);
    }

    /// Replies that a person who is asked can choose from.
    pub fn offer(&mut self, seat: usize, choices: Vec<String>) {
        self.seats[seat].choices = choices;
    }

    /// Leaves the round unfinished until [`Referee::step`](super::Referee::step) is called.
    pub fn await_step(&mut self, request: Option<String>) {
        self.awaits_step = true;
        self.request = request;
    }

    pub fn audience(&self) -> Audience {
        self.story
            .as_ref()
            .map_or(Audience::Public, |story| story.audience)
    }

    /// Adds a text picture to the story, but not to the narration in frames.
    pub fn narrate_picture(&mut self, picture: impl FnOnce() -> String) {
        if let Some(story) = &mut self.story {
            story.text.extend([&picture(), "\n"]);
        }
    }

    pub fn bank_ms(&self, seat: usize) -> u64 {
        self.seats[seat].bank_ms
    }

    /// Adds to the story. `text` is called only if the story is kept.
    pub fn narrate(&mut self, text: impl FnOnce() -> String) {
        self.add_to_story(text, false);
    }

    /// Adds to the story something that spectators must not see before the match is over.
    pub fn narrate_secret(&mut self, text: impl FnOnce() -> String) {
        self.add_to_story(text, true);
    }

    fn add_to_story(&mut self, text: impl FnOnce() -> String, is_secret: bool) {
        let Some(story) = &mut self.story else {
            return;
        };
        if is_secret && !story.audience.sees_secrets() {
            return;
        }
        let text = text();
        story.text.extend([&text, "\n"]);
        story.told.push(StoryEntry { text, is_secret });
    }

    pub fn is_over(&self) -> bool {
        self.outcome.is_some()
    }

    pub fn finish(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }
}
