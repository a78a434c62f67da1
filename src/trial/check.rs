//! Takes a bot through a game's protocol, and names the first thing that it gets wrong.

use std::io::Write;
use std::time::{Duration, Instant};

use matchline_bot_process::Launch;
use matchline_protocol::Name;

use super::advice;
use super::bot_under_test::BotUnderTest;
use super::examiner::Examiner;
use super::exchange::show_exchange;
use super::finding::{CheckError, Finding};
use super::first_reply::{QUIET_TIME, check_first_reply};
use crate::games::{Fault, Game, Placing, Rules, Settings, TrialMatch};
use crate::runner::Warning;

/// No further match is started after this long, so that a bot that thinks hard is checked quickly.
const MATCHES_TIME: Duration = Duration::from_secs(20);

struct BotCheck<'a, W> {
    bot: BotUnderTest<'a>,
    report: W,
    /// Whether any reply in a whole match had text.
    has_spoken: bool,
}

/// One of the whole matches that the bot is to play.
struct PlannedMatch {
    seat: usize,
    rules: Rules,
}

/// Says whether the bot passed. `settings` are laid over those of each match.
pub async fn check(
    game: &'static Game,
    launch: &Launch,
    name: Name,
    settings: &Settings,
    report: impl Write,
) -> anyhow::Result<bool> {
    let mut matches = Vec::new();
    for &TrialMatch {
        seat,
        settings: own_settings,
    } in game.tooling.trials
    {
        let own_settings = Settings::parse(own_settings.split_whitespace())?;
        let rules = Rules::new(game, own_settings.overlaid(settings))?;
        matches.push(PlannedMatch { seat, rules });
    }
    let mut check = BotCheck {
        bot: BotUnderTest { launch, name },
        report,
        has_spoken: false,
    };
    match check.run(&matches).await {
        Ok(()) => {
            writeln!(check.report, "\nPASS: the bot speaks {}.", game.name)?;
            Ok(true)
        }
        Err(CheckError::Found(Finding { fault, fix })) => {
            writeln!(check.report, "\nFAULT: {fault}\nFIX: {fix}")?;
            Ok(false)
        }
        Err(CheckError::Failed(error)) => Err(error),
    }
}

impl<W: Write> BotCheck<'_, W> {
    async fn run(&mut self, matches: &[PlannedMatch]) -> Result<(), CheckError> {
        let first_rules = &matches[0].rules;
        writeln!(self.report, "1. Starting the bot")?;
        let is_own_name = |line: &str| (first_rules.game.tooling.own_name)(line).is_some();
        if let Err(error) = self.bot.launch.probe(QUIET_TIME / 2, is_own_name).await {
            let fix = "make the command run by hand, from this folder";
            return Err(Finding::new(format!("{error:#}"), fix).into());
        }

        let legend = "< goes to the bot, > comes from it";
        writeln!(self.report, "2. Its first reply ({legend})")?;
        check_first_reply(&self.bot, first_rules, &mut self.report).await?;

        let began = Instant::now();
        for (PlannedMatch { seat, rules }, step) in matches.iter().zip(3..) {
            if began.elapsed() >= MATCHES_TIME {
                break;
            }
            let opponents = if rules.game.engine.has_house() {
                "house bots"
            } else {
                "copies of itself"
            };
            writeln!(
                self.report,
                "{step}. A whole match in seat {seat}, against {opponents}"
            )?;
            self.whole_match(rules, *seat, step).await?;
        }

        if !self.has_spoken && self.bot.launch.is_directory() {
            let fault = "./run never wrote an answer, in any role";
            let fix = "write the answer to the file to_server, in the bot's own directory";
            return Err(Finding::new(fault, fix).into());
        }
        if !self.has_spoken {
            writeln!(self.report, "Note: every answer was blank.")?;
        }
        Ok(())
    }

    async fn whole_match(
        &mut self,
        rules: &Rules,
        own: usize,
        seed: u64,
    ) -> Result<(), CheckError> {
        let mut examiner = Examiner::new(self.bot.start(rules, own)?, rules);
        let played = self.bot.play(rules, &mut examiner, own, seed).await?;
        let placing = &played.outcome.placings[own];
        if placing.fault == Some(Fault::BadReply) {
            examiner.seat.bot.stop_after_bad_reply().await;
        } else {
            examiner.seat.bot.stop().await;
        }
        let found_by_referee = explain(rules.game, placing, &mut examiner).await;
        if let Some(finding) = examiner.finding.take().or(found_by_referee) {
            let reply = examiner.reply.as_deref();
            show_exchange(&mut self.report, &examiner.prompt, reply)?;
            return Err(finding.into());
        }
        if !rules.game.engine.has_house()
            && let Some(finding) = fault_of_a_copy(&played.outcome.placings)
        {
            return Err(finding.into());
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
        self.has_spoken |= examiner.seat.has_spoken;
        Ok(())
    }
}

/// A copy's fault may end the match before the examined bot makes the same one. A timeout is passed
/// over, since the copies may share one core.
fn fault_of_a_copy(placings: &[Placing]) -> Option<Finding> {
    placings.iter().enumerate().find_map(|(seat, placing)| {
        let fix = match placing.fault? {
            Fault::Timeout => return None,
            Fault::Disconnect | Fault::Resign => advice::FIX_THE_ERROR,
            Fault::BadReply | Fault::IllegalMove => advice::CORRECT_THE_REPLY,
        };
        let detail = placing.detail.as_ref()?;
        Some(Finding::new(
            format!("the bot's copy in seat {seat} {detail}"),
            fix,
        ))
    })
}

/// The fault that the referee found, if any, with its likely fix.
async fn explain(game: &Game, placing: &Placing, examiner: &mut Examiner<'_>) -> Option<Finding> {
    let detail = placing.detail.as_ref()?;
    let reply = examiner.reply.as_deref().unwrap_or_default();
    let fault = format!("the bot {detail}");
    let exit = examiner.seat.bot.stop().await;
    let diagnosis = advice::for_garbled_line(reply)
        .or_else(|| (game.tooling.diagnose)(&examiner.prompt, reply));
    let fix = match placing.fault? {
        Fault::BadReply if exit.failed() => {
            let fix = exit.remedy.unwrap_or(advice::FIX_THE_ERROR);
            return Some(Finding::new(format!("{fault}, and {exit}"), fix));
        }
        Fault::Disconnect | Fault::Resign => {
            let usual_fix = if exit.failed() {
                advice::FIX_THE_ERROR
            } else {
                advice::KEEP_READING
            };
            let fix = exit.remedy.unwrap_or(usual_fix);
            return Some(Finding::new(format!("the bot {exit}"), fix));
        }
        Fault::Timeout => "answer each prompt within the clock, and flush each reply",
        Fault::BadReply => diagnosis.unwrap_or(advice::CORRECT_THE_REPLY),
        Fault::IllegalMove => diagnosis.unwrap_or("choose among the legal moves"),
    };
    Some(Finding::new(fault, fix))
}
