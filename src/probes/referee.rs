//! Times a referee with no sockets and no clocks.

use std::hint::black_box;
use std::time::Instant;

use matchline_protocol::Name;

use crate::catalogue::Catalogue;
use crate::games::{Rules, Settings, Table};

/// One tick of a battle whose tanks drive, turn and shoot, with all lines written and read. It is
/// the mean over 100 seeds, each played until the first tank is destroyed.
pub fn tankode_tick(seats: usize) -> anyhow::Result<f64> {
    const ORDERS: [&str; 4] = [
        "1 1/2 -1/3 1 1",
        "+ - 1/360 1/40 1/2",
        "-1 0 1 -0.25 0",
        "= + 0/1 -1/120 1/1",
    ];
    let settings = Settings::parse([format!("seats={seats}")])?;
    let rules = Rules::new(Catalogue::default().find("tankode")?, settings)?;
    let players: Vec<_> = (1..=seats)
        .map(|seat| Name::resembling("p", seat))
        .collect();
    let start = Instant::now();
    let mut ticks = 0;
    for seed in 0..100 {
        let mut table = Table::new(&rules, &players, seed);
        for seat in 0..seats {
            anyhow::ensure!(table.reply(seat, "tank red red red red red red", 0).is_ok());
        }
        while table.outcome().is_none() {
            // One bit for each seat that is prompted.
            let mut asked = 0u32;
            table.deliver(|seat, mail| asked |= u32::from(black_box(mail).prompted) << seat);
            if asked.count_ones() < seats as u32 {
                break;
            }
            for seat in 0..seats {
                let order = black_box(ORDERS[(ticks / 90 + seat) % ORDERS.len()]);
                anyhow::ensure!(table.reply(seat, order, 0).is_ok());
            }
            ticks += 1;
        }
    }
    Ok(start.elapsed().as_secs_f64() / ticks as f64)
}
