//! What large uploads cost the server, and the matches that end meanwhile.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::target::{Target, program};

const UPLOADS: usize = 10;
const UPLOAD_BYTES: u64 = 30_000_000;
const BOT: &str = include_str!("../../../examples/pentago.py");

/// Hands in large bots all at once, to a server with slots of its own, until all are ready.
pub fn measure() -> Result<()> {
    let server = Target::server_with("hosting = { slots = 2, ladder = false }")?;
    let scratch = tempfile::tempdir()?;
    for number in 0..UPLOADS {
        let folder = scratch.path().join(format!("bot{number}"));
        std::fs::create_dir(&folder)?;
        std::fs::write(folder.join("bot.py"), BOT)?;
        let mut noise = std::fs::File::open("/dev/urandom")?.take(UPLOAD_BYTES);
        std::io::copy(
            &mut noise,
            &mut std::fs::File::create(folder.join("model"))?,
        )?;
    }
    let lobby = server.address("lobby")?;
    let mut player = BufReader::new(TcpStream::connect(&lobby)?);
    let mut usual = Duration::ZERO;
    for _ in 0..200 {
        usual = usual.max(wait_for_a_result(&mut player)?);
    }

    let hand_in = |number| {
        Command::new(program("matchline-adapter")?)
            .args(["pentago", "--server", &lobby])
            .args(format!("--name bot{number} --submit bot{number} -- python3 bot.py").split(' '))
            .current_dir(scratch.path())
            .env("MATCHLINE_CONFIG_DIR", scratch.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start the adapter")
    };
    let mut adapters: Vec<Child> = (0..UPLOADS).map(hand_in).collect::<Result<_>>()?;
    let mut longest = Duration::ZERO;
    for adapter in &mut adapters {
        while adapter.try_wait()?.is_none() {
            longest = longest.max(wait_for_a_result(&mut player)?);
            std::thread::sleep(Duration::from_millis(20));
        }
        ensure!(adapter.wait()?.success(), "a hand-in failed");
    }
    println!(
        "{UPLOADS} uploads of 30 MB: {} MB at the peak; longest wait for a result {longest:.0?}, \
         and {usual:.0?} without them",
        server.peak_megabytes()?
    );
    Ok(())
}

/// The time from a resignation to its result, which comes once the match is stored.
fn wait_for_a_result(player: &mut BufReader<TcpStream>) -> Result<Duration> {
    let mut exchange = |command: &str, answer: &str| {
        let start = Instant::now();
        player.get_mut().write_all(command.as_bytes())?;
        let mut lines = player.by_ref().lines().map_while(Result::ok);
        ensure!(
            lines.any(|line| line.starts_with(answer)),
            "the server has gone"
        );
        Ok(start.elapsed())
    };
    exchange("@play pentago vs=house-random\n", "@start")?;
    exchange("@resign\n", "@end")
}
