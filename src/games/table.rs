//! A referee with the book-keeping that all games share: who owes a line, who is out, and why.

use std::collections::VecDeque;
use std::ops::Range;

use matchline_protocol::{Name, VerbPhrase, quote};
use serde_json::value::RawValue;

use super::output::{SeatOutput, Story};
use super::{
    Audience, Fault, FramePacker, FrameRecorder, Mistake, Outcome, Output, Referee, Rejection,
    ReplyShape, Rules, TimeControl,
};

/// A match in progress. Live matches and replays go through the same calls.
pub struct Table {
    referee: Box<dyn Referee>,
    output: Output,
    seats: Vec<SeatState>,
    increment_ms: u64,
    has_mail: bool,
    recorder: Option<Box<FrameRecorder>>,
}

#[derive(Clone, Default)]
struct SeatState {
    turn: Turn,
    fault: Option<(Fault, VerbPhrase)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Idle,
    Asked,
    /// The seat has replied, and the round waits for other seats.
    Answered,
    Out,
}

/// What the referee has for one seat.
pub struct Mail<'a> {
    pub lines: &'a str,
    pub prompted: bool,
    /// The shape of the reply that is asked for. `None` for a plain line.
    pub shape: Option<&'a ReplyShape>,
    /// Lines for a person who plays by hand.
    pub hints: &'a str,
    /// Replies that such a person is offered.
    pub choices: &'a [String],
    pub eliminated: Option<&'a str>,
}

impl Table {
    pub fn new(rules: &Rules, players: &[Name], seed: u64) -> Self {
        let referee = rules.setup.referee(players, seed);
        Self::start(referee, players.len(), rules.clock, None, None)
    }

    /// A table that also tells the story of its match.
    pub fn narrated(rules: &Rules, players: &[Name], seed: u64, audience: Audience) -> Self {
        Self::recorded(rules, players, seed, audience, FrameRecorder::of(0..0))
    }

    /// A table that tells the story, and makes frames too.
    pub fn recorded(
        rules: &Rules,
        players: &[Name],
        seed: u64,
        audience: Audience,
        recorder: FrameRecorder,
    ) -> Self {
        let referee = rules.setup.referee(players, seed);
        Self::with_referee(referee, players.len(), rules.clock, audience, recorder)
    }

    /// Like [`Self::recorded`], for a caller that has a referee but no [`Rules`].
    pub fn with_referee(
        referee: Box<dyn Referee>,
        seats: usize,
        clock: TimeControl,
        audience: Audience,
        mut recorder: FrameRecorder,
    ) -> Self {
        recorder.replies.resize(seats, String::new());
        let story = Story {
            text: String::new(),
            audience,
            told: Vec::new(),
        };
        Self::start(referee, seats, clock, Some(story), Some(recorder.into()))
    }

    fn start(
        referee: Box<dyn Referee>,
        seats: usize,
        clock: TimeControl,
        story: Option<Story>,
        recorder: Option<Box<FrameRecorder>>,
    ) -> Self {
        let seat_output = SeatOutput {
            bank_ms: clock.time_ms,
            ..SeatOutput::default()
        };
        let mut table = Self {
            referee,
            output: Output {
                seats: vec![seat_output; seats],
                outcome: None,
                story,
                awaits_step: false,
                request: None,
            },
            seats: vec![SeatState::default(); seats],
            increment_ms: clock.increment_ms,
            has_mail: false,
            recorder,
        };
        table.advance_until_waiting();
        table
    }

    /// A copy of the table in its present state, which keeps the later frames in `wanted`.
    pub fn duplicate(&self, wanted: Range<usize>) -> Self {
        let recorder = self
            .recorder
            .as_ref()
            .map(|recorder| recorder.continuation(wanted));
        Self {
            referee: self.referee.duplicate(),
            output: self.output.duplicate(),
            seats: self.seats.clone(),
            increment_ms: self.increment_ms,
            has_mail: self.has_mail,
            recorder: recorder.map(Box::new),
        }
    }

    /// Whether the match stands still until [`Self::step`] is called.
    pub fn awaits_step(&self) -> bool {
        self.output.awaits_step
    }

    /// The line that asks the referee's program for the awaited step. There is none for the first.
    pub fn take_request(&mut self) -> Option<String> {
        self.output.request.take()
    }

    /// Takes the awaited step, and plays on until the next input is needed. After an error, the
    /// match cannot go on.
    pub fn step(&mut self, line: &str) -> Result<Vec<Rejection>, String> {
        let rejections = self.referee.step(line, &mut self.output)?;
        self.output.awaits_step = false;
        if rejections.is_empty() {
            self.end_round();
        }
        for rejection in &rejections {
            self.seats[rejection.seat].turn = Turn::Asked;
        }
        self.advance_until_waiting();
        Ok(rejections)
    }

    pub fn seats(&self) -> usize {
        self.seats.len()
    }

    pub fn has_turns(&self) -> bool {
        self.referee.has_turns()
    }

    pub fn is_asked(&self, seat: usize) -> bool {
        self.seats[seat].turn == Turn::Asked
    }

    pub fn has_answered(&self, seat: usize) -> bool {
        self.seats[seat].turn == Turn::Answered
    }

    pub fn is_out(&self, seat: usize) -> bool {
        self.seats[seat].turn == Turn::Out
    }

    /// The seat's fault and its detail, if it has had one.
    pub fn fault(&self, seat: usize) -> Option<&(Fault, VerbPhrase)> {
        self.seats[seat].fault.as_ref()
    }

    pub fn bank_ms(&self, seat: usize) -> u64 {
        self.output.bank_ms(seat)
    }

    pub fn has_mail(&self) -> bool {
        self.has_mail
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.output.outcome.as_ref()
    }

    pub fn epilogue(&self) -> String {
        self.referee.epilogue()
    }

    pub fn recorder(&self) -> Option<&FrameRecorder> {
        self.recorder.as_deref()
    }

    pub fn frame_count(&self) -> usize {
        self.recorder().map_or(0, |recorder| recorder.count)
    }

    /// The frames that the recorder has kept.
    pub fn into_frames(self) -> VecDeque<Box<RawValue>> {
        self.recorder
            .map(|recorder| recorder.frames)
            .unwrap_or_default()
    }

    /// Whether the audience may see the recorder's faults and exits.
    pub fn may_show_exits(&self) -> bool {
        self.output.audience().sees_secrets() || self.referee.has_public_exits()
    }

    pub fn frame_packer(&self) -> Option<FramePacker> {
        self.referee.frame_packer()
    }

    pub fn scene(&self) -> serde_json::Value {
        self.referee.scene(self.output.audience())
    }

    /// The story so far.
    pub fn story(&self) -> &str {
        self.output.story.as_ref().map_or("", |story| &story.text)
    }

    /// Hands over what the referee has said since the last call.
    pub fn deliver(&mut self, mut receive: impl FnMut(usize, Mail<'_>)) {
        if !std::mem::take(&mut self.has_mail) {
            return;
        }
        let goes_on = self.output.outcome.is_none();
        for (index, seat) in self.output.seats.iter_mut().enumerate() {
            let was_prompted = std::mem::take(&mut seat.prompted);
            let prompted = was_prompted && self.seats[index].turn == Turn::Asked;
            let eliminated = seat.eliminated.take().filter(|_| goes_on);
            let has_text = !seat.lines.is_empty() || !seat.hints.is_empty();
            if prompted || eliminated.is_some() || has_text {
                let mail = Mail {
                    lines: &seat.lines,
                    prompted,
                    shape: seat.shape.as_ref(),
                    hints: &seat.hints,
                    choices: &seat.choices,
                    eliminated: eliminated.as_deref(),
                };
                receive(index, mail);
                seat.lines.clear();
                seat.hints.clear();
                seat.choices.clear();
            }
        }
    }

    /// Says what would be wrong with an asked seat's reply, and leaves the seat asked.
    pub fn check_reply(&mut self, seat: usize, line: &str) -> Result<(), Mistake> {
        self.referee.reply(seat, line)
    }

    /// Takes an asked seat's reply, and plays on until the next input is needed.
    pub fn reply(&mut self, seat: usize, line: &str, charged_ms: u64) -> Result<(), Mistake> {
        self.charge(seat, charged_ms);
        self.output.seats[seat].bank_ms += self.increment_ms;
        if let Some(recorder) = &mut self.recorder {
            line.clone_into(&mut recorder.replies[seat]);
        }
        let judged = self.referee.reply(seat, line);
        match &judged {
            Err(Mistake::Foul { fault, why }) => {
                let detail = format!("sent {}: {why}", quote(line));
                self.remove(seat, *fault, &detail.into(), Some(line));
            }
            _ => self.seats[seat].turn = Turn::Answered,
        }
        self.advance_until_waiting();
        judged
    }

    /// Removes a seat for a fault. The seat must not be out already.
    pub fn forfeit(&mut self, seat: usize, fault: Fault, detail: &VerbPhrase, charged_ms: u64) {
        self.charge(seat, charged_ms);
        let rejected = match fault {
            Fault::IllegalMove => self.last_line_of_program_reply(seat),
            _ => None,
        };
        self.remove(seat, fault, detail, rejected.as_deref());
        self.advance_until_waiting();
    }

    /// A referee's program rejects a reply only in a later step, so the line at fault is recovered
    /// from the recorder, where the reply is a JSON array of lines.
    fn last_line_of_program_reply(&self, seat: usize) -> Option<String> {
        let reply = &self.recorder()?.replies[seat];
        let mut lines: Vec<String> = serde_json::from_str(reply).ok()?;
        lines.pop()
    }

    fn charge(&mut self, seat: usize, ms: u64) {
        let bank = &mut self.output.seats[seat].bank_ms;
        *bank = bank.saturating_sub(ms);
    }

    fn remove(&mut self, seat: usize, fault: Fault, detail: &VerbPhrase, line: Option<&str>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record_fault(&*self.referee, seat, fault, detail, line);
        }
        self.seats[seat] = SeatState {
            turn: Turn::Out,
            fault: Some((fault, detail.clone())),
        };
        let line = line.unwrap_or_default();
        self.referee
            .forfeit(seat, fault, detail, line, &mut self.output);
        self.has_mail = true;
        if self.output.is_over() {
            self.record_round();
        }
    }

    fn record_round(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record_round(&*self.referee, &mut self.output);
        }
    }

    fn end_round(&mut self) {
        self.record_round();
        self.has_mail = true;
        for (state, output) in self.seats.iter_mut().zip(&self.output.seats) {
            state.turn = match state.turn {
                Turn::Out => Turn::Out,
                _ if output.eliminated.is_some() => Turn::Out,
                _ if output.prompted => Turn::Asked,
                _ => Turn::Idle,
            };
        }
    }

    /// Plays rounds until someone owes a line or a step, or the match is over.
    fn advance_until_waiting(&mut self) {
        while self.output.outcome.is_none()
            && !self.output.awaits_step
            && !self.seats.iter().any(|seat| seat.turn == Turn::Asked)
        {
            for seat in &mut self.output.seats {
                seat.prompted = false;
            }
            self.referee.advance(&mut self.output);
            if !self.output.awaits_step {
                self.end_round();
            }
        }
        if let Some(outcome) = &mut self.output.outcome {
            for (placing, seat) in outcome.placings.iter_mut().zip(&mut self.seats) {
                placing.fault = seat.fault.as_ref().map(|(fault, _)| *fault);
                placing.detail = seat.fault.as_ref().map(|(_, detail)| detail.clone());
                seat.turn = Turn::Out;
            }
        }
    }
}
