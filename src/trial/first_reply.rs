//! Checks that a bot answers its first prompt, and finds out why if it does not.

use std::future::poll_fn;
use std::io::Write;
use std::time::{Duration, Instant};

use matchline_protocol::running_time::{TimedOut, timeout};

use super::advice;
use super::bot_under_test::BotUnderTest;
use super::exchange::show_exchange;
use super::finding::{CheckError, Finding};
use super::first_prompt::FirstPrompt;
use crate::games::Rules;
use crate::runner::{Input, ProcessSeat, Seat};

/// How long a bot must keep quiet after a block that wants no answer.
pub const QUIET_TIME: Duration = Duration::from_millis(700);
/// How long a first reply may take before the cause is looked for.
const FIRST_REPLY_TIME: Duration = Duration::from_secs(3);

pub async fn check_first_reply(
    bot: &BotUnderTest,
    rules: &Rules,
    report: &mut impl Write,
) -> Result<(), CheckError> {
    let mut first_prompt = FirstPrompt::default();
    bot.play(rules, &mut first_prompt, 0, 0).await?;
    if !first_prompt.was_asked {
        let note = "passed over: the match ended before seat 0 was asked";
        writeln!(report, "   {note}")?;
        return Ok(());
    }
    let opening = first_prompt.lines;
    let (greeting, prompt) = match opening.find("\n\n") {
        Some(end) if rules.game.tooling.has_opening_block => opening.split_at(end + 2),
        _ => ("", opening.as_str()),
    };
    let mut seat = bot.start(rules, 0)?;
    if !greeting.is_empty()
        && let Ok(Some(line)) = next_line(&mut seat, greeting, QUIET_TIME).await
    {
        show_exchange(report, greeting, [line.as_str()])?;
        return Err(Finding::unasked(&line).into());
    }

    let mut reply = next_line(&mut seat, prompt, FIRST_REPLY_TIME).await;
    let mut second_copy = None;
    if reply.is_err() && !seat.bot.has_printed() && !bot.launch.is_directory() {
        // Buffered output is written at exit. If a second copy answers once its input ends, the
        // answer was ready.
        let second_copy = second_copy.insert(bot.start(rules, 0)?);
        second_copy.bot.send(&opening);
        second_copy.bot.close_input().await;
        let _ = next_line(second_copy, "", FIRST_REPLY_TIME / 2).await;
    }
    if reply.is_err() {
        let patience = if is_buffered(second_copy.as_ref()) || seat.bot.has_printed() {
            QUIET_TIME
        } else {
            let thinking = Duration::from_millis(rules.clock.time_ms / 4).min(bot.trial_time);
            Duration::from_millis(rules.clock.startup_ms) + thinking
        };
        reply = next_line(&mut seat, "", patience).await;
    }
    // A bot that is slow to start has by now had time to answer in its second copy.
    if reply.is_err()
        && let Some(second_copy) = &mut second_copy
    {
        let _ = next_line(second_copy, "", QUIET_TIME).await;
    }

    let line = reply.as_ref().ok().and_then(Option::as_deref);
    show_exchange(report, &opening, line)?;
    seat.bot.stop().await;
    match reply {
        Ok(_) => Ok(()),
        Err(_) => Err(explain_silence(&seat, second_copy.as_ref()).into()),
    }
}

fn explain_silence(seat: &ProcessSeat, second_copy: Option<&ProcessSeat>) -> Finding {
    if seat.bot.has_printed() {
        Finding::new(
            "the bot printed no whole line",
            "end each reply with a newline, and flush",
        )
    } else if is_buffered(second_copy) {
        Finding::new(
            "stdout is not flushed: the reply came only when the bot's input was closed",
            advice::FLUSH,
        )
    } else {
        Finding::new(
            "no reply: the bot is too slow, does not flush stdout, or waits for more input than \
             it gets",
            "read only the lines shown above, then print the reply that the rules ask for, and \
             flush",
        )
    }
}

/// Whether a bot that kept silent has printed in a second copy, whose input was closed.
fn is_buffered(second_copy: Option<&ProcessSeat>) -> bool {
    second_copy.is_some_and(|second_copy| second_copy.bot.has_printed())
}

/// Sends `lines`, and waits for the bot's next line. `None` means that its output has ended.
async fn next_line(
    seat: &mut ProcessSeat,
    lines: &str,
    patience: Duration,
) -> Result<Option<String>, TimedOut> {
    seat.send(lines, true);
    match timeout(patience, poll_fn(|cx| seat.poll(cx, true, Instant::now()))).await? {
        Input::Line(line) => Ok(Some(line)),
        _ => Ok(None),
    }
}
