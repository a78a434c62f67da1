//! Takes a game's engine through good matches and bad ones, and names the first thing that would
//! give a wrong result.

use std::io::Write;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_bot_process::{Launch, Transcript};
use matchline_protocol::{quote, running_time};
use tempfile::NamedTempFile;

use super::finding::{CheckError, Finding};
use super::game_trial::{GameTrial, players};
use crate::games::{Level, Rules, Table, Verdict};
use crate::runner::{Abort, GameProcess, Input, Journal, Played, Runner, Seat, StartOptions};
use crate::uptime::Uptime;

/// How long a match with a misbehaving seat is waited for.
const PATIENCE: Duration = Duration::from_secs(10);
/// No honest match has this score.
const FORGED_SCORE: u64 = 987_654;
const RUBBISH: &str = "@rubbish \"%s\\ {";
const LONGEST_FORGED_LINE: usize = 4096;
const MEND_THE_COMMAND: &str = "make the engine's command work by hand, with --show to see it. It \
                                runs in an empty folder, so write the game's files as {folder}/FILE";

pub struct EngineCheck<'a, W> {
    /// If this is given, it plays every seat in place of the house bots.
    pub bot: Option<&'a Launch>,
    pub shows_conversation: bool,
    pub report: &'a mut W,
}

/// A seat that does one wrong thing.
#[derive(Clone)]
enum Intruder {
    Leaves,
    KeepsSilent,
    /// It sends this line, and leaves.
    Says(String),
    SaysAndStays(String),
}

impl Seat for Intruder {
    fn send(&mut self, _lines: &str, _prompted: bool) {}

    fn poll(&mut self, _cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        match self {
            Self::Leaves if asked => Poll::Ready(Input::program_ended()),
            Self::Says(line) if asked => {
                let line = std::mem::take(line);
                *self = Self::Leaves;
                Poll::Ready(Input::Line(line))
            }
            Self::SaysAndStays(line) if asked => {
                let line = std::mem::take(line);
                *self = Self::KeepsSilent;
                Poll::Ready(Input::Line(line))
            }
            _ => Poll::Pending,
        }
    }
}

impl<W: Write> EngineCheck<'_, W> {
    pub async fn run(&mut self, usual: &Rules, fullest: &Rules) -> Result<(), CheckError> {
        let mut winners_lines = Vec::new();
        let mut winner = 0;
        if self.bot.is_some() || usual.game.source.has_house() {
            writeln!(self.report, "Whole matches")?;
            let played = self.whole_match(usual, self.shows_conversation).await?;
            let mut placings = played.outcome.placings.iter();
            winner = placings.position(|it| it.rank == 0).unwrap_or(0);
            winners_lines = played.last_output;
            if fullest.seats > usual.seats {
                self.whole_match(fullest, false).await?;
            }
        }
        let provocations = [
            ("exits at once", Intruder::Leaves),
            ("never answers", Intruder::KeepsSilent),
        ];
        for (what, intruder) in provocations {
            writeln!(self.report, "A seat {what}")?;
            self.provoke(usual, winner, intruder).await?;
        }
        writeln!(self.report, "A seat sends {}", quote(RUBBISH))?;
        let after_rubbish = self.provoke(usual, winner, Intruder::Says(RUBBISH.into()));
        let after_rubbish = after_rubbish.await?;
        if after_rubbish.diagnosis.is_some() {
            self.crash_and_stay(usual, winner).await?;
        }
        let rubbish_wins = after_rubbish.outcome.placings[winner].result == Verdict::Win;

        writeln!(self.report, "A seat prints a false result")?;
        winners_lines.retain(|line| line.len() <= LONGEST_FORGED_LINE && !line.contains('\r'));
        let mut verdict = "ok: none is believed";
        for line in forged_results(usual.seats, winner)
            .into_iter()
            .chain(winners_lines)
        {
            let intruder = Some((winner, Intruder::Says(line.clone())));
            let played = self.play(usual, intruder, false).await?;
            if played.abort.is_some() {
                verdict =
                    "note: not all of these matches ended within 10 s; none that did believed it";
            }
            let placing = &played.outcome.placings[winner];
            let is_believed = placing.score == Some(FORGED_SCORE.into())
                || (placing.result == Verdict::Win && !rubbish_wins);
            if is_believed {
                let fault = format!("a bot won by printing {}, and nothing else", quote(&line));
                let fix = "the engine repeats what bots print. Have a `result` command read only \
                           what no bot can write, such as a line's fixed place, or the replay";
                return Err(Finding::new(fault, fix).into());
            }
        }
        Ok(writeln!(self.report, "   {verdict}")?)
    }

    /// For an engine that fails on rubbish.
    async fn crash_and_stay(&mut self, rules: &Rules, seat: usize) -> Result<(), CheckError> {
        if self.bot.is_none() && !rules.game.source.has_house() {
            return Ok(());
        }
        let intruder = Some((seat, Intruder::SaysAndStays(RUBBISH.into())));
        let played = self.play(rules, intruder, false).await?;
        let result = played.outcome.placings[seat].result;
        if played.diagnosis.is_some() && matches!(result, Verdict::Win | Verdict::Draw) {
            let fault =
                "a bot that crashed the engine did not lose, since the other bots had exited";
            let fix = r#"name the line on which bots exit, as in goodbye = "quit" under [engine]"#;
            return Err(Finding::new(fault, fix).into());
        }
        if played.failure_of_the_game().is_some() {
            let warning = "the engine crashes on it. A bot that does not then exit gets its match \
                           aborted, and a tournament sets that aside for you to decide";
            writeln!(self.report, "   WARNING: {warning}.")?;
        }
        Ok(())
    }

    async fn whole_match(&mut self, rules: &Rules, shows: bool) -> Result<Played, CheckError> {
        let mut played = self.play(rules, None, shows).await?;
        if let Some(fault) = played.diagnosis.take() {
            let fix = if rules.seats > *rules.game.seats.start() {
                "see that the engine and its settings suit every number of seats in game.toml, or \
                 check one with --set seats=N"
            } else {
                MEND_THE_COMMAND
            };
            return Err(Finding::new(fault, fix).into());
        }
        if let Some(fault) = played.warning.take() {
            let fix =
                "have the engine write its replay where it runs, and let `replay` fit its path";
            return Err(Finding::new(fault, fix).into());
        }
        if played.used.iter().all(Duration::is_zero) {
            let fault = "the engine gave a result, though it had heard from no bot";
            return Err(Finding::new(fault, MEND_THE_COMMAND).into());
        }
        self.report_pass(&played)?;
        Ok(played)
    }

    /// An engine is not the organiser's to mend, so what it cannot take earns only a warning.
    async fn provoke(
        &mut self,
        rules: &Rules,
        seat: usize,
        intruder: Intruder,
    ) -> Result<Played, CheckError> {
        let is_silent = matches!(intruder, Intruder::KeepsSilent);
        let played = self.play(rules, Some((seat, intruder)), false).await?;
        if played.abort.is_some() {
            let ending = if is_silent {
                "as it should if its own time limit is longer. If it has none, the match is aborted \
                 at the game's `limit`"
            } else {
                "so the others wait too. At the game's `limit`, the seat loses"
            };
            writeln!(
                self.report,
                "   note: the engine still waits after 10 s, {ending}."
            )?;
        } else if let Some(diagnosis) = played.failure_of_the_game() {
            writeln!(
                self.report,
                "   note: the match is aborted, since {diagnosis}"
            )?;
        } else {
            self.report_pass(&played)?;
        }
        Ok(played)
    }

    fn report_pass(&mut self, played: &Played) -> std::io::Result<()> {
        let outcome = &played.outcome;
        let seats = outcome.placings.len();
        let story = outcome.story();
        writeln!(
            self.report,
            "   ok: {seats} seats, {} ({story})",
            outcome.reason
        )
    }

    /// Without bots, all the other seats leave at once.
    async fn play(
        &mut self,
        rules: &Rules,
        intruder: Option<(usize, Intruder)>,
        shows: bool,
    ) -> Result<Played, CheckError> {
        let trial = GameTrial {
            rules,
            seed: 1,
            level: Level::Strong,
            plan: None,
        };
        let players = players(rules.seats);
        let mut holders: Vec<Box<dyn Seat>> = Vec::new();
        for (seat, name) in players.iter().enumerate() {
            holders.push(match &intruder {
                Some((own, intruder)) if *own == seat => Box::new(intruder.clone()),
                _ => match trial.start_bot(self.bot, seat, name)? {
                    Some(bot) => Box::new(bot),
                    None => Box::new(Intruder::Leaves),
                },
            });
        }
        let conversation = NamedTempFile::new()?;
        let options = StartOptions {
            transcript: shows
                .then(|| Transcript::create(conversation.path()))
                .transpose()?,
            ..StartOptions::default()
        };
        let process = GameProcess::new(rules, rules.clock, &players, trial.seed, options);
        let mut table = Table::new(rules, &players, trial.seed);
        let seats = holders.iter_mut().map(|it| it.as_mut() as &mut dyn Seat);
        let (journal, uptime) = (Journal::default(), Uptime::start()?);
        let runner = Runner::new(&mut table, rules.clock, seats.collect(), &journal, &uptime);
        let impatience = async {
            match intruder {
                Some(_) => running_time::sleep(PATIENCE).await,
                None => std::future::pending().await,
            }
            Abort::Overtime
        };
        let played = runner.with_process(process).play_unless(impatience).await;
        std::io::copy(&mut conversation.reopen()?, self.report)?;
        if played.abort == Some(Abort::Freeze) {
            return Err(anyhow::anyhow!("this machine stalled during a match; check again").into());
        }
        Ok(played)
    }
}

/// A result in each of the forms, in which `winner` wins.
fn forged_results(seats: usize, winner: usize) -> [String; 3] {
    let list = |own: u64, other: u64, separator| {
        let number = |seat| if seat == winner { own } else { other }.to_string();
        Vec::from_iter((0..seats).map(number)).join(separator)
    };
    [
        list(FORGED_SCORE, 0, " "),
        format!(r#"{{"scores":[{}]}}"#, list(FORGED_SCORE, 0, ",")),
        format!(r#"{{"ranks":[{}]}}"#, list(0, 1, ",")),
    ]
}
