//! One match of an engine's check, with honest bots or with an intruder among them.

use std::io::Write;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_bot_process::{Launch, Transcript};
use matchline_protocol::running_time;
use tempfile::NamedTempFile;

use super::finding::{CheckError, Finding};
use super::freezes::again_if_frozen;
use super::game_trial::{GameTrial, players};
use crate::games::{Level, Rules, Table};
use crate::runner::{
    Abort, GameProcess, Input, Journal, Occupant, Played, ProcessSeat, Runner, Seat, StartOptions,
};
use crate::uptime::Uptime;

/// How long a match with an intruder is waited for.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct EngineTrial<'a> {
    pub rules: &'a Rules,
    /// If this is given, it plays in place of the house bots. Without either, seats leave at once.
    pub bot: Option<&'a Launch>,
    pub intruder: Option<(usize, Intruder)>,
}

/// A seat that does one wrong thing.
#[derive(Clone)]
pub enum Intruder {
    Leaves,
    KeepsSilent,
    SaysAndLeaves(String),
    SaysAndStays(String),
}

impl Seat for Intruder {
    fn send(&mut self, _lines: &str, _prompted: bool) {}

    fn poll(&mut self, _cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        let (input, next) = match self.clone() {
            Self::Leaves if asked => (Input::program_ended(), Self::Leaves),
            Self::SaysAndLeaves(line) if asked => (Input::Line(line), Self::Leaves),
            Self::SaysAndStays(line) if asked => (Input::Line(line), Self::KeepsSilent),
            _ => return Poll::Pending,
        };
        *self = next;
        Poll::Ready(input)
    }
}

impl EngineTrial<'_> {
    /// Writes the engine's command, lines and output to `conversation`.
    pub async fn play(&self, conversation: &mut dyn Write) -> Result<Played, CheckError> {
        again_if_frozen(async || {
            let played = self.try_to_play(conversation).await?;
            Ok((!played.was_frozen()).then_some(played))
        })
        .await
    }

    async fn try_to_play(&self, conversation: &mut dyn Write) -> Result<Played, CheckError> {
        let rules = self.rules;
        let trial = GameTrial {
            rules,
            seed: 1,
            level: Level::Strong,
            plan: None,
        };
        let players = players(rules.seats);
        let mut holders: Vec<Occupant<ProcessSeat>> = Vec::new();
        for (seat, name) in players.iter().enumerate() {
            holders.push(match &self.intruder {
                Some((own, intruder)) if *own == seat => {
                    Occupant::House(Box::new(intruder.clone()))
                }
                _ => match trial.start_bot(self.bot, seat, name)? {
                    Some(bot) => Occupant::Player(bot),
                    None => Occupant::House(Box::new(Intruder::Leaves)),
                },
            });
        }
        let log = NamedTempFile::new()?;
        let options = StartOptions {
            transcript: Some(Transcript::create(log.path())?),
            ..StartOptions::default()
        };
        let process = GameProcess::new(rules, rules.clock, &players, trial.seed, options);
        let mut table = Table::new(rules, &players, trial.seed);
        let seats = Occupant::seats(&mut holders);
        let (journal, uptime) = (Journal::default(), Uptime::start()?);
        let runner = Runner::new(&mut table, rules.clock, seats, &journal, &uptime);
        let impatience = async {
            match self.intruder {
                Some(_) => running_time::sleep(PATIENCE).await,
                None => std::future::pending().await,
            }
            Abort::Overtime
        };
        let played = runner.with_process(process).play_unless(impatience).await;
        std::io::copy(&mut log.reopen()?, conversation)?;
        for holder in &mut holders {
            if let Occupant::Player(seat) = holder
                && !seat.has_spoken
                && let exit = seat.bot.stop().await
                && exit.failed()
            {
                let fix = "make its command run by hand; a house bot's runs in the game's folder";
                return Err(Finding::new(format!("a bot {exit}"), fix).into());
            }
        }
        Ok(played)
    }
}
