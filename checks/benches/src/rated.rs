//! Pentago in which each client plays by itself, so that the server may pair it with anyone.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;
use tokio::task::JoinSet;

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

/// Clients that play one game after another, until it is dropped.
pub struct Crowd {
    clients: JoinSet<Result<()>>,
    replies: Arc<AtomicU64>,
}

impl Crowd {
    pub async fn enter(server: &Target, players: Players, size: u64) -> Result<Self> {
        let first = CLIENTS.fetch_add(size, Relaxed);
        let address = server.address("lobby")?;
        let connect = async |number| {
            let mut client = Client::connect(&address, None).await?;
            if let Players::Rated = players {
                let name = format!("bot{number}");
                client.register_and_become_resumable(&name).await?;
            }
            anyhow::Ok((number, client))
        };
        let replies = Arc::new(AtomicU64::new(0));
        let mut clients = JoinSet::new();
        for (number, client) in try_join_all((first..first + size).map(connect)).await? {
            clients.spawn(play(client, players, number, replies.clone()));
        }
        Ok(Self { clients, replies })
    }

    /// Returns how many replies it has sent in all.
    pub async fn play_for(&mut self, time: Duration) -> Result<u64> {
        if let Ok(Some(failed)) = tokio::time::timeout(time, self.clients.join_next()).await {
            failed??;
        }
        Ok(self.replies.load(Relaxed))
    }
}

pub async fn replies_a_second(
    server: &Target,
    players: Players,
    matches: u64,
    duration: Duration,
) -> Result<f64> {
    let mut crowd = Crowd::enter(server, players, 2 * matches).await?;
    let before = crowd.play_for(WARM_UP).await?;
    let after = crowd.play_for(duration).await?;
    drop(crowd);
    tokio::time::sleep(WARM_UP / 2).await;
    Ok((after - before) as f64 / duration.as_secs_f64())
}

/// Returns only on an error.
async fn play(
    mut client: Client,
    players: Players,
    number: u64,
    replies: Arc<AtomicU64>,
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
            replies.fetch_add(1, Relaxed);
            client.send(&random.pentago_move(&board)?).await?;
        }
    }
}
