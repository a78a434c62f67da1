//! Takes a bot through a game's protocol, and names the first thing that it gets wrong.

use std::io::Write;
use std::path::Path;

use matchline_bot_process::{Launch, advice_on_layout};

use super::advice;
use super::bot_under_test::{BotUnderTest, HouseFailed};
use super::examiner::{ExamLimits, Examiner};
use super::exchange::show_exchange;
use super::finding::{CheckError, Finding};
use super::first_reply::{QUIET_TIME, check_first_reply};
use super::unprompted_match::check_unprompted_match;
use crate::games::{Fault, Game, Placing, Rules, Settings, TrialMatch};
use crate::runner::Warning;

struct BotCheck<'a, W> {
    bot: &'a BotUnderTest,
    report: W,
    /// Whether any reply in a whole match had text.
    has_spoken: bool,
}

/// One of the whole matches that the bot is to play.
struct PlannedMatch {
    seat: usize,
    rules: Rules,
}

/// Returns the bot's fault, if it has one, for the caller to add to the report. `settings` are laid
/// over those of each match.
pub async fn check(
    game: &'static Game,
    bot: &BotUnderTest,
    settings: &Settings,
    mut report: impl Write,
) -> anyhow::Result<Option<Finding>> {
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
    let mut checked = BotCheck::new(bot, &mut report).run(&matches).await;
    if let Err(CheckError::Failed(error)) = &checked
        && error.is::<HouseFailed>()
    {
        writeln!(
            report,
            "   {error}; `matchline game check` finds out why\n\n\
             The check begins again, without house bots."
        )?;
        let among_copies = BotUnderTest {
            meets_house: false,
            ..bot.clone()
        };
        checked = BotCheck::new(&among_copies, &mut report)
            .run(&matches)
            .await;
    }
    match checked {
        Ok(()) => {
            writeln!(report, "\nPASS: the bot speaks {}.", game.name)?;
            Ok(None)
        }
        Err(CheckError::Found(finding)) => {
            writeln!(report)?;
            Ok(Some(finding))
        }
        Err(CheckError::Failed(error)) => Err(error),
    }
}

impl<'a, W: Write> BotCheck<'a, W> {
    fn new(bot: &'a BotUnderTest, report: W) -> Self {
        Self {
            bot,
            report,
            has_spoken: false,
        }
    }

    async fn run(&mut self, matches: &[PlannedMatch]) -> Result<(), CheckError> {
        let first_rules = &matches[0].rules;
        writeln!(self.report, "1. Starting the bot")?;
        let is_own_name = |line: &str| (first_rules.game.tooling.own_name)(line).is_some();
        if let Err(error) = self.bot.launch.probe(QUIET_TIME / 2, is_own_name).await {
            let fix = for_failed_start(&self.bot.launch);
            return Err(Finding::new(format!("{error:#}"), fix).into());
        }

        let legend = "< goes to the bot, > comes from it";
        let has_turns = first_rules.game.has_turns();
        if has_turns {
            writeln!(self.report, "2. Its first reply ({legend})")?;
            check_first_reply(self.bot, first_rules, &mut self.report).await?;
        }

        let began = self.bot.uptime.now();
        for (PlannedMatch { seat, rules }, step) in matches.iter().zip(2 + u64::from(has_turns)..) {
            // A bot that thinks hard gets no further match, so that it is checked quickly.
            if self.bot.uptime.now() - began >= self.bot.trial_time / 3 {
                break;
            }
            let opponents = if self.bot.meets_house {
                "house bots"
            } else {
                "copies of itself"
            };
            writeln!(
                self.report,
                "{step}. A whole match in seat {seat}, against {opponents}"
            )?;
            if !has_turns {
                let report = &mut self.report;
                self.has_spoken |=
                    check_unprompted_match(self.bot, rules, *seat, step, report).await?;
                continue;
            }
            let limits = ExamLimits {
                end: began + self.bot.trial_time,
                longest_reply: self.bot.trial_time,
                may_end_input: true,
            };
            self.whole_match(rules, *seat, step, limits).await?;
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
        mut limits: ExamLimits,
    ) -> Result<(), CheckError> {
        let (mut examiner, played) = loop {
            let seat = self.bot.start(rules, own)?;
            let mut examiner = Examiner::new(seat, rules, limits, self.bot.uptime.clone());
            let played = self.bot.play(rules, &mut examiner, own, seed).await?;
            if !examiner.has_ended_input || examiner.finding.is_some() {
                break (examiner, played);
            }
            // The bot was still thinking, or had not flushed. It starts again, and is waited for.
            examiner.seat.bot.stop().await;
            limits.may_end_input = false;
        };
        let placing = &played.outcome.placings[own];
        if placing.fault == Some(Fault::BadReply) {
            examiner.seat.bot.stop_after_bad_reply().await;
        } else {
            examiner.seat.bot.stop().await;
        }
        let found_by_referee = explain(rules.game, placing, &mut examiner).await;
        if let Some(finding) = examiner.finding.take().or(found_by_referee) {
            let reply = examiner.reply.iter().map(String::as_str);
            show_exchange(&mut self.report, &examiner.prompt, reply)?;
            return Err(finding.into());
        }
        if !self.bot.meets_house
            && let Some(finding) = fault_of_a_copy(&played.outcome.placings)
        {
            return Err(finding.into());
        }
        for Warning { text, .. } in &examiner.seat.warnings {
            writeln!(self.report, "   note: {text}")?;
        }
        let replies = examiner.replies;
        let used = played.used[own];
        let ending = match played.abort {
            Some(_) => "the trial's time is up, and the match is stopped".into(),
            None => format!("the result is a {}", placing.result.word()),
        };
        writeln!(
            self.report,
            "   ok: {replies} replies in {used:.0?}; {ending}"
        )?;
        self.has_spoken |= examiner.seat.has_spoken;
        Ok(())
    }
}

fn for_failed_start(launch: &Launch) -> String {
    let words: Vec<_> = match launch {
        Launch::Program {
            path, arguments, ..
        } => {
            let words = std::iter::once(path).chain(arguments);
            words.filter_map(|word| word.to_str()).collect()
        }
        _ => Vec::new(),
    };
    advice_on_layout(Path::new("."), &words)
        .filter(|_| !words.is_empty())
        .unwrap_or("make the command run by hand, from this folder".into())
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
    let reply = examiner.reply.last().map_or("", String::as_str);
    let fault = format!("the bot {detail}");
    let unfinished = examiner.unfinished_reply();
    let exit = examiner.seat.bot.stop().await;
    let diagnosis = advice::for_garbled_line(reply)
        .or_else(|| (game.tooling.diagnose)(&examiner.prompt, reply));
    let fix = match placing.fault? {
        Fault::BadReply if exit.failed() => {
            return Some(Finding::new(
                format!("{fault}, and {exit}"),
                advice::for_exit(exit),
            ));
        }
        Fault::Disconnect | Fault::Resign => {
            return Some(Finding::new(
                format!("the bot {exit}"),
                advice::for_exit(exit),
            ));
        }
        Fault::Timeout if unfinished.is_some() => return unfinished,
        Fault::Timeout => "answer each prompt within the clock, and flush each reply",
        Fault::BadReply => diagnosis.unwrap_or(advice::CORRECT_THE_REPLY),
        // A referee's program rejects a reply for any reason, and says which.
        Fault::IllegalMove if game.has_referee_program() => {
            diagnosis.unwrap_or(advice::CORRECT_THE_REPLY)
        }
        Fault::IllegalMove => diagnosis.unwrap_or("choose among the legal moves"),
    };
    Some(Finding::new(fault, fix))
}
