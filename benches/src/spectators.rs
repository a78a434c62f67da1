//! A crowd on the site. Each follows the live stream, and asks for a live match's frames as often as the viewer does.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::load::Client;
use crate::target::Target;

const POLL: Duration = Duration::from_millis(500);

pub async fn during(server: &Target, count: u32, work: impl Future<Output = Result<f64>>) -> Result<f64> {
    let mut player = Client::connect(&server.address("lobby")?, None).await?;
    player.send(b"@play pentago vs=house-random opening=8\n").await?;
    player.until(b"@start").await?;
    let id = str::from_utf8(&player.line)?.split([' ', '=']).nth(2).context("no match")?.to_owned();
    let mut crowd = JoinSet::new();
    for number in 0..count {
        crowd.spawn(watch(server.address("web")?, id.clone(), POLL * number / count));
    }
    tokio::select! {
        rate = work => rate,
        Some(stopped) = crowd.join_next() => stopped?.and(Err(anyhow::anyhow!("the site closed a connection"))),
    }
}

async fn watch(address: String, id: String, offset: Duration) -> Result<()> {
    tokio::time::sleep(offset).await;
    let (mut live, mut frames) = (TcpStream::connect(&address).await?, TcpStream::connect(&address).await?);
    live.write_all(b"GET /api/live HTTP/1.1\r\n\r\n").await?;
    let ((mut answers, mut requests), mut sinks) = (frames.split(), (tokio::io::sink(), tokio::io::sink()));
    let request = format!("GET /api/matches/{id}/frames HTTP/1.1\r\n\r\n");
    let poll = async {
        while requests.write_all(request.as_bytes()).await.is_ok() {
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::select! {
        _ = tokio::io::copy(&mut live, &mut sinks.0) => {}
        _ = tokio::io::copy(&mut answers, &mut sinks.1) => {}
        () = poll => {}
    }
    Ok(())
}
