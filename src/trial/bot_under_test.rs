//! Starts the bot that is being checked, and sets up its matches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_bot_process::{Bot, Launch};
use matchline_protocol::{Name, running_time};

use super::examiner::Examiner;
use crate::blocking_pool::BlockingPool;
use crate::games::{Fault, Level, Rules, Table};
use crate::runner::{
    Abort, Entry, EntryKind, Freezes, GameProcess, Journal, MatchStart, Played, ProcessSeat,
    Runner, Seat, StartOptions, house_seat,
};
use crate::uptime::Uptime;

#[derive(Clone)]
pub struct BotUnderTest {
    pub launch: Launch,
    pub name: Name,
    /// Its matches are stopped after this long, and no one reply may take longer.
    pub trial_time: Duration,
    /// Whether house bots take the other seats. Otherwise copies of the bot do.
    pub meets_house: bool,
    /// The one clock by which the whole check times it.
    pub uptime: Uptime,
    /// How the worker that runs it has stood still, if it runs on one.
    pub worker_freezes: Arc<dyn Fn(Instant) -> Freezes + Send + Sync>,
}

/// A house bot's fault has cut a match short, so that it proves nothing about the bot.
#[derive(Debug, thiserror::Error)]
#[error("the game's house bot failed ({})", .0.word())]
pub struct HouseFailed(Fault);

#[derive(Debug, thiserror::Error)]
#[error("the game is at fault, and not the bot: {diagnosis}")]
pub struct RefereeFailed {
    diagnosis: String,
    /// Whether the bot, or a copy of it, had replied or dropped out by then.
    pub has_bot_acted: bool,
}

impl BotUnderTest {
    /// Starts the bot for a match in which it has the seat `own`.
    pub fn start(&self, rules: &Rules, own: usize) -> anyhow::Result<ProcessSeat> {
        self.start_in_seat(rules, &self.players(rules.seats, own), own)
    }

    fn start_in_seat(
        &self,
        rules: &Rules,
        players: &[Name],
        seat: usize,
    ) -> anyhow::Result<ProcessSeat> {
        let mut bot = Bot::start_player(&self.launch, None)?;
        bot.announce(MatchStart::local(rules, players, seat).details());
        Ok(ProcessSeat::new(bot, rules.game))
    }

    fn players(&self, seats: usize, own: usize) -> Vec<Name> {
        let mut players: Vec<_> = (1..seats)
            .map(|number| Level::Random.player_name(number))
            .collect();
        players.insert(own, self.name.clone());
        players
    }

    /// Plays a match with `examined` in the seat `own`.
    pub async fn play(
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
            opponents.push(if self.meets_house {
                let pool = search_pool.clone();
                house_seat(rules.game, Level::Random, name, seed, pool, None)
            } else {
                Box::new(self.start_in_seat(rules, &players, seat)?)
            });
        }
        let mut seats: Vec<_> = opponents
            .iter_mut()
            .map(|seat| seat.as_mut() as &mut dyn Seat)
            .collect();
        seats.insert(own, examined);
        let mut table = Table::new(rules, &players, seed);
        let process = GameProcess::new(rules, rules.clock, &players, seed, StartOptions::default());
        let journal = Journal::default();
        let clock = Examiner::clock(rules);
        let runner = Runner::new(&mut table, clock, seats, &journal, &self.uptime);
        // This bounds a wait for the other seats. By then the examined one has had its last reply.
        let mut longest = 2 * self.trial_time;
        if rules.game.has_turns() {
            longest += Duration::from_millis(rules.clock.startup_ms);
        }
        let overtime = async {
            running_time::sleep(longest).await;
            Abort::Overtime
        };
        let played = runner.with_process(process).play_unless(overtime).await;
        let Some(diagnosis) = played.failure_of_the_game().map(String::from) else {
            let placings = &played.outcome.placings;
            return match placings.iter().find_map(|placing| placing.fault) {
                Some(fault) if self.meets_house && placings[own].fault.is_none() => {
                    Err(HouseFailed(fault).into())
                }
                _ => Ok(played),
            };
        };
        let is_the_bots = |seat| seat == own || !self.meets_house;
        let has_bot_acted = Entry::read_all(&journal.text()).flatten().any(|entry| {
            is_the_bots(entry.seat)
                && matches!(entry.kind, EntryKind::Reply(_) | EntryKind::Forfeit(..))
        });
        Err(RefereeFailed {
            diagnosis,
            has_bot_acted,
        }
        .into())
    }
}
