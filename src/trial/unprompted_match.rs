//! A bot's trial in a game without turns. Nothing says there when a reply is due, so the check can
//! only see that the bot answers at all, does not crash, and is not found at fault.

use std::io::Write;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures::FutureExt;
use matchline_protocol::running_time::timeout;

use super::advice;
use super::bot_under_test::BotUnderTest;
use super::exchange::{LINES_SHOWN, show_exchange};
use super::finding::{CheckError, Finding};
use super::freezes::again_if_frozen;
use crate::games::{Fault, Rules};
use crate::runner::{Abort, Freezes, Input, Played, ProcessSeat, Seat};

/// How long a silent bot gets to write what it has buffered, once its input has ended.
const FLUSHING_TIME: Duration = Duration::from_millis(700);

/// A seat that keeps its bot's latest exchange.
struct Listener<'a> {
    bot: &'a BotUnderTest,
    seat: ProcessSeat,
    prompt: String,
    reply: Vec<String>,
    has_ended: bool,
    lines_sent: usize,
    /// The match is stopped after the bot's first line from this moment of uptime on.
    end: Instant,
    is_over: bool,
}

/// Plays one match, and returns whether any line of the bot's had text.
pub async fn check_unprompted_match(
    bot: &BotUnderTest,
    rules: &Rules,
    own: usize,
    seed: u64,
    report: &mut impl Write,
) -> Result<bool, CheckError> {
    let (mut listener, played) = again_if_frozen(async || {
        let mut listener = Listener::new(bot, bot.start(rules, own)?);
        let played = bot.play(rules, &mut listener, own, seed).await;
        let abort = played.as_ref().ok().and_then(|played| played.abort);
        // Only a freeze, of this process or of the worker, aborts the match in another way.
        if abort.is_some_and(|abort| abort != Abort::Overtime) {
            // In a slot, the next run must not meet this one.
            listener.seat.bot.stop().await;
            return Ok(None);
        }
        Ok(Some((listener, played)))
    })
    .await?;
    // A bot's crash or silence comes first, since that may be why the game failed.
    if let Some(finding) = listener.find_fault(played.as_ref().ok(), own).await {
        show_exchange(
            report,
            &listener.prompt,
            listener.reply.iter().map(String::as_str),
        )?;
        return Err(finding.into());
    }
    let played = played?;
    let ending = match played.abort {
        Some(_) => "the trial's time is up, and the match is stopped".into(),
        None => format!(
            "the result is a {}",
            played.outcome.placings[own].result.word()
        ),
    };
    let (lines, used) = (listener.lines_sent, played.used[own]);
    writeln!(report, "   ok: {lines} lines in {used:.0?}; {ending}")?;
    Ok(listener.seat.has_spoken)
}

impl<'a> Listener<'a> {
    fn new(bot: &'a BotUnderTest, seat: ProcessSeat) -> Self {
        Self {
            bot,
            seat,
            prompt: String::new(),
            reply: Vec::new(),
            has_ended: false,
            lines_sent: 0,
            end: bot.uptime.now() + bot.trial_time,
            is_over: false,
        }
    }

    async fn find_fault(&mut self, played: Option<&Played>, own: usize) -> Option<Finding> {
        let bot = &mut self.seat.bot;
        let was_silent =
            self.lines_sent == 0 && !self.prompt.is_empty() && played.is_some() && !self.has_ended;
        let had_printed = bot.has_printed();
        let mut line_at_exit = None;
        if was_silent && !had_printed {
            let _ = bot.close_input().now_or_never();
            let reading = std::future::poll_fn(|cx| bot.poll_line(cx));
            line_at_exit = timeout(FLUSHING_TIME, reading).await.ok().flatten();
        }
        let placing = played.map(|played| &played.outcome.placings[own]);
        let detail = placing.and_then(|placing| placing.detail.as_ref());
        let has_left = placing.is_some_and(|it| it.fault == Some(Fault::Disconnect));
        let last_wait = played.and_then(|played| played.last_wait);
        let has_hung =
            last_wait.is_some_and(|(seat, length)| seat == own && length >= self.bot.trial_time);
        let exit = bot.stop().await;
        if line_at_exit.is_some() {
            Some(Finding::new(
                "stdout is not flushed, or the bot is too slow: its reply came after the match",
                advice::FLUSH,
            ))
        } else if has_left || (exit.failed() && !was_silent) {
            Some(Finding::new(
                format!("the bot {exit}"),
                advice::for_exit(exit),
            ))
        } else if was_silent {
            Some(Finding::new(
                "the bot answered nothing that it was sent",
                "end each reply with a newline, flush it, and keep to the game's time limits",
            ))
        } else if has_hung {
            Some(Finding::no_reply_within(self.bot.trial_time))
        } else {
            let fix = "keep to the game's rules and time limits; every line on stdout goes to it";
            detail.map(|detail| Finding::new(format!("the bot {detail}"), fix))
        }
    }
}

impl Seat for Listener<'_> {
    fn send(&mut self, lines: &str, prompted: bool) {
        if !lines.is_empty() && !self.reply.is_empty() {
            self.prompt.clear();
            self.reply.clear();
        }
        self.prompt += lines;
        self.seat.send(lines, prompted);
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        if self.is_over {
            return Poll::Ready(Input::Aborted(Abort::Overtime));
        }
        let input = ready!(self.seat.poll(cx, asked, now));
        if let Input::Line(line) = &input {
            if self.reply.len() < LINES_SHOWN {
                self.reply.push(line.clone());
            }
            self.lines_sent += 1;
            self.is_over = now >= self.end;
        }
        self.has_ended |= matches!(input, Input::Ended(_));
        Poll::Ready(input)
    }

    fn freezes(&self, now: Instant) -> Freezes {
        (self.bot.worker_freezes)(now)
    }
}
