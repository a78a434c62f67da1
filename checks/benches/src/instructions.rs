//! Counts the server's instructions for each reply of Pentago. Unlike a rate, that hardly depends
//! on what else the machine is doing.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::rated::{Crowd, Players};
use crate::target::Target;

const CLIENTS: u64 = 100;
/// The shorter run is taken off the longer, and with it the cost of starting and stopping.
const REPLIES: [u64; 2] = [10_000, 70_000];

pub async fn measure() -> Result<()> {
    for (players, name, budget) in [
        (Players::GuestsInRooms, "guests", 9_000),
        (Players::Rated, "rated", 13_000),
    ] {
        let short = count(players, name, REPLIES[0]).await?;
        let long = count(players, name, REPLIES[1]).await?;
        let each = (long.instructions - short.instructions) / (long.replies - short.replies);
        println!("instructions a reply, {CLIENTS} clients, {name}: {each} (budget {budget})");
    }
    Ok(())
}

struct Count {
    instructions: u64,
    replies: u64,
}

/// Leaves the profile beside this program, for `callgrind_annotate`.
async fn count(players: Players, name: &str, least_replies: u64) -> Result<Count> {
    let profile = std::env::current_exe()?.with_file_name(format!("{name}.callgrind"));
    let output = format!("--callgrind-out-file={}", profile.display());
    let mut server = Target::server_under(&["valgrind", "--tool=callgrind", &output])?;
    let mut crowd = Crowd::enter(&server, players, CLIENTS).await?;
    let mut replies = 0;
    while replies < least_replies {
        replies = crowd.play_for(Duration::from_millis(10)).await?;
    }
    drop(crowd);
    server.stop()?;
    let profile = std::fs::read_to_string(profile)?;
    let total = profile.lines().find_map(|it| it.strip_prefix("totals: "));
    Ok(Count {
        instructions: total.context("the profile has no total")?.parse()?,
        replies,
    })
}
