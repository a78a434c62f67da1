//! Takes a bot through a game's protocol, and names the first thing that it gets wrong.

use std::future::poll_fn;
use std::io::Write;
use std::time::{Duration, Instant};

use matchline_adapter::{Bot, Launch};
use matchline_protocol::{Name, printable};
use tokio::time::timeout;

use super::examiner::{Examiner, Finding, unasked};
use super::seat::ProcessSeat;
use crate::games::{Fault, Game, Level, Placing, Rules, Settings, Table};
use crate::lanes::Lanes;
use crate::runner::{self, HouseSeat, Journal, Occupant};

/// How long a bot must keep quiet after a block that wants no answer.
const QUIET: Duration = Duration::from_millis(700);
/// How long a first reply may take before the cause is looked for.
const PROMPT: Duration = Duration::from_secs(3);
/// A bot that thinks hard need not play every trial.
const ENOUGH: Duration = Duration::from_secs(20);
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
        anyhow::Ok((seat, Rules::new(game, Settings::parse(own.split_whitespace())?.overlaid(settings))?))
    };
    let trials = game.workshop.trials.iter().map(trial).collect::<anyhow::Result<Vec<_>>>()?;
    let mut check = Check { launch, name, report };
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
        if let Err(error) = self.launch.probe(QUIET / 2).await {
            return Ok(Err(Finding {
                fault: format!("{error:#}"),
                fix: "make the command run by hand, from this folder".into(),
            }));
        }
        writeln!(self.report, "2. Its first reply (< goes to the bot, > comes from it)")?;
        if let Err(finding) = self.first_reply(&trials[0].1).await? {
            return Ok(Err(finding));
        }
        let (began, mut has_spoken) = (Instant::now(), false);
        for ((seat, rules), step) in trials.iter().zip(3..).take_while(|_| began.elapsed() < ENOUGH) {
            writeln!(self.report, "{step}. A whole match in seat {seat}, against random house bots")?;
            match self.trial(rules, *seat, step).await? {
                Ok(spoke) => has_spoken |= spoke,
                Err(finding) => return Ok(Err(finding)),
            }
        }
        if !has_spoken {
            writeln!(
                self.report,
                "Note: every answer was blank. A directory bot must write to the file to_server, not to stdout."
            )?;
        }
        Ok(Ok(()))
    }

    fn players(&self, seats: usize, own: usize) -> Vec<Name> {
        let mut players: Vec<_> = (1..seats).map(|number| Level::Random.player_name(number)).collect();
        players.insert(own, self.name.clone());
        players
    }

    async fn first_reply(&mut self, rules: &Rules) -> Step<()> {
        let mut opening = String::new();
        Table::new(rules, &self.players(rules.seats, 0), 0)
            .deliver(|seat, mail| opening += if seat == 0 { mail.lines } else { "" });
        let (greeting, prompt) = opening.split_at(opening.find("\n\n").map_or(0, |end| end + 2));
        let start = || anyhow::Ok(ProcessSeat::new(Bot::start(self.launch, None)?, rules.game.blank_answers));
        let (mut seat, mut twin) = (start()?, None);
        if !greeting.is_empty()
            && let Ok(Some(line)) = exchange(&mut seat, greeting, QUIET).await
        {
            self.show(greeting, Some(&line))?;
            return Ok(Err(unasked(&line)));
        }
        let mut reply = exchange(&mut seat, prompt, PROMPT).await;
        if reply.is_err() && !seat.bot.has_printed() && !matches!(self.launch, Launch::Directory { .. }) {
            // Buffered output is written at exit. If a twin answers once its input ends, the answer was ready.
            let twin = twin.insert(start()?);
            twin.bot.send(&opening);
            twin.bot.close_input().await;
            let _ = exchange(twin, "", PROMPT / 2).await;
        }
        let is_buffered = twin.is_some_and(|twin| twin.bot.has_printed());
        if reply.is_err() {
            let patience = if is_buffered || seat.bot.has_printed() {
                QUIET
            } else {
                Duration::from_millis(rules.clock.startup_ms + rules.clock.time_ms / 4)
            };
            reply = exchange(&mut seat, "", patience).await;
        }
        self.show(&opening, reply.as_ref().ok().and_then(Option::as_deref))?;
        seat.bot.stop().await;
        let (fault, fix) = match reply {
            Ok(_) => return Ok(Ok(())),
            Err(_) if seat.bot.has_printed() => {
                ("the bot printed no whole line", "end each reply with a newline, and flush")
            }
            Err(_) if is_buffered => (
                "stdout is not flushed: the reply came only when the bot's input was closed",
                "flush after every line: print(..., flush=True) in Python, fflush(stdout) in C, std::endl in C++",
            ),
            Err(_) => (
                "no reply: the bot is too slow, does not flush stdout, or waits for more input than it gets",
                "read only the lines shown above, then print one line and flush",
            ),
        };
        Ok(Err(Finding { fault: fault.into(), fix: fix.into() }))
    }

    /// Says whether any answer had text.
    async fn trial(&mut self, rules: &Rules, own: usize, seed: u64) -> Step<bool> {
        let (players, thinkers) = (self.players(rules.seats, own), Lanes::single());
        let house = |name| Occupant::House(HouseSeat::new(rules.game, Level::Random, name, seed, thinkers.clone()));
        let mut occupants: Vec<_> = players.iter().map(house).collect();
        occupants[own] = Occupant::Player(Examiner::new(
            ProcessSeat::new(Bot::start(self.launch, None)?, rules.game.blank_answers),
            rules,
        ));
        let mut table = Table::new(rules, &players, seed);
        let played =
            runner::play(&mut table, Examiner::clock(rules), Occupant::seats(&mut occupants), &Journal::default())
                .await;
        let Occupant::Player(mut examiner) = occupants.swap_remove(own) else { unreachable!("it was seated there") };
        let placing = &played.outcome.placings[own];
        examiner.seat.bot.stop().await;
        if let Some(finding) = examiner.finding.take().or(explain(rules.game, placing, &mut examiner).await) {
            self.show(&examiner.prompt, examiner.reply.as_deref())?;
            return Ok(Err(finding));
        }
        examiner.seat.warnings.iter().try_for_each(|(_, text)| writeln!(self.report, "   note: {text}"))?;
        let (replies, used, result) = (examiner.replies, played.used[own], placing.result.word());
        writeln!(self.report, "   ok: {replies} replies in {used:.0?}; the result is a {result}")?;
        Ok(Ok(examiner.seat.has_spoken))
    }

    fn show(&mut self, prompt: &str, reply: Option<&str>) -> std::io::Result<()> {
        let lines: Vec<_> = prompt.lines().collect();
        lines[lines.len().saturating_sub(LINES_SHOWN)..]
            .iter()
            .try_for_each(|line| writeln!(self.report, "   < {line}"))?;
        reply.iter().try_for_each(|line| writeln!(self.report, "   > {}", printable(line)))
    }
}

async fn exchange(
    seat: &mut ProcessSeat,
    lines: &str,
    patience: Duration,
) -> Result<Option<String>, tokio::time::error::Elapsed> {
    seat.bot.send(lines);
    let reply = poll_fn(|cx| {
        seat.bot.flush(cx);
        seat.poll_reply(cx)
    });
    timeout(patience, reply).await
}

/// The fault that the referee found, with its likely cure.
async fn explain(game: &Game, placing: &Placing, examiner: &mut Examiner<'_>) -> Option<Finding> {
    let (detail, reply) = (placing.detail.as_ref()?, examiner.reply.as_deref().unwrap_or_default());
    let fault = format!("the bot {detail}");
    let has_words = reply.split_whitespace().any(|word| word.chars().filter(char::is_ascii_alphabetic).count() > 2);
    let fix = match placing.fault? {
        Fault::Disconnect | Fault::Resign => {
            let fault = format!("the bot {}", examiner.seat.bot.stop().await);
            return Some(Finding { fault, fix: "keep reading and answering until the input ends".into() });
        }
        Fault::Timeout => {
            "it is too slow, or it did not flush this reply; answer each prompt within the clock, and flush"
        }
        Fault::BadReply if has_words => "if this is debug text, print it to stderr, because stdout is for replies only",
        Fault::BadReply => {
            "print the right number of fields with only spaces between them, and any debug text to stderr"
        }
        Fault::IllegalMove => "choose among the legal moves",
    };
    Some(Finding { fault, fix: (game.workshop.diagnose)(&examiner.prompt, reply).unwrap_or(fix).into() })
}
