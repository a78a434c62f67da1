//! Takes a game's referee through good matches and bad ones, and names the first thing that it gets
//! wrong.

use std::io::Write;

use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::Name;
use tempfile::NamedTempFile;

use super::examiner::Finding;
use super::saboteur::{Sabotage, Saboteur};
use crate::games::{Game, House, Level, Outcome, Random, Rules, Settings, Table};
use crate::runner::{
    Entry, EntryKind, Journal, ProcessSeat, RefereeProcess, Runner, Seat, StartOptions, launch_of,
    rerun,
};
use crate::uptime::Uptime;

/// A saboteur strikes at once, or after this many replies of its bot's.
const HONEST_REPLIES: usize = 2;

pub struct GameCheck<W> {
    /// Plays every seat, in place of the house bots.
    pub bot: Option<Launch>,
    /// Whether the conversation of the first match, and of one that fails, is printed.
    pub shows_conversation: bool,
    pub report: W,
}

#[derive(Clone, Copy)]
struct Trial<'a> {
    rules: &'a Rules,
    seed: u64,
    /// Of seat 0. The others are random.
    level: Level,
    plot: Option<Plot>,
}

#[derive(Clone, Copy)]
struct Plot {
    seat: usize,
    honest_replies: usize,
    sabotage: Sabotage,
}

struct Passed {
    outcome: Outcome,
    journal: String,
}

/// Says whether the game passed.
pub async fn check_game(
    game: &'static Game,
    settings: Settings,
    mut check: GameCheck<impl Write>,
) -> anyhow::Result<bool> {
    let has_seats = settings.value("seats").is_some();
    let usual = Rules::new(game, settings)?;
    let fullest = if has_seats {
        usual.seats
    } else {
        *game.seats.end()
    };
    let fullest = usual.with_seats(fullest)?;
    let Err(error) = check.run(&usual, &fullest).await else {
        writeln!(
            check.report,
            "\nPASS: the referee of {} saw every match through.",
            game.name
        )?;
        return Ok(true);
    };
    let Finding { fault, fix } = error.downcast()?;
    writeln!(check.report, "\nFAULT: {fault}\nFIX: {fix}")?;
    if !check.shows_conversation {
        writeln!(check.report, "Add --show to see the conversation.")?;
    }
    Ok(false)
}

impl<W: Write> GameCheck<W> {
    /// What the game gets wrong is a [`Finding`]. Any other error is the checker's own.
    async fn run(&mut self, usual: &Rules, fullest: &Rules) -> anyhow::Result<()> {
        let has_bots = self.bot.is_some() || usual.game.engine.has_house();
        if has_bots {
            self.play_whole_matches(usual, fullest).await?;
        } else {
            writeln!(
                self.report,
                "Note: with no house bot, no whole match is played. Give a bot as -- COMMAND."
            )?;
        }
        for sabotage in Sabotage::ALL {
            writeln!(self.report, "A seat {sabotage}")?;
            for (rules, seat, honest_replies) in
                [(usual, 0, 0), (fullest, fullest.seats - 1, HONEST_REPLIES)]
            {
                let plot = Some(Plot {
                    seat,
                    honest_replies,
                    sabotage,
                });
                let passed = self
                    .play(
                        Trial {
                            rules,
                            seed: 4,
                            level: Level::Random,
                            plot,
                        },
                        false,
                    )
                    .await?;
                self.tell(&passed)?;
            }
        }
        Ok(())
    }

    async fn play_whole_matches(&mut self, usual: &Rules, fullest: &Rules) -> anyhow::Result<()> {
        writeln!(self.report, "Whole matches")?;
        let first = Trial {
            rules: usual,
            seed: 1,
            level: Level::Random,
            plot: None,
        };
        let passed = self.play(first, self.shows_conversation).await?;
        self.tell(&passed)?;
        for trial in [
            Trial {
                seed: 2,
                level: Level::Strong,
                ..first
            },
            Trial {
                seed: 3,
                rules: fullest,
                ..first
            },
        ] {
            let passed = self.play(trial, false).await?;
            self.tell(&passed)?;
        }

        writeln!(self.report, "The first seed again")?;
        let rerun = rerun(usual, &players(usual.seats), first.seed, &passed.journal).await;
        let verdict = if !rerun.is_ok_and(|rerun| rerun.first_difference.is_none()) {
            "WARNING: one seed gave two different matches, though the replies were the same. Let \
             the referee draw all that is random from the seed, or `replay --verify` cannot \
             confirm a result."
        } else if replies(&self.play(first, false).await?.journal) != replies(&passed.journal) {
            "WARNING: one seed gave two different matches, because the bots chose differently. Let \
             house bots draw from the number in MATCHLINE_SEED."
        } else {
            "ok: the same match"
        };
        Ok(writeln!(self.report, "   {verdict}")?)
    }

    fn tell(&mut self, Passed { outcome, .. }: &Passed) -> std::io::Result<()> {
        writeln!(
            self.report,
            "   ok: {} seats, {} ({})",
            outcome.placings.len(),
            outcome.reason,
            outcome.text
        )
    }

    async fn play(&mut self, trial: Trial<'_>, shows_if_passed: bool) -> anyhow::Result<Passed> {
        let conversation = NamedTempFile::new()?;
        let played = self
            .play_recorded(trial, Transcript::create(conversation.path())?)
            .await;
        if shows_if_passed || (self.shows_conversation && played.is_err()) {
            writeln!(
                self.report,
                "   (seconds; < goes to the referee, > comes from it, and ! is its stderr)"
            )?;
            std::io::copy(&mut conversation.reopen()?, &mut self.report)?;
        }
        played
    }

    async fn play_recorded(
        &self,
        trial: Trial<'_>,
        transcript: Transcript,
    ) -> anyhow::Result<Passed> {
        let Trial {
            rules, seed, plot, ..
        } = trial;
        let players = players(rules.seats);
        let mut bots = Vec::new();
        for (seat, name) in players.iter().enumerate() {
            bots.push(self.start_bot(trial, seat, name)?);
        }
        let mut saboteurs = Vec::new();
        let mut seats: Vec<Option<&mut dyn Seat>> = Vec::new();
        for (seat, bot) in bots.iter_mut().enumerate() {
            match plot.filter(|plot| plot.seat == seat || bot.is_none()) {
                Some(plot) => {
                    saboteurs.push(Saboteur::new(
                        bot.as_mut(),
                        plot.honest_replies,
                        plot.sabotage,
                    ));
                    seats.push(None);
                }
                None => seats.push(bot.as_mut().map(|bot| bot as &mut dyn Seat)),
            }
        }
        let mut saboteurs = saboteurs
            .iter_mut()
            .map(|saboteur| saboteur as &mut dyn Seat);
        let seats = seats
            .into_iter()
            .filter_map(|seat| seat.or_else(|| saboteurs.next()))
            .collect();

        let mut table = Table::new(rules, &players, seed);
        let options = StartOptions {
            transcript: Some(transcript),
            ..Default::default()
        };
        let referee = RefereeProcess::new(rules, rules.clock, &players, seed, options);
        let journal = Journal::default();
        let uptime = Uptime::start()?;
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &uptime)
            .with_referee(referee)
            .play()
            .await;
        if let Some(fault) = played.diagnosis {
            return Err(Finding {
                fault,
                fix: cure_for_referee(plot).into(),
            }
            .into());
        }
        for (seat, (placing, bot)) in played.outcome.placings.iter().zip(&mut bots).enumerate() {
            if let (Some(detail), Some(bot)) = (&placing.detail, bot)
                && plot.is_none_or(|plot| plot.seat != seat)
            {
                let exit = bot.bot.stop_after_bad_reply().await;
                let news = if exit.has_news() {
                    format!("; it {exit}")
                } else {
                    String::new()
                };
                let fault = format!("the bot in seat {seat} {detail}{news}");
                return Err(Finding {
                    fault,
                    fix: cure_for_bot(plot).into(),
                }
                .into());
            }
        }
        Ok(Passed {
            outcome: played.outcome,
            journal: journal.text().clone(),
        })
    }

    fn start_bot(
        &self,
        trial: Trial<'_>,
        seat: usize,
        name: &Name,
    ) -> anyhow::Result<Option<ProcessSeat>> {
        let game = trial.rules.game;
        let level = if seat == 0 {
            trial.level
        } else {
            Level::Random
        };
        let launch = match (
            &self.bot,
            game.engine
                .house(level, Random::new(trial.seed, name.as_str())),
        ) {
            (Some(launch), _) => launch.clone(),
            (None, Some(House::Command(command))) => launch_of(command),
            (None, _) => return Ok(None),
        };
        let fix =
            "make the bot's command run by hand; that of a house bot runs in the game's folder";
        let bot = Bot::start(&launch, None).map_err(|why| Finding {
            fault: format!("{why:#}"),
            fix: fix.into(),
        })?;
        Ok(Some(ProcessSeat::new(bot, game)))
    }
}

fn players(seats: usize) -> Vec<Name> {
    (0..seats)
        .map(|seat| Name::resembling(&format!("seat{seat}"), 1))
        .collect()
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

fn cure_for_referee(plot: Option<Plot>) -> &'static str {
    match plot.map(|plot| plot.sabotage) {
        None => {
            "mend the referee as the fault says: for each line that it reads, it prints one step \
             as a line of JSON"
        }
        Some(Sabotage::Rubbish(_)) => {
            r#"check each reply before you use it, and answer a bad one with {"reject":{"SEAT":"why"}}"#
        }
        Some(Sabotage::LongLine) => {
            "a reply may fill line_bytes, whatever that is set to; reject a long reply, or cut it \
             before you pass it on"
        }
        Some(Sabotage::EmptyReply) => {
            r#"a reply to {"until":""} may have no lines, and one to {"until":"WORD"} only that word; reject it"#
        }
        Some(Sabotage::TimeOut | Sabotage::Drop) => {
            r#"with faults = "referee", any seat's entry in `replies` may be {"fault":…} with no lines, asked or not"#
        }
    }
}

fn cure_for_bot(plot: Option<Plot>) -> &'static str {
    match plot {
        None => {
            "the bot must read the lines that the referee sends, answer each ask with a legal \
             reply, and flush"
        }
        Some(_) => {
            "send the other seats only what they can read, also after a fault; reject rubbish, and \
             do not pass it on"
        }
    }
}
