//! Runs the benchmarks that `docs/performance.md` quotes. Arguments pick some of them by name, and
//! `NAME=PATH` gives one the other program that it is compared to.

mod benchmarks;
mod client;
mod comparison;
mod floor;
mod folder;
mod history;
mod hosting;
mod instructions;
mod load;
mod local;
mod random;
mod rated;
mod replays;
mod spectators;
mod target;
mod uploads;

use anyhow::Result;
use benchmarks::{NAMES, measure, measure_beside};
use matchline::probes;

fn main() -> Result<()> {
    probes::act_as_sandbox_if_started_so();
    anyhow::ensure!(
        !cfg!(debug_assertions),
        "build with: cargo build --release --workspace"
    );
    matchline_bot_process::raise_open_file_limit()?;
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if wanted == ["tank"] {
        return local::tank();
    }
    tokio::runtime::Runtime::new()?.block_on(async {
        if wanted == ["floor"] {
            return floor::serve().await;
        }
        let mut names: Vec<&str> = wanted.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(NAMES);
        }
        for word in names {
            match word.split_once('=') {
                Some((name, path)) => measure_beside(name, path.as_ref()).await?,
                None => measure(word).await?,
            }
        }
        Ok(())
    })
}
