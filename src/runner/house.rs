//! A house bot in a seat.

use std::task::{Context, Poll, ready};
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;
use matchline_protocol::{LONGEST_LINE, Name};

use super::folder_process::{FolderProcess, StartOptions};
use super::{Input, Pace, Seat};
use crate::blocking_pool::BlockingPool;
use crate::games::{Game, HouseBot, HousePlayer, Level, Random};

/// What a search's thread hands back: the bot itself, and its answer.
struct SearchResult {
    bot: Box<dyn HouseBot>,
    line: String,
}

/// A seat for a house bot, built in or from the game's folder. If the game has none, the seat drops
/// out as soon as it is asked. `match_id` is for a server's log.
pub fn house_seat(
    game: &Game,
    level: Level,
    name: &Name,
    seed: u64,
    search_pool: BlockingPool,
    match_id: Option<u64>,
) -> Box<dyn Seat> {
    // The same seed and name give the same play.
    match game.source.house(level, Random::new(seed, name.as_str())) {
        Some(HousePlayer::Bot(bot)) => Box::new(BuiltInBot {
            bot: Some(bot),
            search: None,
            search_pool,
        }),
        Some(HousePlayer::Command(command)) => {
            let process = FolderProcess::new(command, LONGEST_LINE, StartOptions::default());
            Box::new(FolderBot {
                match_id,
                game: game.name,
                name: name.clone(),
                process: Some(process),
                is_needed: false,
            })
        }
        None => Box::new(BuiltInBot {
            bot: None,
            search: None,
            search_pool,
        }),
    }
}

struct BuiltInBot {
    /// Absent while it searches.
    bot: Option<Box<dyn HouseBot>>,
    /// The search in progress, which yields `None` if the bot panicked.
    search: Option<BoxFuture<'static, Option<SearchResult>>>,
    search_pool: BlockingPool,
}

impl Seat for BuiltInBot {
    fn send(&mut self, lines: &str, _prompted: bool) {
        if let Some(bot) = &mut self.bot {
            for line in lines.lines() {
                bot.hear(line);
            }
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        if !asked {
            return Poll::Pending;
        }
        if let Some(mut bot) = self.bot.take_if(|bot| bot.searches()) {
            let pool = self.search_pool.clone();
            let find_answer = move || SearchResult {
                line: bot.answer(),
                bot,
            };
            self.search = Some(async move { pool.run(find_answer).await }.boxed());
        }
        let line = match &mut self.search {
            None => self.bot.as_mut().map(|bot| bot.answer()),
            Some(search) => {
                let result = ready!(search.poll_unpin(cx));
                self.search = None;
                result.map(|SearchResult { bot, line }| {
                    self.bot = Some(bot);
                    line
                })
            }
        };
        Poll::Ready(line.map_or_else(|| Input::Ended("crashed".into()), Input::Line))
    }

    fn pace(&self) -> Pace {
        Pace::Untimed
    }

    fn has_left(&self) -> bool {
        true
    }
}

/// A house bot from a game's folder. It is on the clock like any player, since nothing else bounds
/// its work.
struct FolderBot {
    match_id: Option<u64>,
    game: &'static str,
    name: Name,
    /// Absent once its output has ended.
    process: Option<FolderProcess>,
    /// Set by the first lines that it is sent. The process starts only then, so that a match that
    /// waits for a referee holds no processes.
    is_needed: bool,
}

impl FolderBot {
    /// The match does not wait for the exit status and the stderr, which only the organiser sees.
    fn log_crash(&mut self) {
        if let Some(mut bot) = self.process.take().and_then(FolderProcess::into_running) {
            let (id, game, name) = (self.match_id, self.game, self.name.clone());
            tokio::spawn(async move {
                let exit = bot.stop().await;
                for line in format!("{name} stopped before the end of its match: it {exit}").lines()
                {
                    tracing::warn!(id, game, "{line}");
                }
            });
        }
    }
}

impl Seat for FolderBot {
    fn send(&mut self, lines: &str, _prompted: bool) {
        self.is_needed = true;
        if let Some(process) = &mut self.process {
            process.send(lines);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        if !self.is_needed {
            return Poll::Pending;
        }
        let Some(process) = &mut self.process else {
            return Poll::Ready(Input::program_ended());
        };
        match ready!(process.poll_running(cx)) {
            _ if !asked => Poll::Pending,
            Ok(bot) => {
                let line = ready!(bot.poll_line(cx));
                if line.is_none() {
                    self.log_crash();
                }
                Poll::Ready(line.map_or_else(Input::program_ended, Input::Line))
            }
            Err(why) => {
                tracing::warn!(
                    id = self.match_id,
                    game = self.game,
                    "{} failed: {why}",
                    self.name
                );
                Poll::Ready(Input::Ended("could not be started".into()))
            }
        }
    }

    fn has_left(&self) -> bool {
        true
    }
}

/// The holder of a seat: a house bot, or a player of the caller's type.
pub enum Occupant<S> {
    Player(S),
    House(Box<dyn Seat>),
}

impl<S: Seat> Occupant<S> {
    pub fn seats(occupants: &mut [Self]) -> Vec<&mut dyn Seat> {
        let mut seats: Vec<&mut dyn Seat> = Vec::with_capacity(occupants.len());
        for occupant in occupants {
            seats.push(match occupant {
                Self::Player(player) => player,
                Self::House(house) => house.as_mut(),
            });
        }
        seats
    }
}
