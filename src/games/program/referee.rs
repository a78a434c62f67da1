//! Stands in for a referee's program at the table: it writes the program's requests, and carries
//! out its steps.

use std::fmt::Write;
use std::sync::Arc;

use matchline_protocol::{Name, VerbPhrase, printable, quote};
use serde::Serialize;

use super::ending::{self, tidy};
use super::step::{Frame, Step};
use crate::games::{Fault, FaultRule, Mistake, Outcome, Output, Referee, Rejection, View};

const MOST_STEPS: usize = 200_000;
const LONGEST_WHY: usize = 500;

#[derive(Clone)]
pub struct ProgramReferee {
    players: Vec<Name>,
    fault_rule: FaultRule,
    line_bytes: usize,
    /// Those that were acted on. A player can cause a `reject`, so those do not count towards the
    /// limit.
    steps: usize,
    /// What the next request has for each seat. After a `reject`, the round's other answers are
    /// sent again.
    answers: Vec<Option<Answer>>,
    /// The seats whose replies were rejected, and that have neither replied again nor forfeited.
    rejected: Vec<usize>,
    at_fault: Vec<bool>,
    /// Whether a step has put the seat `out`.
    put_out: Vec<bool>,
    /// The first fault, and how a match that ends by it is told.
    first_fault: Option<(Fault, String)>,
    /// Those of the latest step. A step that has only a story gets one with no picture.
    frames: Vec<Frame>,
    /// Secrets wait for the next frame, so that a match has the same frames for every audience.
    untold_secrets: Vec<String>,
    /// Shared between duplicates, since it may be large.
    last_picture: Arc<str>,
}

#[derive(Clone)]
enum Answer {
    /// A JSON array of lines.
    Reply(String),
    Fault(Fault),
}

#[derive(Serialize)]
struct ShownFrame<'a> {
    #[serde(flatten)]
    picture: &'a Frame,
    told: &'a [(String, bool)],
}

impl ProgramReferee {
    pub fn new(players: &[Name], fault_rule: FaultRule, line_bytes: usize) -> Self {
        Self {
            players: players.to_vec(),
            fault_rule,
            line_bytes,
            steps: 0,
            answers: players.iter().map(|_| None).collect(),
            rejected: Vec::new(),
            at_fault: vec![false; players.len()],
            put_out: vec![false; players.len()],
            first_fault: None,
            frames: Vec::new(),
            untold_secrets: Vec::new(),
            last_picture: Arc::default(),
        }
    }

    fn request(&self, output: &Output) -> String {
        let mut request = String::from(r#"{"replies":{"#);
        let mut separator = "";
        for (seat, answer) in self.answers.iter().enumerate() {
            let _ = match answer {
                None => continue,
                Some(Answer::Reply(lines)) => {
                    write!(
                        request,
                        r#"{separator}"{seat}":{{"lines":{lines},"bank":{}}}"#,
                        output.bank_ms(seat)
                    )
                }
                Some(Answer::Fault(fault)) => write!(
                    request,
                    r#"{separator}"{seat}":{{"fault":"{}"}}"#,
                    fault.word()
                ),
            };
            separator = ",";
        }
        request + "}}\n"
    }

    fn reject(
        &mut self,
        reasons: impl IntoIterator<Item = (usize, String)>,
    ) -> Result<Vec<Rejection>, String> {
        let mut rejections = Vec::new();
        for (seat, why) in reasons {
            let Some(Answer::Reply(lines)) = &self.answers[seat] else {
                return Err(format!(
                    "reject names seat {seat}, which has no reply in this round"
                ));
            };
            let lines: Vec<String> = serde_json::from_str(lines).unwrap_or_default();
            let why = tidy(&why, LONGEST_WHY);
            let detail = format!(
                "sent {}: {why}",
                quote(lines.last().map_or("", String::as_str))
            );
            rejections.push(Rejection {
                seat,
                why,
                detail: detail.into(),
            });
        }
        self.rejected = rejections.iter().map(|rejection| rejection.seat).collect();
        Ok(rejections)
    }

    fn act(&mut self, step: Step, output: &mut Output) {
        // The opening tells of no faults, so those from before the first step are kept for the next
        // request.
        if self.steps > 1 {
            self.answers.fill_with(|| None);
        }
        for (seat, lines) in step.send {
            for line in lines {
                output.tell(seat, &line);
            }
        }
        for (seat, lines) in step.hint {
            for line in lines {
                output.hint(seat, &line);
            }
        }
        for (seat, reason) in step.out {
            if !self.at_fault[seat] {
                self.put_out[seat] = true;
                output.eliminate(seat, tidy(&reason, LONGEST_WHY));
            }
        }
        for (seat, ask) in step.ask.into_iter().flatten() {
            output.ask_for(seat, ask.shape(self.line_bytes));
        }
        self.untold_secrets.extend(step.secret);
        self.frames = step.frames;
        if !self.frames.is_empty() || !step.log.is_empty() {
            self.tell_story(&step.log, output);
        }
        if let Some(end) = step.end {
            let outcome = ending::by_scores(end, &self.at_fault, &self.players);
            self.finish(outcome, output);
        } else if !self.at_fault.contains(&false) {
            self.finish_by_fault(output);
        }
    }

    fn tell_story(&mut self, log: &[String], output: &mut Output) {
        for secret in self.untold_secrets.drain(..) {
            output.confide(|| printable_lines(&secret));
        }
        for line in log {
            output.narrate(|| printable_lines(line));
        }
        for frame in &self.frames {
            if let Some(text) = &frame.shown(output.audience().sees_secrets()).text {
                output.illustrate(|| printable_lines(text));
            }
        }
        if let Some(text) = self
            .frames
            .last()
            .and_then(|frame| frame.shown(true).text.as_ref())
        {
            self.last_picture = text.as_str().into();
        }
        if self.frames.is_empty() {
            self.frames.push(Frame::default());
        }
    }

    fn finish_by_fault(&mut self, output: &mut Output) {
        if let Some((fault, text)) = self.first_fault.take() {
            self.finish(
                ending::by_faults(fault.word(), text, &self.at_fault, &self.put_out),
                output,
            );
        }
    }

    fn finish(&mut self, outcome: Outcome, output: &mut Output) {
        if self.frames.is_empty() {
            self.tell_story(&[], output);
        }
        output.narrate(|| outcome.text.clone());
        output.finish(outcome);
    }
}

fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

impl Referee for ProgramReferee {
    fn advance(&mut self, output: &mut Output) {
        self.frames.clear();
        if self.fault_rule == FaultRule::End && self.first_fault.is_some() {
            self.finish_by_fault(output);
        } else if self.steps == 0 {
            // Whoever starts the program tells it the opening.
            output.await_step(None);
        } else {
            output.await_step(Some(self.request(output)));
        }
    }

    fn step(&mut self, line: &str, output: &mut Output) -> Result<Vec<Rejection>, String> {
        let mut step = Step::parse(line, self.players.len(), self.line_bytes)?;
        if let Some(reasons) = step.reject.take() {
            return self.reject(reasons);
        }
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(format!(
                "a match may have {MOST_STEPS} steps; end it sooner"
            ));
        }
        self.act(step, output);
        Ok(Vec::new())
    }

    fn reply(&mut self, seat: usize, lines: &str) -> Result<(), Mistake> {
        self.answers[seat] = Some(Answer::Reply(lines.into()));
        self.rejected.retain(|&rejected| rejected != seat);
        Ok(())
    }

    fn forfeit(
        &mut self,
        seat: usize,
        fault: Fault,
        detail: &VerbPhrase,
        _line: &str,
        output: &mut Output,
    ) {
        let text = format!("{} {detail}", self.players[seat]);
        self.frames.clear();
        self.answers[seat] = Some(Answer::Fault(fault));
        self.at_fault[seat] = true;
        self.rejected.retain(|&rejected| rejected != seat);
        self.first_fault.get_or_insert((fault, text.clone()));
        let seats_left = self.at_fault.iter().filter(|&&at_fault| !at_fault).count();
        match self.fault_rule {
            // There is no match left to wait for a referee for.
            FaultRule::Referee if self.steps == 0 && seats_left == 1 => {
                self.finish_by_fault(output)
            }
            FaultRule::Referee => {
                output.eliminate(seat, fault.word());
                // Who was asked, and so could fail, may be a secret of the game.
                self.untold_secrets.push(text);
            }
            // Seats that were rejected together lose together.
            FaultRule::End if !self.rejected.is_empty() => {}
            FaultRule::End => self.finish_by_fault(output),
        }
    }

    fn epilogue(&self) -> String {
        printable_lines(&self.last_picture)
    }

    fn duplicate(&self) -> Box<dyn Referee> {
        Box::new(self.clone())
    }

    fn frame_count(&self, _view: &View<'_>) -> usize {
        self.frames.len()
    }

    fn frame(&self, view: &View<'_>) -> serde_json::Result<String> {
        let picture = self.frames[view.frame].shown(view.output.audience().sees_secrets());
        serde_json::to_string(&ShownFrame {
            picture,
            told: if view.frame == 0 { view.told } else { &[] },
        })
    }
}
