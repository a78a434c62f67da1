//! A crowd on the site. It sends the requests of the home page and of a live battle's page, as
//! often as a browser does.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::task::JoinSet;

use crate::client::Client;
use crate::target::{GREETING, ORDER, Target};

const HOME_POLL: Duration = Duration::from_millis(1500);
const FRAMES_POLL: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(1000 / 120);

/// Does `work` while this many visitors have the home page open, and as many watch one battle.
pub async fn during(
    server: &Target,
    count: u32,
    work: impl Future<Output = Result<f64>>,
) -> Result<f64> {
    let mut tank = Client::connect(&server.address("lobby")?, None).await?;
    tank.send(&[b"@play tankode vs=house-random seats=4 idle=0\n", GREETING].concat())
        .await?;
    let id = tank.await_start().await?;
    let mut crowd = JoinSet::new();
    crowd.spawn(drive(tank));
    let site = server.address("web")?;
    for number in 0..count {
        crowd.spawn(stay_at_home(site.clone(), HOME_POLL * number / count));
        crowd.spawn(watch(site.clone(), id, FRAMES_POLL * number / count));
    }
    tokio::select! {
        rate = work => rate,
        Some(failed) = crowd.join_next() => failed?.map(|()| 0.0),
    }
}

/// Sends orders at the pace of a battle in real time.
async fn drive(mut tank: Client) -> Result<()> {
    let mut ticks = tokio::time::interval(TICK);
    loop {
        ticks.tick().await;
        tank.send(ORDER).await?;
    }
}

async fn stay_at_home(address: String, offset: Duration) -> Result<()> {
    tokio::time::sleep(offset).await;
    let mut browser = Client::connect(&address, None).await?;
    loop {
        browser.fetch("/api/overview").await?;
        browser.fetch("/api/games").await?;
        tokio::time::sleep(HOME_POLL).await;
    }
}

async fn watch(address: String, id: u64, offset: Duration) -> Result<()> {
    tokio::time::sleep(offset).await;
    let mut browser = Client::connect(&address, None).await?;
    let mut from = 0usize;
    loop {
        let page = browser
            .fetch(&format!("/api/matches/{id}/frames?from={from}"))
            .await?;
        let total = str::from_utf8(&page)?
            .strip_prefix(r#"{"live":true"#)
            .and_then(|page| page.split(r#""total":"#).nth(1));
        from = total
            .and_then(|total| total.split(',').next())
            .context("the battle is not live")?
            .parse()?;
        tokio::time::sleep(FRAMES_POLL).await;
    }
}
