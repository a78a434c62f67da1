//! What finished tournaments cost: a start with many of them, and the pages of a large one.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use matchline::probes::store_finished_tournaments;

use crate::comparison::{RUNS, median};
use crate::target::Target;

const TOURNAMENTS: usize = 1000;
/// A round robin of this many has 780 matches.
const ENTRANTS: usize = 40;
const LARGE_FIELD: usize = 10_000;
/// What a start leaves to other threads counts too.
const SETTLING_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Starts {
    milliseconds: Vec<f64>,
    megabytes: Vec<f64>,
}

impl Starts {
    /// Adds the start that the server has just made, with its first visitor's home page.
    fn add(&mut self, server: &Target) -> Result<()> {
        get(server, "overview")?;
        std::thread::sleep(SETTLING_TIME);
        let time = server.time_of_threads()?;
        self.milliseconds.push(time.as_secs_f64() * 1e3);
        self.megabytes.push(server.peak_megabytes()? as f64);
        Ok(())
    }

    fn medians(&self) -> (f64, f64) {
        let of = |values: &Vec<f64>| median(values.clone());
        (of(&self.milliseconds), of(&self.megabytes))
    }

    fn print(&self, title: &str, empty: &Self) {
        let ((time, memory), (empty_time, empty_memory)) = (self.medians(), empty.medians());
        println!(
            "{title}: {time:.1} ms of processor time, {memory} MB; empty {empty_time:.1} ms, \
             {empty_memory} MB; ratios {:.2} and {:.2}",
            time / empty_time,
            memory / empty_memory
        );
    }
}

async fn server_with_history(count: usize, format: &str, entrants: usize) -> Result<Target> {
    let mut server = Target::server()?;
    server.stop()?;
    store_finished_tournaments(server.data.path(), count, format, entrants).await?;
    server.restart()?;
    Ok(server)
}

pub async fn measure_start() -> Result<()> {
    let mut empty = Target::server()?;
    let mut full = server_with_history(TOURNAMENTS, "round-robin", ENTRANTS).await?;
    let [mut of_empty, mut first, mut after_stop, mut after_kill] = Default::default();
    Starts::add(&mut first, &full)?;
    for _ in 0..RUNS {
        for (server, starts) in [(&mut empty, &mut of_empty), (&mut full, &mut after_stop)] {
            server.stop()?;
            Starts::add(starts, server.restart()?)?;
        }
        Starts::add(&mut after_kill, full.restart()?)?;
    }
    after_stop.print("a start with 1,000 finished tournaments", &of_empty);
    after_kill.print("after a kill, which has the database checked", &of_empty);
    first.print("the one after an upgrade, which replays them", &of_empty);
    for number in 0..TOURNAMENTS {
        get(&full, &format!("tournaments/cup{number}"))?;
    }
    println!(
        "MB at the peak, once each has been read: {}",
        full.peak_megabytes()?
    );
    Ok(())
}

/// A Swiss of 14 rounds.
pub async fn measure_large_pages() -> Result<()> {
    let server = server_with_history(1, "swiss", LARGE_FIELD).await?;
    for (title, query) in [
        (
            "the first page, which replays it",
            "limit=1&standings_limit=50",
        ),
        (
            "the last standings",
            "limit=1&standings_limit=50&standings_from=9950",
        ),
        (
            "a page of pairings",
            "first_round=14&limit=120&standings_limit=0",
        ),
        ("an entrant's figures", "player=p-5000&standings_limit=0"),
        ("the projector", "before=60000&limit=1&standings_limit=10"),
        ("the whole report", ""),
    ] {
        let start = Instant::now();
        let bytes = get(&server, &format!("tournaments/cup0?{query}"))?;
        println!("{title}: {:.1?}, {bytes} bytes", start.elapsed());
    }
    println!("MB at the peak: {}", server.peak_megabytes()?);
    Ok(())
}

/// Returns the length of the response.
fn get(server: &Target, route: &str) -> Result<usize> {
    let address = server.address("web")?;
    let mut stream = TcpStream::connect(&address)?;
    let request = format!("GET /api/{route} HTTP/1.0\r\nHost: {address}\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    ensure!(
        response.split(' ').nth(1) == Some("200"),
        "{route}: {response}"
    );
    Ok(response.len())
}
