//! What stored matches cost to show. The server is started again before each figure, so that
//! nothing is cached.

use std::cell::RefCell;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::task::JoinSet;

use crate::client::Client;
use crate::comparison::{compare, median};
use crate::target::{GREETING, Target, program};

const LONG_TICKS: usize = 29_000;
/// The site asks for pages that begin at multiples of this.
const PAGE: usize = 1200;
const VISITORS: usize = 10;
const PENTAGO_GAMES: usize = 100;
/// Time for the visitors' requests to reach the server.
const HEAD_START: Duration = Duration::from_millis(20);

pub async fn measure(server: Target) -> Result<()> {
    let long = battle(&server, 16, LONG_TICKS).await?;
    let short = battle(&server, 16, LONG_TICKS / 10).await?;
    let mut visited = Vec::new();
    for _ in 0..VISITORS {
        visited.push(battle(&server, 6, LONG_TICKS).await?);
    }
    let mut games = Vec::new();
    for _ in 0..PENTAGO_GAMES {
        games.push(pentago(&server).await?);
    }

    let data = server.data.path().to_owned();
    let replay = |options: &[&str]| -> Result<f64> {
        let start = Instant::now();
        let mut command = Command::new(program("matchline")?);
        let output = command
            .args(["replay", &long.to_string(), "--data"])
            .arg(&data)
            .args(options)
            .output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(ms_since(start))
    };
    let server = RefCell::new(server);
    let fresh_site = || server.borrow_mut().restart()?.address("web");

    let whole = async |id, ticks| frames(fresh_site()?, id, 0, ticks).await;
    compare(
        "ms for all frames of 16 tanks: 29,000 ticks, 2,900",
        async || whole(long, LONG_TICKS).await,
        async || whole(short, LONG_TICKS / 10).await,
    )
    .await?;
    let last_page = LONG_TICKS - LONG_TICKS % PAGE;
    compare(
        "ms for 16 tanks and 29,000 ticks: a link to the last tick, replay --verify",
        async || frames(fresh_site()?, long, last_page, LONG_TICKS).await,
        async || replay(&["--verify"]),
    )
    .await?;
    compare(
        "us for a Pentago replay: while ten visitors open long battles, alone",
        async || pentago_replay(fresh_site()?, &games, &visited).await,
        async || pentago_replay(fresh_site()?, &games, &[]).await,
    )
    .await?;

    let file = data.join("battle.html");
    let ms = replay(&["--html", file.to_str().context("the path is not text")?])?;
    let megabytes = std::fs::metadata(file)?.len() as f64 / 1e6;
    println!(
        "a one-file replay of 16 tanks and 29,000 ticks: {megabytes:.1} MB, written in {ms:.0} ms"
    );
    Ok(())
}

fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// Opens a battle at a frame, and fetches the rest as the site does. Gives the ms that took.
async fn frames(site: String, id: u64, mut from: usize, ticks: usize) -> Result<f64> {
    let start = Instant::now();
    let mut browser = Client::connect(&site, None).await?;
    browser.fetch(&format!("/api/matches/{id}")).await?;
    // The last frame shows the end.
    while from <= ticks {
        let page = browser
            .fetch(&format!("/api/matches/{id}/frames?from={from}"))
            .await?;
        let (_, last_frame) = str::from_utf8(&page)?
            .rsplit_once(r#""tick":"#)
            .context("the battle ended early")?;
        let tick: usize = last_frame
            .split([',', '}'])
            .next()
            .context("no tick")?
            .parse()?;
        let is_over = last_frame.contains("over");
        ensure!(!is_over || tick == ticks, "the battle ended early");
        from = if is_over { tick + 1 } else { tick };
    }
    Ok(ms_since(start))
}

/// The median, in us, while a visitor fetches each of the battles.
async fn pentago_replay(site: String, games: &[u64], battles: &[u64]) -> Result<f64> {
    let mut visitors = JoinSet::new();
    for &id in battles {
        visitors.spawn(frames(site.clone(), id, 0, LONG_TICKS));
    }
    tokio::time::sleep(HEAD_START).await;
    let mut browser = Client::connect(&site, None).await?;
    let mut times = Vec::new();
    for id in games {
        let start = Instant::now();
        browser.fetch(&format!("/api/matches/{id}")).await?;
        browser.fetch(&format!("/api/matches/{id}/frames")).await?;
        times.push(1e3 * ms_since(start));
        if let Some(visit) = visitors.try_join_next() {
            visit??;
            break;
        }
    }
    Ok(median(times))
}

/// Plays a game against the house, and returns the number of the match.
async fn pentago(server: &Target) -> Result<u64> {
    let mut player = Client::connect(&server.address("lobby")?, None).await?;
    player.send(b"@play pentago vs=house-random\n").await?;
    let id = player.await_start().await?;
    while let Some(board) = player.board().await? {
        let cell = board
            .iter()
            .position(|&cell| cell == b'-')
            .context("the board is full")?;
        player
            .send(format!("{} {} 3 1\n", cell % 6, cell / 6).as_bytes())
            .await?;
    }
    Ok(id)
}

/// Plays a battle of this length, and returns the number of the match.
async fn battle(server: &Target, seats: usize, ticks: usize) -> Result<u64> {
    let mut tanks = JoinSet::new();
    for number in 0..seats {
        let mut tank = Client::connect(&server.address("lobby")?, None).await?;
        let command = format!("@play tankode room=r seats={seats} ticks={ticks} time=600000\n");
        tank.send(command.as_bytes()).await?;
        tanks.spawn(fight(tank, number));
    }
    let mut id = 0;
    for fought in tanks.join_all().await {
        id = fought?;
    }
    Ok(id)
}

/// Drives in a small circle, turns its turret and radar at random, and fires shots too weak to
/// destroy anyone.
async fn fight(mut tank: Client, number: usize) -> Result<u64> {
    let id = tank.await_start().await?;
    tank.send(GREETING).await?;
    let mut random = number as u32;
    let mut tick = 0;
    loop {
        tank.until(b"").await?;
        if tank.line.starts_with(b"@end") {
            return Ok(id);
        }
        if tank.line[0].is_ascii_digit() {
            tick += 1;
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let turret = random >> 24;
            let radar = (random >> 16) & 0xff;
            let acceleration = if tick <= 10 { 1 } else { 0 };
            let order = format!("{acceleration} 1 {turret}/255 {radar}/255 1/360\n");
            tank.send(order.as_bytes()).await?;
        }
    }
}
