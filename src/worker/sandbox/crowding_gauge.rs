//! Lets the worker ask a sandbox how long its bot has waited for its core. A thread of the first
//! process answers, since only from inside can one tell which ids the sandbox has given out.

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::crowding::{Crowding, Sample, ThreadTimes};
use super::meter::numbered_entries;
use super::paths::CROWDING_SOCKET;

/// The worker's end.
pub struct CrowdingGauge {
    sandbox: UnixStream,
    last_ms: u64,
}

impl CrowdingGauge {
    /// `first_process` is the id, outside, of the sandbox's first process.
    pub(super) fn connect(first_process: i32) -> io::Result<Self> {
        let path = format!("/proc/{first_process}/root{CROWDING_SOCKET}");
        let stream = std::os::unix::net::UnixStream::connect(path)?;
        stream.set_nonblocking(true)?;
        Ok(Self {
            sandbox: UnixStream::from_std(stream)?,
            last_ms: 0,
        })
    }

    /// How long the bot has waited in all, in whole ms. `None` if that is as it was, or the sandbox
    /// has ended.
    pub async fn read_if_grown(&mut self) -> Option<Duration> {
        self.sandbox.write_u8(0).await.ok()?;
        let ms = self.sandbox.read_u64().await.ok()? / 1_000_000;
        (std::mem::replace(&mut self.last_ms, ms) < ms).then(|| Duration::from_millis(ms))
    }
}

/// Starts the thread that answers. Call it once the worker has connected, before the bot starts.
pub fn answer_worker(listener: UnixListener) -> io::Result<()> {
    let (mut worker, _) = listener.accept()?;
    fs::remove_file(CROWDING_SOCKET)?;
    let began = Instant::now();
    let mut answer = move || -> io::Result<()> {
        let own_id = rustix::thread::gettid().as_raw_pid() as u32;
        let mut crowding = Crowding::default();
        loop {
            worker.read_exact(&mut [0])?;
            let mut sample = take_sample(began)?;
            // This thread sleeps between samples.
            sample.threads.entry(own_id).or_default().is_runnable = false;
            worker.write_all(&crowding.add(sample).to_be_bytes())?;
        }
    };
    std::thread::Builder::new().spawn(move || answer().ok())?;
    Ok(())
}

/// A thread that cannot be read is left out, and [`Crowding`] then counts nothing.
fn take_sample(began: Instant) -> io::Result<Sample> {
    let threads = numbered_entries(Path::new("/proc"))
        .into_iter()
        .flat_map(|process| numbered_entries(&process.join("task")))
        .filter_map(|thread| read_thread(&thread))
        .collect();
    let load = fs::read_to_string("/proc/loadavg")?;
    let last_id = load.split_whitespace().last().unwrap_or_default();
    Ok(Sample {
        time: began.elapsed().as_nanos() as i64,
        last_id: last_id.parse().map_err(io::Error::other)?,
        threads,
    })
}

fn read_thread(folder: &Path) -> Option<(u32, ThreadTimes)> {
    let id = folder.file_name()?.to_str()?.parse().ok()?;
    let counts = fs::read_to_string(folder.join("schedstat")).ok()?;
    let mut counts = counts.split(' ').map_while(|count| count.parse().ok());
    // The state follows the thread's name, which may hold any bytes.
    let stat = fs::read(folder.join("stat")).ok()?;
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let times = ThreadTimes {
        ran: counts.next()?,
        waited: counts.next()?,
        is_runnable: after_name.starts_with(b" R"),
    };
    Some((id, times))
}
