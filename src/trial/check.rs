//! Takes a bot through a game's protocol, and names the first thing that it gets wrong.

use std::future::poll_fn;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::bail;
use matchline_bot_process::{Bot, Launch};
use matchline_protocol::running_time::{TimedOut, timeout};
use matchline_protocol::{Name, printable};

use super::advice;
use super::examiner::{Examiner, Finding, unasked};
use super::first_prompt::FirstPrompt;
use crate::blocking_pool::BlockingPool;
use crate::games::{Fault, Game, Level, Placing, Rules, Settings, Table};
use crate::runner::{
    Input, Journal, MatchStart, Played, ProcessSeat, RefereeProcess, Runner, Seat, StartOptions,
    Warning, house_seat,
};
use crate::uptime::Uptime;

/// How long a bot must keep quiet after a block that wants no answer.
const QUIET_TIME: Duration = Duration::from_millis(700);
/// How long a first reply may take before the cause is looked for.
const FIRST_REPLY_TIME: Duration = Duration::from_secs(3);
/// A bot that thinks hard need not play every trial.
const TRIALS_TIME: Duration = Duration::from_secs(20);
const LINES_SHOWN: usize = 20;

struct Check<'a, W> {
    launch: &'a Launch,
    name: Name,
    report: W,
}

/// The outer error is the checker's own, and the inner one the bot's.
type Step<T> = anyhow::Result<Result<T, Finding>>;

/// Says whether the bot passed. `settings` are laid over those of each trial.
pub async fn check(
    game: &'static Game,
    launch: &Launch,
    name: Name,
    settings: &Settings,
    report: impl Write,
) -> anyhow::Result<bool> {
    let trial = |&(seat, own): &(usize, &str)| {
        anyhow::Ok((
            seat,
            Rules::new(
                game,
                Settings::parse(own.split_whitespace())?.overlaid(settings),
            )?,
        ))
    };
    let trials = game
        .tooling
        .trials
        .iter()
        .map(trial)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let mut check = Check {
        launch,
        name,
        report,
    };
    let verdict = check.run(&trials).await?;
    match &verdict {
        Ok(()) => writeln!(check.report, "\nPASS: the bot speaks {}.", game.name)?,
        Err(Finding { fault, fix }) => writeln!(check.report, "\nFAULT: {fault}\nFIX: {fix}")?,
    }
    Ok(verdict.is_ok())
}

impl<W: Write> Check<'_, W> {
    async fn run(&mut self, trials: &[(usize, Rules)]) -> Step<()> {
        writeln!(self.report, "1. Starting the bot")?;
        if let Err(error) = self
            .launch
            .probe(QUIET_TIME / 2, |line| {
                (trials[0].1.game.tooling.own_name)(line).is_some()
            })
            .await
        {
            return Ok(Err(Finding {
                fault: format!("{error:#}"),
                fix: "make the command run by hand, from this folder".into(),
            }));
        }
        writeln!(
            self.report,
            "2. Its first reply (< goes to the bot, > comes from it)"
        )?;
        if let Err(finding) = self.first_reply(&trials[0].1).await? {
            return Ok(Err(finding));
        }
        let began = Instant::now();
        let mut has_spoken = false;
        for ((seat, rules), step) in trials
            .iter()
            .zip(3..)
            .take_while(|_| began.elapsed() < TRIALS_TIME)
        {
            let opponents = if rules.game.engine.has_house() {
                "house bots"
            } else {
                "copies of itself"
            };
            writeln!(
                self.report,
                "{step}. A whole match in seat {seat}, against {opponents}"
            )?;
            match self.trial(rules, *seat, step).await? {
                Ok(spoke) => has_spoken |= spoke,
                Err(finding) => return Ok(Err(finding)),
            }
        }
        if !has_spoken && self.launch.is_directory() {
            return Ok(Err(Finding {
                fault: "./run never wrote an answer, in any role".into(),
                fix: "write the answer to the file to_server, in the bot's own directory".into(),
            }));
        }
        if !has_spoken {
            writeln!(self.report, "Note: every answer was blank.")?;
        }
        Ok(Ok(()))
    }

    fn players(&self, seats: usize, own: usize) -> Vec<Name> {
        let mut players: Vec<_> = (1..seats)
            .map(|number| Level::Random.player_name(number))
            .collect();
        players.insert(own, self.name.clone());
        players
    }

    /// Plays a match with `examined` in the seat `own`. A game without house bots gets copies of
    /// the bot in the others.
    async fn play(
        &self,
        rules: &Rules,
        examined: &mut dyn Seat,
        own: usize,
        seed: u64,
    ) -> anyhow::Result<Played> {
        let players = self.players(rules.seats, own);
        let search_pool = BlockingPool::single();
        let mut opponents: Vec<Box<dyn Seat>> = Vec::new();
        for (seat, name) in players.iter().enumerate().filter(|&(seat, _)| seat != own) {
            opponents.push(if rules.game.engine.has_house() {
                house_seat(rules.game, Level::Random, name, seed, search_pool.clone())
            } else {
                Box::new(start_bot(self.launch, rules, &players, seat)?)
            });
        }
        let mut seats: Vec<_> = opponents
            .iter_mut()
            .map(|seat| seat.as_mut() as &mut dyn Seat)
            .collect();
        seats.insert(own, examined);
        let mut table = Table::new(rules, &players, seed);
        let referee =
            RefereeProcess::new(rules, rules.clock, &players, seed, StartOptions::default());
        let journal = Journal::default();
        let uptime = Uptime::start()?;
        let runner = Runner::new(&mut table, Examiner::clock(rules), seats, &journal, &uptime);
        let played = runner.with_referee(referee).play().await;
        match played.diagnosis {
            Some(diagnosis) => bail!("the game is at fault, and not the bot: {diagnosis}"),
            None => Ok(played),
        }
    }

    async fn first_reply(&mut self, rules: &Rules) -> Step<()> {
        let mut first_prompt = FirstPrompt::default();
        self.play(rules, &mut first_prompt, 0, 0).await?;
        if !first_prompt.was_asked {
            writeln!(
                self.report,
                "   passed over: the match ended before seat 0 was asked"
            )?;
            return Ok(Ok(()));
        }
        let opening = first_prompt.lines;
        let greeting_end = opening
            .find("\n\n")
            .filter(|_| rules.game.tooling.has_opening_block);
        let (greeting, prompt) = opening.split_at(greeting_end.map_or(0, |end| end + 2));
        let (launch, seated) = (self.launch, self.players(rules.seats, 0));
        let start = || start_bot(launch, rules, &seated, 0);
        let mut seat = start()?;
        let mut second_copy = None;
        if !greeting.is_empty()
            && let Ok(Some(line)) = next_line(&mut seat, greeting, QUIET_TIME).await
        {
            self.show(greeting, Some(&line))?;
            return Ok(Err(unasked(&line)));
        }
        let mut reply = next_line(&mut seat, prompt, FIRST_REPLY_TIME).await;
        if reply.is_err() && !seat.bot.has_printed() && !self.launch.is_directory() {
            // Buffered output is written at exit. If a second copy answers once its input ends, the
            // answer was ready.
            let second_copy = second_copy.insert(start()?);
            second_copy.bot.send(&opening);
            second_copy.bot.close_input().await;
            let _ = next_line(second_copy, "", FIRST_REPLY_TIME / 2).await;
        }
        if reply.is_err() {
            let patience = if is_buffered(second_copy.as_ref()) || seat.bot.has_printed() {
                QUIET_TIME
            } else {
                Duration::from_millis(rules.clock.startup_ms + rules.clock.time_ms / 4)
            };
            reply = next_line(&mut seat, "", patience).await;
        }
        // A bot that is slow to start has by now had time to answer in its second copy.
        if reply.is_err()
            && let Some(second_copy) = &mut second_copy
        {
            let _ = next_line(second_copy, "", QUIET_TIME).await;
        }
        self.show(&opening, reply.as_ref().ok().and_then(Option::as_deref))?;
        seat.bot.stop().await;
        let (fault, fix) = match reply {
            Ok(_) => return Ok(Ok(())),
            Err(_) if seat.bot.has_printed() => (
                "the bot printed no whole line",
                "end each reply with a newline, and flush",
            ),
            Err(_) if is_buffered(second_copy.as_ref()) => (
                "stdout is not flushed: the reply came only when the bot's input was closed",
                "flush after every line: print(..., flush=True) in Python, fflush(stdout) in C, \
                 std::endl in C++",
            ),
            Err(_) => (
                "no reply: the bot is too slow, does not flush stdout, or waits for more input \
                 than it gets",
                "read only the lines shown above, then print one line and flush",
            ),
        };
        Ok(Err(Finding {
            fault: fault.into(),
            fix: fix.into(),
        }))
    }

    /// Says whether any answer had text.
    async fn trial(&mut self, rules: &Rules, own: usize, seed: u64) -> Step<bool> {
        let mut examiner = Examiner::new(
            start_bot(self.launch, rules, &self.players(rules.seats, own), own)?,
            rules,
        );
        let played = self.play(rules, &mut examiner, own, seed).await?;
        let placing = &played.outcome.placings[own];
        if placing.fault == Some(Fault::BadReply) {
            examiner.seat.bot.stop_after_bad_reply().await;
        } else {
            examiner.seat.bot.stop().await;
        }
        if let Some(finding) =
            examiner
                .finding
                .take()
                .or(explain(rules.game, placing, &mut examiner).await)
        {
            self.show(&examiner.prompt, examiner.reply.as_deref())?;
            return Ok(Err(finding));
        }
        for Warning { text, .. } in &examiner.seat.warnings {
            writeln!(self.report, "   note: {text}")?;
        }
        let replies = examiner.replies;
        let used = played.used[own];
        let result = placing.result.word();
        writeln!(
            self.report,
            "   ok: {replies} replies in {used:.0?}; the result is a {result}"
        )?;
        Ok(Ok(examiner.seat.has_spoken))
    }

    fn show(&mut self, prompt: &str, reply: Option<&str>) -> std::io::Result<()> {
        let lines: Vec<_> = prompt.lines().collect();
        for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
            writeln!(self.report, "   < {}", printable(line))?;
        }
        if let Some(line) = reply {
            writeln!(self.report, "   > {}", printable(line))?;
        }
        Ok(())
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

/// The fault that the referee found, with its likely cure.
async fn explain(game: &Game, placing: &Placing, examiner: &mut Examiner<'_>) -> Option<Finding> {
    let detail = placing.detail.as_ref()?;
    let reply = examiner.reply.as_deref().unwrap_or_default();
    let fault = format!("the bot {detail}");
    let exit = examiner.seat.bot.stop().await;
    let diagnosis = advice::for_garbled_line(reply)
        .or_else(|| (game.tooling.diagnose)(&examiner.prompt, reply));
    let fix = match placing.fault? {
        Fault::BadReply if exit.failed() => {
            return Some(Finding {
                fault: format!("{fault}, and {exit}"),
                fix: exit.remedy.unwrap_or(advice::MEND_THE_ERROR).into(),
            });
        }
        Fault::Disconnect | Fault::Resign => {
            let usual = if exit.failed() {
                advice::MEND_THE_ERROR
            } else {
                advice::KEEP_READING
            };
            return Some(Finding {
                fault: format!("the bot {exit}"),
                fix: exit.remedy.unwrap_or(usual).into(),
            });
        }
        Fault::Timeout => "answer each prompt within the clock, and flush each reply",
        Fault::BadReply => diagnosis.unwrap_or(advice::CORRECT_THE_REPLY),
        Fault::IllegalMove => diagnosis.unwrap_or("choose among the legal moves"),
    };
    Some(Finding {
        fault,
        fix: fix.into(),
    })
}

fn start_bot(
    launch: &Launch,
    rules: &Rules,
    players: &[Name],
    seat: usize,
) -> anyhow::Result<ProcessSeat> {
    let mut bot = Bot::start_player(launch, None)?;
    bot.announce(MatchStart::local(rules, players, seat).details());
    Ok(ProcessSeat::new(bot, rules.game))
}
