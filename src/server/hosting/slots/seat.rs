//! A hosted bot in a match.

use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::{Control, LineReader, MAX_LINE, Name};

use super::pool::Slot;
use super::run::RemoteRun;
use crate::games::Guide;
use crate::hosting::{RunEnd, RunReport};
use crate::runner::{Abort, Freezes, Input, MatchStart, Notice, Seat, skipping_blank_lines};
use crate::server::player::Player;
use crate::store::{Change, HostedChange, Writer};
use crate::uptime::{Alarm, Uptime};

/// A bot can lose on time only if its worker was heard this recently. Otherwise the worker may be
/// frozen.
const MOST_SILENCE_FOR_TIMEOUT: Duration = Duration::from_millis(50);

/// A bot's wait for its core is known only once it is over, and must then reach the server.
const CROWDING_NEWS_DELAY: Duration = Duration::from_millis(500);

/// A bot that gets a signal to stop has ended within this time, and the server has heard of it.
const SIGNAL_AFTERMATH: Duration = Duration::from_secs(5);

pub struct HostedSeat {
    slot: Slot,
    run: RemoteRun,
    reader: LineReader,
    blank_answers: bool,
    /// The slot's total stalled time at the moment when the sandbox was up.
    stalled_before: Duration,
    time_limit: Option<TimeLimit>,
    is_out: bool,
    /// When it was first seen to have exited, or was put out.
    ended_at: Option<Instant>,
    has_passed_cap: bool,
    has_crashed: bool,
    name: Name,
    /// Known once the match has begun.
    match_id: Option<u64>,
    is_in_tournament: bool,
    store: Arc<Writer>,
}

/// Which bot a slot is to run, and for what kind of match.
pub struct SeatAssignment {
    pub name: Name,
    /// The digest of the built folder's archive.
    pub digest: String,
    /// What the bot gets in `MATCHLINE_SEED`.
    pub bot_seed: u64,
    pub is_in_tournament: bool,
    /// For how long the match may keep the slot.
    pub time_limit: Option<Duration>,
}

/// The match is aborted at `end`, to free the slot.
struct TimeLimit {
    end: Instant,
    alarm: Alarm,
}

impl HostedSeat {
    /// Ready once the sandbox is up, so that no clock runs before. If it fails, the seat aborts its
    /// match.
    pub async fn start_bot(
        slot: Slot,
        assignment: SeatAssignment,
        store: Arc<Writer>,
        uptime: Uptime,
    ) -> Self {
        let mut run = slot.start_match(assignment.digest, assignment.bot_seed);
        run.control.up().await;
        let now = uptime.now();
        Self {
            stalled_before: slot.stalled(now),
            slot,
            run,
            reader: LineReader::new(MAX_LINE),
            blank_answers: false,
            time_limit: assignment.time_limit.map(|limit| TimeLimit {
                end: now + limit,
                alarm: Alarm::new(),
            }),
            is_out: false,
            ended_at: None,
            has_passed_cap: false,
            has_crashed: false,
            name: assignment.name,
            match_id: None,
            is_in_tournament: assignment.is_in_tournament,
            store,
        }
    }

    /// The input for a run that lost its worker or passed a cap. Those take effect at once, before
    /// any lines that the bot has left unread.
    fn interruption(&mut self, cx: &mut Context<'_>) -> Option<Input> {
        let Poll::Ready(report) = self.run.control.poll_report(cx) else {
            return None;
        };
        match &report.end {
            RunEnd::Failed(why) => {
                tracing::warn!(
                    id = self.match_id,
                    name = self.name.as_str(),
                    why,
                    "a hosted bot has lost its worker"
                );
                Some(Input::Aborted(Abort::Worker))
            }
            RunEnd::Passed(cap) => {
                self.has_passed_cap = true;
                Some(Input::Ended(self.slot.settings().caps.describe(*cap)))
            }
            end @ (RunEnd::Exited(_) | RunEnd::Stopped) => {
                self.has_crashed = !matches!(end, RunEnd::Exited(0) | RunEnd::Stopped);
                self.ended_at.get_or_insert_with(Instant::now);
                None
            }
        }
    }

    fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Input> {
        let mut line = ready!(self.reader.poll_line(cx, &mut self.run.output));
        if line.is_none() {
            if let Some(interruption) = self.interruption(cx) {
                return Poll::Ready(interruption);
            }
            line = self.reader.take_rest();
        }
        Poll::Ready(match line {
            Some(Ok(line)) => Input::Line(line),
            Some(Err(unreadable)) => Input::Line(unreadable.to_string()),
            None => Input::program_ended(),
        })
    }

    /// The slot is free only when nothing of the bot is left in it.
    async fn stop_and_keep_log(mut self) {
        let RunReport { end, stderr } = self.run.control.stop().await;
        let Some(match_id) = self.match_id else {
            return;
        };
        let mut log = stderr.to_vec();
        if end != RunEnd::Exited(0)
            && let Some(description) = end.describe(&self.slot.settings().caps)
        {
            if log.last().is_some_and(|&byte| byte != b'\n') {
                log.push(b'\n');
            }
            log.extend(format!("(The bot {description}.)\n").bytes());
        }
        let log = HostedChange::Log {
            name: self.name,
            match_id,
            is_in_tournament: self.is_in_tournament,
            stderr: log.into(),
        };
        self.store.submit(Change::Hosted(log));
    }
}

impl Seat for HostedSeat {
    fn send(&mut self, lines: &str, _prompted: bool) {
        self.run.input.send(lines.as_bytes());
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if let Some(TimeLimit { end, alarm }) = &mut self.time_limit
            && alarm.poll(cx, *end, now).is_ready()
        {
            return Poll::Ready(Input::Aborted(Abort::Overtime));
        }
        if self.is_out {
            return Poll::Pending;
        }
        match self.interruption(cx) {
            Some(interruption) => Poll::Ready(interruption),
            None if !asked => Poll::Pending,
            None if self.blank_answers => self.poll_line(cx),
            None => skipping_blank_lines(cx, |cx| self.poll_line(cx)),
        }
    }

    fn notify(&mut self, notice: Notice<'_>) {
        if let Notice::Out(_) = notice {
            self.is_out = true;
            self.ended_at.get_or_insert_with(Instant::now);
        }
    }

    fn excused(&mut self, now: Instant) -> Duration {
        self.freezes(now).total.saturating_add(self.slot.crowded())
    }

    fn freezes(&self, now: Instant) -> Freezes {
        Freezes {
            total: self.slot.stalled(now).saturating_sub(self.stalled_before),
            // A slot whose bot has ended is seldom heard from.
            silence: self.slot.silence(now) * u32::from(self.ended_at.is_none()),
        }
    }

    fn excuse_delay(&mut self) -> Duration {
        CROWDING_NEWS_DELAY
    }

    fn may_be_cut_off(&mut self, now: Instant) -> bool {
        self.slot.silence(now) > MOST_SILENCE_FOR_TIMEOUT
    }

    fn has_left(&self) -> bool {
        true
    }
}

impl Player for HostedSeat {
    fn round_trip(&mut self) -> Option<Duration> {
        None
    }

    fn start(&mut self, start: &MatchStart<'_>, _counts: bool) {
        let game = start.rules.game;
        self.match_id = Some(start.id);
        let match_file = start.details().file_text(None);
        self.run.input.set_match_file(match_file);
        self.reader.set_limit(game.line_bytes.unwrap_or(MAX_LINE));
        self.blank_answers = game.blank_answers;
    }

    fn has_crashed(&self) -> bool {
        self.has_crashed
    }

    fn may_have_been_signalled(&self, server_signalled_at: Option<Instant>) -> bool {
        let ended_at = self.ended_at.unwrap_or_else(Instant::now);
        let is_near =
            |signal: Instant| signal.max(ended_at) - signal.min(ended_at) <= SIGNAL_AFTERMATH;
        let signals = [server_signalled_at, self.slot.leaving_since()];
        !self.has_passed_cap && signals.into_iter().flatten().any(is_near)
    }

    fn set_guide(&mut self, _guide: Box<dyn Guide>) {}

    fn explain(&mut self, _text: &str) {}

    fn keep_alive(&mut self, _cx: &mut Context<'_>, _now: Instant) {}

    fn dismiss(self: Box<Self>, _end: &Control, _epilogue: &str) {
        tokio::spawn(self.stop_and_keep_log());
    }

    fn call_off(self: Box<Self>) {
        tokio::spawn(self.stop_and_keep_log());
    }
}
