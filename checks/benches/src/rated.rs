//! Pentago in which each client plays by itself, so that the server may pair it with anyone.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::client::Client;
use crate::load::WARM_UP;
use crate::random::CheapRandom;
use crate::target::Target;

static CLIENTS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy)]
pub enum Players {
    /// Registered and resumable, in the public queue.
    Rated,
    GuestsInRooms,
}

pub async fn replies_a_second(
    server: &Target,
    players: Players,
    matches: u64,
    duration: Duration,
) -> Result<f64> {
    let first = CLIENTS.fetch_add(2 * matches, Relaxed);
    let address = server.address("lobby")?;
    let enter = |number: u64| {
        let address = address.clone();
        tokio::spawn(async move {
            let mut client = Client::connect(&address, None).await?;
            if let Players::Rated = players {
                client
                    .register_and_become_resumable(&format!("bot{number}"))
                    .await?;
            }
            anyhow::Ok((number, client))
        })
    };
    let mut clients = Vec::new();
    for entering in (first..first + 2 * matches).map(enter).collect::<Vec<_>>() {
        clients.push(entering.await??);
    }
    let start = Instant::now() + WARM_UP;
    let play = |(number, client)| {
        tokio::spawn(async move {
            let mut replies = 0;
            let games = play(client, players, number, start, &mut replies);
            let end = start + duration;
            if let Ok(Err(error)) = tokio::time::timeout_at(end.into(), games).await {
                return Err(error);
            }
            Ok(replies)
        })
    };
    let mut replies = 0;
    for playing in clients.into_iter().map(play).collect::<Vec<_>>() {
        replies += playing.await??;
    }
    tokio::time::sleep(WARM_UP / 2).await;
    Ok(replies as f64 / duration.as_secs_f64())
}

/// Plays one game after another, and returns only on an error.
async fn play(
    mut client: Client,
    players: Players,
    number: u64,
    start: Instant,
    replies: &mut u64,
) -> Result<()> {
    let command = match players {
        Players::Rated => "@play pentago\n".into(),
        Players::GuestsInRooms => format!("@play pentago room=guests{}\n", number / 2),
    };
    let mut random = CheapRandom(number);
    loop {
        client.send(command.as_bytes()).await?;
        client.until(b"@start").await?;
        while let Some(board) = client.board().await? {
            if Instant::now() > start {
                *replies += 1;
            }
            client.send(&random.pentago_move(&board)?).await?;
        }
    }
}
