//! A seat that watches its bot closely, and ends the match at the first fault that the referee
//! would not see, or would see only when the clock runs out.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures::FutureExt;
use tokio::time::{Sleep, sleep};

use super::advice;
use super::exchange::LINES_SHOWN;
use super::finding::Finding;
use super::pace::PaceJudge;
use crate::games::{Extent, ReplyShape, Rules, TimeControl};
use crate::runner::{Abort, Input, Notice, ProcessSeat, Seat, Warning};
use crate::uptime::{Alarm, Uptime};

/// The first `PAUSES` prompts are held back this long, so that an extra line from the bot is not
/// mistaken for its next reply.
const PAUSE: Duration = Duration::from_millis(40);
const PAUSES: usize = 4;
/// A bot that has begun a reply, and then is silent for this long, may take it to be whole.
const UNFINISHED_TIME: Duration = Duration::from_secs(3);

pub struct Examiner<'a> {
    pub seat: ProcessSeat,
    rules: &'a Rules,
    limits: ExamLimits,
    /// The runner's clock, from which every instant here comes.
    uptime: Uptime,
    /// The latest exchange.
    pub prompt: String,
    pub reply: Vec<String>,
    pub replies: usize,
    pub finding: Option<Finding>,
    /// Whether the bot's input was ended in the middle of a reply. One that waits for input then
    /// exits, and one that is thinking goes on. Either way the match cannot.
    pub has_ended_input: bool,
    held: Option<HeldPrompt>,
    /// The shape of the reply that is due, in a game from a folder.
    shape: Option<ReplyShape>,
    /// Whether the game goes on without late replies. A pause would make them late, and a late one
    /// would look like an extra line.
    may_be_late: bool,
    /// The shapes that end at a word, and that the bot has kept to.
    known_endings: Vec<Extent>,
    /// Both are absent while no reply is due.
    asked_at: Option<Instant>,
    last_line_at: Option<Instant>,
    alarm: Alarm,
    pace: PaceJudge,
}

#[derive(Clone, Copy)]
pub struct ExamLimits {
    /// The match is stopped after the first reply from this moment of uptime on.
    pub end: Instant,
    /// It holds besides the game's time for starting.
    pub longest_reply: Duration,
    /// Whether the bot's input may be ended, to find out why a reply is unfinished.
    pub may_end_input: bool,
}

/// A prompt that is kept from the bot until the pause is over.
struct HeldPrompt {
    prompt: String,
    pause: Pin<Box<Sleep>>,
}

impl<'a> Examiner<'a> {
    pub fn new(seat: ProcessSeat, rules: &'a Rules, limits: ExamLimits, uptime: Uptime) -> Self {
        Self {
            seat,
            rules,
            limits,
            uptime,
            prompt: String::new(),
            reply: Vec::new(),
            replies: 0,
            finding: None,
            has_ended_input: false,
            held: None,
            shape: None,
            may_be_late: false,
            known_endings: Vec::new(),
            asked_at: None,
            last_line_at: None,
            alarm: Alarm::new(),
            pace: PaceJudge::default(),
        }
    }

    /// The rules' clock, with extra time to make up for the pauses.
    pub fn clock(rules: &Rules) -> TimeControl {
        TimeControl {
            time_ms: rules.clock.time_ms + (PAUSES as u64 + 1) * PAUSE.as_millis() as u64,
            ..rules.clock
        }
    }

    /// The fault of a bot that has begun the reply that is due, and will not finish it.
    pub fn unfinished_reply(&self) -> Option<Finding> {
        self.last_line_at?;
        let fix = match &self.shape.as_ref()?.extent {
            Extent::Lines(1) => "print a line with text in it; an empty one is no reply".into(),
            Extent::Lines(count) => format!("print {count} lines that are not empty"),
            Extent::UntilWord(word) => format!("end it with a line that starts with {word}"),
            Extent::UntilBlank => "end it with an empty line".into(),
        };
        Some(Finding::new(
            "the bot began a reply, and never finished it",
            fix + ", and flush",
        ))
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
                .last()
                .and_then(|line| advice::for_garbled_line(line))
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
        let prompt = std::mem::take(prompt);
        self.release(prompt);
        Poll::Ready(None)
    }

    fn release(&mut self, prompt: String) {
        self.seat.send(&prompt, true);
        self.prompt = prompt;
        self.reply.clear();
        self.held = None;
    }

    /// When to end the input of a bot whose reply stays unfinished. An engine that reports as it
    /// thinks is left alone, once it has shown that it knows the last word.
    fn input_ends_at(&self) -> Option<Instant> {
        let is_known = self.known_endings.contains(&self.shape.as_ref()?.extent);
        let may_end = self.limits.may_end_input && !self.has_ended_input && !is_known;
        Some(self.last_line_at? + UNFINISHED_TIME).filter(|_| may_end)
    }

    fn draws_on_startup(&self) -> bool {
        self.shape
            .as_ref()
            .is_some_and(|shape| shape.draws_on_startup)
    }

    /// Ready with the fault of a bot that has not replied for too long.
    fn poll_silence(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Finding> {
        let is_starting = self.replies == 0 || self.draws_on_startup();
        let startup_ms = self.rules.clock.startup_ms * u64::from(is_starting);
        let longest = self.limits.longest_reply + Duration::from_millis(startup_ms);
        let too_late = *self.asked_at.get_or_insert(now) + longest;
        if let Some(moment) = self.input_ends_at().filter(|&moment| moment < too_late) {
            ready!(self.alarm.poll(cx, moment, now));
            self.has_ended_input = self.seat.bot.close_input().now_or_never().is_some();
        }
        ready!(self.alarm.poll(cx, too_late, now));
        let unfinished = self.unfinished_reply();
        Poll::Ready(unfinished.unwrap_or_else(|| Finding::no_reply_within(longest)))
    }

    fn poll_reply(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<Result<Input, Finding>> {
        match ready!(self.poll_held(cx, now)) {
            // The runner decides whether a blank line is nothing, part of a reply, or a whole
            // reply.
            Some(line) if line.is_empty() => return Poll::Ready(Ok(Input::Line(line))),
            Some(line) => return Poll::Ready(Err(Finding::unasked(&line))),
            None => {}
        }
        if let Poll::Ready(too_late) = self.poll_silence(cx, now) {
            return Poll::Ready(Err(too_late));
        }
        let input = ready!(self.seat.poll(cx, true, now));
        if let Input::Line(line) = &input {
            if self.reply.len() == LINES_SHOWN {
                self.reply.remove(0);
            }
            self.reply.push(line.clone());
            self.last_line_at = Some(now);
        } else if self.has_ended_input
            && let Some(finding) = self.unfinished_reply()
        {
            return Poll::Ready(Err(finding));
        }
        Poll::Ready(Ok(input))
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
            // A reply that is asked for with no new lines is the rest of the last one.
            if prompted && self.replies > 0 {
                self.last_line_at = Some(self.uptime.now());
            }
            self.prompt += lines;
            self.seat.send(lines, prompted);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if self.finding.is_none() {
            self.finding = self.judge_warnings();
        }
        // When the time is up, the referee still judges the last reply, and then asks for another.
        let is_between_replies = self.replies > 0 && self.asked_at.is_none();
        let is_over =
            is_between_replies && (self.has_ended_input || (asked && now >= self.limits.end));
        if self.finding.is_none() && !is_over {
            if !asked {
                return self.seat.poll(cx, false, now);
            }
            match ready!(self.poll_reply(cx, now)) {
                Ok(input) => return Poll::Ready(input),
                Err(finding) => self.finding = Some(finding),
            }
        }
        Poll::Ready(Input::Aborted(Abort::Shutdown))
    }

    fn replied(&mut self, _reply: &str, measured_ms: u64) -> u64 {
        self.replies += 1;
        self.last_line_at = None;
        self.finding = match self.asked_at.take() {
            // The runner took a blank line for the reply to a prompt that the bot has not yet seen.
            None => Some(Finding::unasked("")),
            // The first reply has the time for starting.
            Some(_) if self.replies == 1 || self.draws_on_startup() => None,
            Some(asked_at) => self.pace.judge(self.uptime.now() - asked_at, self.rules),
        };
        if let Some(ReplyShape { extent, .. }) = &self.shape
            && matches!(extent, Extent::UntilWord(_))
            && !self.known_endings.contains(extent)
        {
            self.known_endings.push(extent.clone());
        }
        measured_ms
    }

    fn notify(&mut self, notice: Notice<'_>) {
        if let Notice::Asked(shape) = notice {
            self.shape = Some(shape.clone());
            self.may_be_late |= shape.within_ms.is_some();
            if self.may_be_late
                && let Some(held) = self.held.take()
            {
                self.release(held.prompt);
            }
        }
        self.seat.notify(notice);
    }
}
