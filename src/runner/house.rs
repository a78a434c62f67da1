//! A house bot in a seat.

use std::task::{Context, Poll, ready};

use futures::FutureExt;
use futures::future::BoxFuture;
use matchline_protocol::Name;

use super::{Input, Pace, Seat};
use crate::games::{Game, HouseBot, Level, Random};
use crate::lanes::Lanes;

/// The bot back from its thread with an answer, unless it panicked.
type Thought = Option<(Box<dyn HouseBot>, String)>;

pub struct HouseSeat {
    /// Absent while it searches.
    bot: Option<Box<dyn HouseBot>>,
    search: Option<BoxFuture<'static, Thought>>,
    thinkers: Lanes,
}

impl HouseSeat {
    /// The same seed and name give the same play.
    pub fn new(game: &Game, level: Level, name: &Name, seed: u64, thinkers: Lanes) -> Self {
        Self { bot: Some((game.house_bot)(level, Random::new(seed, name.as_str()))), search: None, thinkers }
    }
}

impl Seat for HouseSeat {
    fn send(&mut self, lines: &str, _prompted: bool) {
        if let Some(bot) = &mut self.bot {
            lines.lines().for_each(|line| _ = bot.hear(line));
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool) -> Poll<Input> {
        if !asked {
            return Poll::Pending;
        }
        if let Some(mut bot) = self.bot.take_if(|bot| bot.searches()) {
            let (thinkers, think) = (self.thinkers.clone(), move || {
                let line = bot.answer();
                (bot, line)
            });
            self.search = Some(async move { thinkers.run(think).await }.boxed());
        }
        let line = match &mut self.search {
            None => self.bot.as_mut().map(|bot| bot.answer()),
            Some(search) => {
                let (bot, line) = ready!(search.poll_unpin(cx)).unzip();
                (self.bot, self.search) = (bot, None);
                line
            }
        };
        Poll::Ready(line.map_or_else(|| Input::Ended("crashed".into()), Input::Line))
    }

    fn pace(&self) -> Pace {
        Pace::Untimed
    }
}

/// Whoever has a seat: a house bot, or a player of the caller's kind.
pub enum Occupant<S> {
    Player(S),
    House(HouseSeat),
}

impl<S: Seat> Occupant<S> {
    pub fn player(&mut self) -> Option<&mut S> {
        if let Self::Player(player) = self { Some(player) } else { None }
    }

    pub fn seats(occupants: &mut [Self]) -> Vec<&mut dyn Seat> {
        let mut seats: Vec<&mut dyn Seat> = Vec::with_capacity(occupants.len());
        for occupant in occupants {
            seats.push(match occupant {
                Self::Player(player) => player,
                Self::House(house) => house,
            });
        }
        seats
    }
}
