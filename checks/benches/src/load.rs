//! The load generator. One task has all the seats of a match, so it can time a reply against the
//! next prompt.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::client::{Client, connector};
use crate::random::CheapRandom;
use crate::target::{GREETING, ORDER, TICKS, Target};

pub const WARM_UP: Duration = Duration::from_millis(500);
static ROOMS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub struct PentagoLoad {
    pub matches: usize,
    /// The mean pause before each reply.
    pub thinking: Duration,
    pub tls: bool,
    pub settings: &'static str,
}

pub struct Measured {
    pub replies_a_second: f64,
    /// From a reply to the next prompt of its match.
    pub p99: Duration,
    pub longest: Duration,
    pub faults: usize,
}

#[derive(Default)]
struct MatchTally {
    waits: Vec<Duration>,
    replies: usize,
    faults: usize,
}

impl PentagoLoad {
    pub fn of(matches: usize) -> Self {
        Self {
            matches,
            thinking: Duration::ZERO,
            tls: false,
            settings: "",
        }
    }

    /// Random legal moves, in one game after another.
    pub async fn run(self, target: &Target, duration: Duration) -> Result<Measured> {
        let tls = self.tls.then(|| connector(target)).transpose()?;
        let address = target.address(if self.tls { "tls" } else { "lobby" })?;
        let mut pairs = Vec::new();
        for _ in 0..self.matches {
            pairs.push([
                Client::connect(&address, tls.as_ref()).await?,
                Client::connect(&address, tls.as_ref()).await?,
            ]);
        }
        let window = Instant::now() + WARM_UP..Instant::now() + WARM_UP + duration;
        let play = |pair| {
            let window = window.clone();
            tokio::spawn(async move {
                let mut tally = MatchTally::default();
                let end = window.end.into();
                // The games go on until the window ends, unless one fails.
                let games = self.play(pair, window.start, &mut tally);
                if let Ok(Err(error)) = tokio::time::timeout_at(end, games).await {
                    return Err(error);
                }
                Ok(tally)
            })
        };
        let mut waits = Vec::new();
        let mut replies = 0;
        let mut faults = 0;
        for task in pairs.into_iter().map(play).collect::<Vec<_>>() {
            let tally = task.await??;
            waits.extend(tally.waits);
            replies += tally.replies;
            faults += tally.faults;
        }
        waits.sort_unstable();
        // The server gets time to store the matches that were cut off.
        tokio::time::sleep(WARM_UP / 2).await;
        Ok(Measured {
            replies_a_second: replies as f64 / duration.as_secs_f64(),
            p99: waits[waits.len() * 99 / 100],
            longest: waits[waits.len() - 1],
            faults,
        })
    }

    async fn play(
        self,
        mut pair: [Client; 2],
        counting_from: Instant,
        tally: &mut MatchTally,
    ) -> Result<()> {
        let room = ROOMS.fetch_add(1, Relaxed);
        let command = format!("@play pentago room=r{room} {}\n", self.settings);
        let mut random = CheapRandom(room);
        loop {
            let mut mover = seat_all(&mut pair, &command).await?;
            let mut replied = None::<Instant>;
            while let Some(board) = pair[mover].board().await? {
                if Instant::now() > counting_from {
                    tally.replies += 1;
                    tally.waits.extend(replied.map(|replied| replied.elapsed()));
                }
                if !self.thinking.is_zero() {
                    let factor = random.below(2000) as f64 / 1000.0;
                    tokio::time::sleep(self.thinking.mul_f64(factor)).await;
                }
                let reply = random.pentago_move(&board)?;
                replied = Some(Instant::now());
                pair[mover].send(&reply).await?;
                mover = 1 - mover;
            }
            pair[1 - mover].until(b"@end").await?;
            tally.faults += pair
                .iter()
                .filter(|client| client.line_contains(b" fault="))
                .count();
        }
    }
}

/// Ticks a second in one battle of six tanks that spin in place.
pub async fn battle(target: &Target) -> Result<f64> {
    let mut tanks = Vec::new();
    for _ in 0..6 {
        tanks.push(Client::connect(&target.address("lobby")?, None).await?);
    }
    let command = format!(
        "@play tankode seats=6 idle=0 room=r{}\n",
        ROOMS.fetch_add(1, Relaxed)
    );
    let fight = async move {
        seat_all(&mut tanks, &command).await?;
        let start = Instant::now();
        for tank in &mut tanks {
            tank.send(GREETING).await?;
        }
        for _ in 0..TICKS {
            for tank in &mut tanks {
                tank.until(b"1/1 ").await?;
                tank.send(ORDER).await?;
            }
        }
        Ok(f64::from(TICKS) / start.elapsed().as_secs_f64())
    };
    tokio::spawn(fight).await?
}

/// Sends the command from every client, and returns the index of the one in seat 0.
async fn seat_all(clients: &mut [Client], command: &str) -> Result<usize> {
    for client in clients.iter_mut() {
        client.send(command.as_bytes()).await?;
    }
    for client in clients.iter_mut() {
        client.until(b"@start").await?;
    }
    clients
        .iter()
        .position(|client| client.line_contains(b" seat=0 "))
        .context("nobody is first")
}
