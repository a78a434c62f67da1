//! One match of a game's check, with honest bots or with a saboteur among them.

use matchline_bot_process::{Bot, Launch, Transcript};
use matchline_protocol::Name;

use super::advice;
use super::finding::{CheckError, Finding};
use super::saboteur::{Sabotage, Saboteur};
use crate::games::{HousePlayer, Level, Outcome, Random, Rules, Table};
use crate::runner::{GameProcess, Journal, ProcessSeat, Runner, Seat, StartOptions, launch_of};
use crate::uptime::Uptime;

#[derive(Clone, Copy)]
pub struct GameTrial<'a> {
    pub rules: &'a Rules,
    pub seed: u64,
    /// The level of the house bot in seat 0. The others play at random.
    pub level: Level,
    pub plan: Option<SabotagePlan>,
}

/// Which seat misbehaves, when, and how.
#[derive(Clone, Copy)]
pub struct SabotagePlan {
    pub seat: usize,
    pub honest_replies: usize,
    pub sabotage: Sabotage,
}

pub struct PassedTrial {
    pub outcome: Outcome,
    pub journal: String,
}

impl GameTrial<'_> {
    /// Plays the match. If `bot` is given, it plays every seat in place of the house bots.
    pub async fn play(
        self,
        bot: Option<&Launch>,
        transcript: Transcript,
    ) -> Result<PassedTrial, CheckError> {
        let Self {
            rules, seed, plan, ..
        } = self;
        let players = players(rules.seats);
        let mut bots = Vec::new();
        for (seat, name) in players.iter().enumerate() {
            bots.push(self.start_bot(bot, seat, name)?);
        }
        // A seat that has no bot is a saboteur too. Each `None` in `seats` stands for the next
        // saboteur, which can be borrowed only once all of them are made.
        let mut saboteurs = Vec::new();
        let mut seats: Vec<Option<&mut dyn Seat>> = Vec::new();
        for (seat, bot) in bots.iter_mut().enumerate() {
            match plan.filter(|plan| plan.seat == seat || bot.is_none()) {
                Some(plan) => {
                    let saboteur = Saboteur::new(bot.as_mut(), plan.honest_replies, plan.sabotage);
                    saboteurs.push(saboteur);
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
        let process = GameProcess::new(rules, rules.clock, &players, seed, options);
        let journal = Journal::default();
        let uptime = Uptime::start()?;
        let played = Runner::new(&mut table, rules.clock, seats, &journal, &uptime)
            .with_process(process)
            .play()
            .await;
        if let Some(fault) = played.diagnosis {
            return Err(Finding::new(fault, fix_for_referee(plan)).into());
        }
        let is_house = bot.is_none();
        for (seat, (placing, bot)) in played.outcome.placings.iter().zip(&mut bots).enumerate() {
            if let (Some(detail), Some(bot)) = (&placing.detail, bot)
                && plan.is_none_or(|plan| plan.seat != seat)
            {
                let exit = bot.bot.stop_after_bad_reply().await;
                let news = if exit.is_worth_reporting() {
                    format!("; it {exit}")
                } else {
                    String::new()
                };
                let who = if is_house {
                    self.level_in(seat).player_name(1).to_string()
                } else {
                    "the bot".into()
                };
                let fault = format!("{who} in seat {seat} {detail}{news}");
                let fix = if plan.is_none() && exit.failed() {
                    advice::for_exit(exit)
                } else {
                    fix_for_bot(plan)
                };
                return Err(Finding::new(fault, fix).into());
            }
        }
        Ok(PassedTrial {
            outcome: played.outcome,
            journal: journal.text().clone(),
        })
    }

    fn level_in(self, seat: usize) -> Level {
        if seat == 0 { self.level } else { Level::Random }
    }

    /// `None` if no bot was given, and the game has no house bot that is a program.
    pub fn start_bot(
        self,
        bot: Option<&Launch>,
        seat: usize,
        name: &Name,
    ) -> Result<Option<ProcessSeat>, Finding> {
        let game = self.rules.game;
        let random = Random::new(self.seed, name.as_str());
        let launch = match (bot, game.source.house(self.level_in(seat), random)) {
            (Some(launch), _) => launch.clone(),
            (None, Some(HousePlayer::Command(command))) => launch_of(command),
            (None, _) => return Ok(None),
        };
        let fix =
            "make the bot's command run by hand; that of a house bot runs in the game's folder";
        let bot = Bot::start(&launch, None).map_err(|why| Finding::new(format!("{why:#}"), fix))?;
        Ok(Some(ProcessSeat::new(bot, game)))
    }
}

pub fn players(seats: usize) -> Vec<Name> {
    (0..seats)
        .map(|seat| Name::resembling(&format!("seat{seat}"), 1))
        .collect()
}

fn fix_for_referee(plan: Option<SabotagePlan>) -> &'static str {
    match plan.map(|plan| plan.sabotage) {
        None => {
            "mend the referee as the fault says: for each line that it reads, it prints one step \
             as a line of JSON"
        }
        Some(Sabotage::Rubbish(_) | Sabotage::Number(_)) => concat!(
            "check each reply before you use it, ",
            r#"and answer a bad one with {"reject":{"SEAT":"why"}}"#
        ),
        Some(Sabotage::LongLine) => {
            "a reply may fill line_bytes, whatever that is set to; reject a long reply, or cut it \
             before you pass it on"
        }
        Some(Sabotage::EmptyReply) => concat!(
            r#"a reply to {"until":""} may have no lines, "#,
            r#"and one to {"until":"WORD"} only that word; reject it"#
        ),
        Some(Sabotage::TimeOut | Sabotage::Drop) => concat!(
            r#"with faults = "referee", any seat's entry in `replies` "#,
            r#"may be {"fault":…} with no lines, asked or not; "#,
            r#"after an ask with `within`, it may be {"late":true}, which cannot be rejected"#
        ),
    }
}

fn fix_for_bot(plan: Option<SabotagePlan>) -> &'static str {
    match plan {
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
