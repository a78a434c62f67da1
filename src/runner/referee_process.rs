//! The process of a referee that is a program.

use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::{Name, Unreadable, VerbPhrase, printable};
use serde::Serialize;

use super::folder_process::{FolderProcess, StartOptions};
use crate::games::{Outcome, Program, ProgramKind, Reuse, TimeControl};
use crate::uptime::Alarm;

const LONGEST_STEP: usize = 8 << 20;
const SILENCE_OFFENCE: &str = "was silent for";
/// How much of a step at fault the organiser is shown.
const SHOWN_BYTES: usize = 2000;
const NOT_REUSABLE: &str = "the referee took no other opening after its `end`, so it is started \
                            afresh for each match; make it loop, or remove reuse from game.toml";

pub struct RefereeProcess {
    process: FolderProcess,
    patience: Duration,
    /// The opening, until it is answered.
    unanswered_opening: Option<String>,
    has_been_replaced: bool,
    owes_step: bool,
    /// When the owed step is due. It is set by the first poll that finds the process running, so
    /// the time to start does not count.
    deadline: Option<Instant>,
    alarm: Alarm,
}

/// What a referee did wrong.
#[derive(Debug)]
pub struct RefereeError {
    /// Everyone may read this.
    pub offence: VerbPhrase,
    /// Only for the organiser, because it may hold a secret of the game or a path on the server.
    pub particulars: Option<String>,
    pub step: Option<String>,
}

#[derive(Serialize)]
struct Opening<'a> {
    protocol: u32,
    players: &'a [Name],
    /// The seed is text, because some languages would round so large a number.
    seed: String,
    settings: &'a serde_json::Value,
    time: u64,
    delay: u64,
    increment: u64,
    /// It is sent only as `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<bool>,
}

impl RefereeProcess {
    /// `None` if the program is no referee. The first step is owed from the start.
    pub fn new(
        program: &Program,
        clock: TimeControl,
        players: &[Name],
        seed: u64,
        mut options: StartOptions,
    ) -> Option<Self> {
        let ProgramKind::Referee {
            command,
            patience,
            reuse,
        } = &program.kind
        else {
            return None;
        };
        options.idle.take_if(|_| *reuse == Reuse::Nothing);
        let opening = Opening {
            protocol: 1,
            players,
            seed: seed.to_string(),
            settings: &program.settings,
            time: clock.time_ms,
            delay: clock.delay_ms,
            increment: clock.increment_ms,
            frames: options.is_unwatched.then_some(false),
        };
        let opening = serde_json::to_string(&opening).expect("an opening is plain data") + "\n";
        let mut process = FolderProcess::new(command.clone(), LONGEST_STEP, options);
        process.send(&opening);
        Some(Self {
            process,
            patience: *patience,
            unanswered_opening: Some(opening),
            has_been_replaced: false,
            owes_step: true,
            deadline: None,
            alarm: Alarm::new(),
        })
    }

    /// Whether its process has refereed an earlier match.
    pub fn is_reused(&mut self) -> bool {
        self.process.running().is_some_and(|it| it.is_reused())
    }

    /// For the organiser, if the process of an earlier match turned out not to go on.
    pub fn warning(&self) -> Option<String> {
        self.has_been_replaced.then(|| NOT_REUSABLE.into())
    }

    /// Call it only after a clean end.
    pub fn release(self) {
        self.process.release();
    }

    /// Whether the last poll found it still waiting for a place among the running referees.
    pub fn lacks_permit(&self) -> bool {
        self.process.lacks_permit()
    }

    /// Sends a whole line, which the referee owes a step for.
    pub fn request(&mut self, line: &str) {
        self.process.send(line);
        self.owes_step = true;
        self.deadline = None;
    }

    /// Polls for the step that is owed. Call this also while none is owed, so that a referee that
    /// exits is noticed at once.
    pub fn poll_step(
        &mut self,
        cx: &mut Context<'_>,
        now: Instant,
    ) -> Poll<Result<String, RefereeError>> {
        let step = ready!(self.poll_process(cx, now));
        // No match is lost to what an earlier one left of a process.
        if let Some(opening) = self.unanswered_opening.take()
            && !step.as_ref().is_ok_and(|step| step.starts_with('{'))
            && self.is_reused()
        {
            self.has_been_replaced = true;
            self.process.replace();
            self.request(&opening);
            return self.poll_process(cx, now);
        }
        Poll::Ready(step)
    }

    fn poll_process(
        &mut self,
        cx: &mut Context<'_>,
        now: Instant,
    ) -> Poll<Result<String, RefereeError>> {
        let failure = |offence: &str, particulars, step| {
            Poll::Ready(Err(RefereeError {
                offence: offence.into(),
                particulars,
                step,
            }))
        };
        let program = match ready!(self.process.poll_running(cx)) {
            Ok(program) => program,
            Err(why) => return failure("could not be started", Some(why.into()), None),
        };
        match program.poll_line(cx) {
            Poll::Ready(None) => failure("stopped before the end of the match", None, None),
            Poll::Ready(Some(line)) if !self.owes_step => {
                let advice = "print exactly one line for each that you read, and send anything \
                              else to stderr";
                failure(
                    "wrote when it was not its turn",
                    Some(advice.into()),
                    Some(line),
                )
            }
            Poll::Ready(Some(line)) if Unreadable::stands_for_long_line(&line) => {
                failure("wrote a step longer than 8 MiB", None, None)
            }
            Poll::Ready(Some(line)) => {
                self.owes_step = false;
                Poll::Ready(Ok(line))
            }
            Poll::Pending if self.owes_step => {
                let deadline = *self.deadline.get_or_insert(now + self.patience);
                ready!(self.alarm.poll(cx, deadline, now));
                let advice = "answer each line with one line, and flush stdout after it; if it \
                              needs longer, raise patience in game.toml";
                let offence = format!("{SILENCE_OFFENCE} {} s", self.patience.as_secs_f64());
                failure(&offence, Some(advice.into()), None)
            }
            Poll::Pending => Poll::Pending,
        }
    }

    /// Stops the process, and describes the error for the organiser, with the end of the referee's
    /// stderr.
    pub async fn diagnose(mut self, error: RefereeError) -> String {
        let mut diagnosis = format!("the referee {}", error.offence);
        if let Some(particulars) = &error.particulars {
            let shown = &particulars[..particulars.floor_char_boundary(SHOWN_BYTES)];
            diagnosis += &format!(": {}", printable(shown));
        }
        if let Some(step) = &error.step {
            let shown = &step[..step.floor_char_boundary(SHOWN_BYTES)];
            let more = if shown.len() < step.len() { "..." } else { "" };
            diagnosis += &format!("\n  its line: {}{more}", printable(shown));
        }
        if let Some(program) = self.process.running() {
            // An exit that comes after the silence is not its cause, and so is not waited for.
            let exit = if error.offence.starts_with(SILENCE_OFFENCE) {
                program.stop().await
            } else {
                program.stop_after_bad_reply().await
            };
            if exit.is_worth_reporting() {
                diagnosis += &format!("\n  it {exit}");
            }
        }
        diagnosis
    }
}

impl RefereeError {
    pub fn invalid_step(step: String, why: String) -> Self {
        Self {
            offence: "wrote an invalid step".into(),
            particulars: Some(why),
            step: Some(step),
        }
    }

    pub fn outcome(&self, seats: usize) -> Outcome {
        let text = format!("the referee {}", self.offence);
        Outcome::aborted("referee-error", &text, seats)
    }
}
