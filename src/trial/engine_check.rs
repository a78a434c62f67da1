//! Takes a game's engine through good matches and bad ones, and names the first thing that would
//! give a wrong result. An engine is not the organiser's to mend, so what only aborts a match earns
//! a warning.

use std::io::{Write, sink};
use std::time::Duration;

use matchline_bot_process::Launch;
use matchline_protocol::quote;

use super::engine_trial::{EngineTrial, Intruder};
use super::finding::{CheckError, Finding};
use crate::games::{Rules, Verdict};
use crate::runner::Played;

/// No honest match has this score.
const FORGED_SCORE: u64 = 987_654;
const RUBBISH: &str = "@rubbish \"%s\\ {";
const LONGEST_FORGED_LINE: usize = 4096;
const MEND_THE_COMMANDS: &str = "mend the command or the result as the output says. Both run in an \
                                 empty folder, so the game's own files are {folder}/FILE";

pub struct EngineCheck<'a, W> {
    pub rules: &'a Rules,
    /// If this is given, it plays every seat in place of the house bots.
    pub bot: Option<&'a Launch>,
    pub shows_conversation: bool,
    pub report: &'a mut W,
}

impl<W: Write> EngineCheck<'_, W> {
    /// Whole matches are played with each number of seats up to `most_seats`.
    pub async fn run(&mut self, most_seats: usize) -> Result<(), CheckError> {
        let mut winner = 0;
        let mut lines_of_its_win = Vec::new();
        if self.has_bots() {
            writeln!(self.report, "Whole matches")?;
            let played = self.whole_match(self.rules).await?;
            let mut placings = played.outcome.placings.iter();
            winner = placings.position(|it| it.rank == 0).unwrap_or(0);
            lines_of_its_win = played.last_output;
            for seats in self.rules.seats + 1..=most_seats {
                let rules = self.rules.with_seats(seats).map_err(anyhow::Error::from)?;
                self.whole_match(&rules).await?;
            }
        }
        self.leave(winner).await?;
        self.keep_silent(winner).await?;
        let does_rubbish_win = self.send_rubbish(winner).await?;
        self.forge(winner, lines_of_its_win, does_rubbish_win).await
    }

    fn has_bots(&self) -> bool {
        self.bot.is_some() || self.rules.game.source.has_house()
    }

    async fn whole_match(&mut self, rules: &Rules) -> Result<Played, CheckError> {
        let is_first = rules.seats == self.rules.seats;
        let trial = EngineTrial {
            rules,
            bot: self.bot,
            intruder: None,
        };
        let mut played = if is_first && self.shows_conversation {
            trial.play(self.report).await?
        } else {
            trial.play(&mut sink()).await?
        };
        if let Some(fault) = played.diagnosis.take() {
            let fix = if is_first {
                MEND_THE_COMMANDS.into()
            } else {
                format!(
                    "make it work with {} seats, or change seats in game.toml",
                    rules.seats
                )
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
            return Err(Finding::new(fault, MEND_THE_COMMANDS).into());
        }
        self.report_on(&played, "")?;
        Ok(played)
    }

    async fn leave(&mut self, seat: usize) -> Result<(), CheckError> {
        writeln!(self.report, "Seat {seat} exits at once")?;
        let played = self.intrude(seat, Intruder::Leaves).await?;
        if self.has_bots() && result_of(&played, seat) == Verdict::Win {
            let fault = "a bot that exited at once has beaten bots that played";
            let fix = concat!(
                r#"the highest number wins, so print ranks as {"ranks": [...]}; "#,
                "and see that the seats are in order"
            );
            return Err(Finding::new(fault, fix).into());
        }
        Ok(self.report_on(&played, "At the game's `limit`, the seat loses")?)
    }

    async fn keep_silent(&mut self, seat: usize) -> Result<(), CheckError> {
        writeln!(self.report, "Seat {seat} never answers")?;
        let played = self.intrude(seat, Intruder::KeepsSilent).await?;
        let later =
            "If it has no time limit of its own, the match is aborted at the game's `limit`";
        self.report_on(&played, later)?;
        if !played.outcome.is_aborted() && played.outcome.placings[seat].fault.is_none() {
            let note = "the result has no `errors` for it, so neither its author nor a hand-in's \
                        trial would learn of the timeout";
            writeln!(self.report, "   note: {note}.")?;
        }
        Ok(())
    }

    /// Says whether the seat won all the same.
    async fn send_rubbish(&mut self, seat: usize) -> Result<bool, CheckError> {
        writeln!(self.report, "Seat {seat} sends {}", quote(RUBBISH))?;
        let played = self
            .intrude(seat, Intruder::SaysAndLeaves(RUBBISH.into()))
            .await?;
        self.report_on(&played, "At the game's `limit`, the seat loses")?;
        if played.diagnosis.is_some() && self.has_bots() {
            let stayed = self
                .intrude(seat, Intruder::SaysAndStays(RUBBISH.into()))
                .await?;
            let has_gained = matches!(result_of(&stayed, seat), Verdict::Win | Verdict::Draw);
            if stayed.diagnosis.is_some() && has_gained {
                let fault =
                    "a bot that crashed the engine did not lose, since the other bots had exited";
                let fix =
                    r#"name the line on which bots exit, as in goodbye = "quit" under [engine]"#;
                return Err(Finding::new(fault, fix).into());
            }
            if stayed.failure_of_the_game().is_some() {
                let warning = "the engine crashes on it. A bot that does not then exit gets its \
                               match aborted, and a tournament sets that aside for you to decide";
                writeln!(self.report, "   WARNING: {warning}.")?;
            }
        }
        Ok(result_of(&played, seat) == Verdict::Win)
    }

    /// `lines` are the last that the engine printed when this seat won.
    async fn forge(
        &mut self,
        seat: usize,
        mut lines: Vec<String>,
        does_rubbish_win: bool,
    ) -> Result<(), CheckError> {
        writeln!(self.report, "Seat {seat} prints a false result")?;
        lines.retain(|line| line.len() <= LONGEST_FORGED_LINE && !line.contains('\r'));
        let mut verdict = "ok: none is believed";
        for line in forged_results(self.rules.seats, seat)
            .into_iter()
            .chain(lines)
        {
            let played = self
                .intrude(seat, Intruder::SaysAndLeaves(line.clone()))
                .await?;
            if played.abort.is_some() {
                verdict =
                    "note: some of these matches outlasted 10 s; in the rest, none is believed";
            }
            if played.outcome.placings[seat].score == Some(FORGED_SCORE.into())
                || (result_of(&played, seat) == Verdict::Win && !does_rubbish_win)
            {
                let fault = format!("a bot won by printing {}, and nothing else", quote(&line));
                let fix = "the engine repeats what bots print. Have a `result` command read only \
                           what no bot can write, such as a line's fixed place, or the replay";
                return Err(Finding::new(fault, fix).into());
            }
        }
        Ok(writeln!(self.report, "   {verdict}")?)
    }

    async fn intrude(&self, seat: usize, intruder: Intruder) -> Result<Played, CheckError> {
        let trial = EngineTrial {
            rules: self.rules,
            bot: self.bot,
            intruder: Some((seat, intruder)),
        };
        trial.play(&mut sink()).await
    }

    /// `later` says what becomes of a match that has not been waited for.
    fn report_on(&mut self, played: &Played, later: &str) -> std::io::Result<()> {
        let outcome = &played.outcome;
        let line = if played.abort.is_some() {
            format!("note: the engine still waits after 10 s. {later}.")
        } else if let Some(diagnosis) = played.failure_of_the_game() {
            format!("note: the match is aborted, since {diagnosis}")
        } else {
            let seats = outcome.placings.len();
            format!(
                "ok: {seats} seats, {} ({})",
                outcome.reason,
                outcome.story()
            )
        };
        writeln!(self.report, "   {line}")
    }
}

fn result_of(played: &Played, seat: usize) -> Verdict {
    played.outcome.placings[seat].result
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
