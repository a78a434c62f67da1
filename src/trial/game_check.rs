//! Takes a game's referee through good matches and bad ones, and names the first thing that it gets
//! wrong.

use std::io::Write;

use matchline_bot_process::{Launch, Transcript};
use tempfile::NamedTempFile;

use super::engine_check::EngineCheck;
use super::finding::CheckError;
use super::game_trial::{GameTrial, PassedTrial, SabotagePlan, players};
use super::saboteur::Sabotage;
use super::series_check::{KnownMatch, check_house_in_series, check_in_series};
use crate::games::{Game, Level, Reuse, Rules, Settings};
use crate::runner::{Entry, EntryKind, StartOptions, rerun};

/// In the second match of each sabotage, the saboteur lets its bot make this many replies first.
const HONEST_REPLIES: usize = 2;

pub struct GameCheck<W> {
    /// If this is given, it plays every seat in place of the house bots.
    pub bot: Option<Launch>,
    /// Whether the conversation of the first match, and of one that fails, is printed.
    pub shows_conversation: bool,
    pub report: W,
}

/// Says whether the game passed.
pub async fn check_game(
    game: &'static Game,
    settings: Settings,
    mut check: GameCheck<impl Write>,
) -> anyhow::Result<bool> {
    let seats_are_set = settings.value("seats").is_some();
    let usual = Rules::new(game, settings)?;
    let most_seats = if seats_are_set {
        usual.seats
    } else {
        *game.seats.end()
    };
    let fullest = usual.with_seats(most_seats)?;
    let finding = match check.run(&usual, &fullest).await {
        Ok(()) => {
            let name = game.name;
            let verdict = if game.has_turns() {
                format!("the referee of {name} saw every match through")
            } else {
                format!("the engine of {name} gave no result that a bot had made up")
            };
            writeln!(check.report, "\nPASS: {verdict}.")?;
            return Ok(true);
        }
        Err(CheckError::Found(finding)) => finding,
        Err(CheckError::Failed(error)) => return Err(error),
    };
    writeln!(check.report, "\n{finding}")?;
    if !check.shows_conversation {
        writeln!(check.report, "Add --show to see the conversation.")?;
    }
    Ok(false)
}

impl<W: Write> GameCheck<W> {
    async fn run(&mut self, usual: &Rules, fullest: &Rules) -> Result<(), CheckError> {
        let has_bots = self.bot.is_some() || usual.game.source.has_house();
        if !has_bots {
            writeln!(
                self.report,
                "Note: with no house bot, no whole match is played. Give a bot as -- COMMAND."
            )?;
        }
        if !usual.game.has_turns() {
            let mut check = EngineCheck {
                rules: usual,
                bot: self.bot.as_ref(),
                shows_conversation: self.shows_conversation,
                report: &mut self.report,
            };
            return check.run(fullest.seats).await;
        }
        if has_bots {
            self.play_whole_matches(usual, fullest).await?;
        }
        for sabotage in Sabotage::ALL {
            writeln!(self.report, "A seat {sabotage}")?;
            let at_once = SabotagePlan {
                seat: 0,
                honest_replies: 0,
                sabotage,
            };
            let later = SabotagePlan {
                seat: fullest.seats - 1,
                honest_replies: HONEST_REPLIES,
                sabotage,
            };
            for (rules, plan) in [(usual, at_once), (fullest, later)] {
                let trial = GameTrial {
                    rules,
                    seed: 4,
                    level: Level::Random,
                    plan: Some(plan),
                };
                let passed = self.play(trial, false).await?;
                self.report_pass(&passed)?;
            }
        }
        Ok(())
    }

    async fn play_whole_matches(
        &mut self,
        usual: &Rules,
        fullest: &Rules,
    ) -> Result<(), CheckError> {
        writeln!(self.report, "Whole matches")?;
        let first = GameTrial {
            rules: usual,
            seed: 1,
            level: Level::Random,
            plan: None,
        };
        let passed = self.play(first, self.shows_conversation).await?;
        self.report_pass(&passed)?;
        let against_strong = GameTrial {
            seed: 2,
            level: Level::Strong,
            ..first
        };
        let at_fullest_table = GameTrial {
            seed: 3,
            rules: fullest,
            ..first
        };
        let second = self.play(against_strong, false).await?;
        self.report_pass(&second)?;
        let third = self.play(at_fullest_table, false).await?;
        self.report_pass(&third)?;

        writeln!(self.report, "The first seed again")?;
        let (players, options) = (players(usual.seats), StartOptions::default());
        let rerun = rerun(usual, &players, first.seed, &passed.journal, options).await;
        if !rerun.is_ok_and(|rerun| rerun.first_difference.is_none()) {
            let warning = "WARNING: one seed gave two different matches, though the replies were \
                           the same. Let the referee draw all that is random from the seed, or \
                           `replay --verify` cannot confirm a result.";
            return Ok(writeln!(self.report, "   {warning}")?);
        }
        let again = self.play(first, false).await?;
        let do_bots_repeat = replies(&again.journal) == replies(&passed.journal);
        let verdict = if do_bots_repeat {
            "ok: the same match"
        } else {
            "WARNING: one seed gave two different matches, because the bots chose differently. Let \
             house bots draw from the number in MATCHLINE_SEED."
        };
        writeln!(self.report, "   {verdict}")?;

        writeln!(self.report, "The first seed as in a long series")?;
        let known = KnownMatch {
            trial: first,
            journal: &passed.journal,
        };
        let earlier = KnownMatch {
            trial: at_fullest_table,
            journal: &third.journal,
        };
        check_in_series(known, earlier).await?;
        if do_bots_repeat && self.bot.is_none() && usual.reuse() != Reuse::Nothing {
            let rules = usual.with_seats(usual.seats);
            check_house_in_series(rules.map_err(anyhow::Error::from)?).await?;
        }
        Ok(writeln!(self.report, "   ok: the same match")?)
    }

    fn report_pass(&mut self, passed: &PassedTrial) -> std::io::Result<()> {
        let outcome = &passed.outcome;
        writeln!(
            self.report,
            "   ok: {} seats, {} ({})",
            outcome.placings.len(),
            outcome.reason,
            outcome.text
        )
    }

    async fn play(
        &mut self,
        trial: GameTrial<'_>,
        shows_if_passed: bool,
    ) -> Result<PassedTrial, CheckError> {
        let conversation = NamedTempFile::new()?;
        let transcript = Transcript::create(conversation.path())?;
        let played = trial.play(self.bot.as_ref(), transcript).await;
        if shows_if_passed || (self.shows_conversation && played.is_err()) {
            writeln!(
                self.report,
                "   (seconds; < goes to the referee, > comes from it, and ! is its stderr)"
            )?;
            std::io::copy(&mut conversation.reopen()?, &mut self.report)?;
        }
        played
    }
}

/// Each seat's replies in their order, whichever seat was the quicker in a round.
fn replies(journal: &str) -> Vec<(usize, &str)> {
    let mut replies = Vec::new();
    for entry in Entry::read_all(journal).flatten() {
        if let EntryKind::Reply(line) = entry.kind {
            replies.push((entry.seat, line));
        }
    }
    replies.sort_by_key(|&(seat, _)| seat);
    replies
}
