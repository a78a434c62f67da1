//! A seat that watches its bot closely, and ends the match at the first fault that the referee
//! would not see.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::time::{Sleep, sleep};

use super::advice;
use super::finding::Finding;
use crate::games::{Rules, TimeControl};
use crate::runner::{Abort, Input, Notice, ProcessSeat, Seat, Warning};

/// The first `PAUSES` prompts are held back this long, so that an extra line from the bot is not
/// mistaken for its next reply.
const PAUSE: Duration = Duration::from_millis(40);
const PAUSES: usize = 4;
/// A bot is too slow after this many slow replies in a row, if they also add up to `PACE_TIME`. The
/// second condition keeps a hiccup on a fast clock from counting.
const PACE_REPLIES: usize = 3;
const PACE_TIME: Duration = Duration::from_secs(3);

pub struct Examiner<'a> {
    pub seat: ProcessSeat,
    rules: &'a Rules,
    /// The latest exchange: the prompt, and the reply to it.
    pub prompt: String,
    pub reply: Option<String>,
    pub replies: usize,
    pub finding: Option<Finding>,
    held: Option<HeldPrompt>,
    asked_at: Instant,
    /// The times of the latest replies that were all too slow to keep up.
    slow_replies: VecDeque<Duration>,
}

/// A prompt that is kept from the bot until the pause is over.
struct HeldPrompt {
    prompt: String,
    pause: Pin<Box<Sleep>>,
}

impl<'a> Examiner<'a> {
    pub fn new(seat: ProcessSeat, rules: &'a Rules) -> Self {
        Self {
            seat,
            rules,
            prompt: String::new(),
            reply: None,
            replies: 0,
            finding: None,
            held: None,
            asked_at: Instant::now(),
            slow_replies: VecDeque::new(),
        }
    }

    /// The rules' clock, with extra time to make up for the pauses.
    pub fn clock(rules: &Rules) -> TimeControl {
        TimeControl {
            time_ms: rules.clock.time_ms + (PAUSES as u64 + 1) * PAUSE.as_millis() as u64,
            ..rules.clock
        }
    }

    fn judge_pace(&mut self) -> Option<Finding> {
        let taken = self.asked_at.elapsed();
        let clock = self.rules.clock;
        let bank_share_ms = clock.time_ms / u64::from(self.rules.game.tooling.long_match);
        let affordable = Duration::from_millis(clock.delay_ms + bank_share_ms);
        // A bot that speeds up as its bank falls is managing its time.
        let first_slow_reply = self.slow_replies.front();
        let is_speeding_up = first_slow_reply.is_some_and(|&first| taken < first.mul_f64(0.9));
        if self.replies == 1 || taken < affordable.mul_f64(1.1) || is_speeding_up {
            self.slow_replies.clear();
            return None;
        }
        self.slow_replies.push_back(taken);
        let slow_time: Duration = self.slow_replies.iter().sum();
        if self.slow_replies.len() < PACE_REPLIES || slow_time < PACE_TIME {
            return None;
        }
        Some(Finding {
            fault: format!(
                "too slow: replies take {taken:.1?}, and at that pace the clock runs out in a \
                 long match"
            ),
            fix: format!(
                "stay under {affordable:.1?} a reply (the bank is {} ms, and {} ms of each reply \
                 are free)",
                clock.time_ms, clock.delay_ms
            ),
        })
    }

    fn judge_warnings(&self) -> Option<Finding> {
        let harmless = self.rules.game.tooling.harmless_slips;
        let Warning { kind, text } = self
            .seat
            .warnings
            .iter()
            .find(|warning| warning.kind != "overdue" && !harmless.contains(&warning.kind))?;
        let fix = match *kind {
            "overran" => "make each run faster, or give the adapter a longer --run-timeout",
            "stdout" => "end the command in ./run with > to_server",
            "failed" | "missing" => "make ./run exit with status 0, or its answer is thrown away",
            _ => self
                .reply
                .as_deref()
                .and_then(advice::for_garbled_line)
                .unwrap_or(advice::CORRECT_THE_REPLY),
        };
        Some(Finding::new(text, fix))
    }

    /// Ready once the held prompt is on its way, or with a line that the bot printed before that.
    fn poll_held(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Option<String>> {
        let Some(HeldPrompt { prompt, pause }) = &mut self.held else {
            return Poll::Ready(None);
        };
        if let Poll::Ready(Input::Line(line)) = self.seat.poll(cx, true, now) {
            return Poll::Ready(Some(line));
        }
        if self.replies <= PAUSES {
            ready!(pause.as_mut().poll(cx));
        }
        self.seat.send(prompt, true);
        self.prompt = std::mem::take(prompt);
        self.reply = None;
        self.asked_at = Instant::now();
        self.held = None;
        Poll::Ready(None)
    }
}

impl Seat for Examiner<'_> {
    fn send(&mut self, lines: &str, prompted: bool) {
        if prompted && self.replies > 0 && !lines.is_empty() {
            self.held = Some(HeldPrompt {
                prompt: lines.into(),
                pause: Box::pin(sleep(PAUSE)),
            });
        } else {
            self.prompt += lines;
            self.seat.send(lines, prompted);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if self.finding.is_none() {
            self.finding = self.judge_warnings();
        }
        if self.finding.is_none()
            && let Some(line) = ready!(self.poll_held(cx, now))
        {
            if line.is_empty() {
                // The runner decides whether a blank line is nothing, part of a reply, or a whole
                // reply.
                return Poll::Ready(Input::Line(line));
            }
            self.finding = Some(Finding::unasked(&line));
        }
        if self.finding.is_some() {
            return Poll::Ready(Input::Aborted(Abort::Shutdown));
        }
        let input = ready!(self.seat.poll(cx, asked, now));
        if let Input::Line(line) = &input {
            self.reply = Some(line.clone());
        }
        Poll::Ready(input)
    }

    fn replied(&mut self, _reply: &str, measured_ms: u64) -> u64 {
        self.replies += 1;
        self.finding = match self.held {
            // The runner took a blank line for the reply to a prompt that the bot has not yet seen.
            Some(_) => Some(Finding::unasked("")),
            None => self.judge_pace(),
        };
        measured_ms
    }

    fn notify(&mut self, notice: Notice<'_>) {
        self.seat.notify(notice);
    }
}
