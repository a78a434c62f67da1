//! One run of a bot: fetching it, starting its sandbox, and carrying its input and output.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use bytes::{Bytes, BytesMut};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use super::machine::Machine;
use super::sandbox::{CrowdingGauge, Sandbox, SandboxIo, StartingSandbox};
use crate::hosting::{
    FromWorker, RunEnd, RunReport, SandboxSettings, Task, ToWorker, WINDOW_BYTES,
};

const READ_BYTES: usize = 16 << 10;
/// A bot's exit status after SIGHUP, SIGINT, SIGKILL or SIGTERM.
const STATUS_AFTER_SIGNAL: [i32; 4] = [129, 130, 137, 143];

/// How often the bot's wait for its core is measured. It is also measured before a reply is passed
/// on, unless that came quickly.
const GAUGE_EVERY: Duration = Duration::from_millis(20);
const QUICK_REPLY: Duration = Duration::from_millis(3);

pub struct SandboxRun {
    pub machine: Arc<Machine>,
    pub slot: usize,
    pub id: u64,
    pub incoming: UnboundedReceiver<ToWorker>,
    pub outgoing: UnboundedSender<FromWorker>,
    /// Cancelled when the server stops the run, or is gone.
    pub stop: CancellationToken,
}

/// What the server has sent for the bot to read.
#[derive(Default)]
struct PendingInput {
    bytes: BytesMut,
    is_closed: bool,
    match_file: Option<String>,
}

impl SandboxRun {
    pub async fn execute(
        mut self,
        digest: String,
        task: Task,
        settings: SandboxSettings,
    ) -> RunReport {
        let mut input = PendingInput::default();
        let stop = self.stop.clone();
        let starting = self.start_sandbox(digest, task, settings, &mut input);
        let (sandbox, io) = match stop.run_until_cancelled(starting).await {
            Some(Ok(started)) => started,
            Some(Err(why)) => return RunReport::failure(format_args!("{why:#}")),
            None => {
                return RunReport {
                    end: RunEnd::Stopped,
                    stderr: Bytes::new(),
                };
            }
        };
        self.send(FromWorker::Up { run: self.id });

        let supervising = async {
            let report = sandbox.supervise(stop.cancelled()).await;
            // After a normal exit the relay goes on, since what the bot printed still counts.
            if !matches!(report.end, RunEnd::Exited(_)) {
                stop.cancel();
            }
            report
        };
        let relaying = stop.run_until_cancelled(self.relay(input, io));
        let (mut report, _) = tokio::join!(supervising, relaying);
        if let RunEnd::Exited(status) = report.end
            && STATUS_AFTER_SIGNAL.contains(&status)
            && self.machine.is_being_signalled().await
        {
            report.end = RunEnd::Failed("it was signalled along with its worker".into());
        }
        report
    }

    fn send(&self, message: FromWorker) {
        // This fails only without a connection, and then the run is about to be stopped.
        let _ = self.outgoing.send(message);
    }

    /// Gives a new sandbox the bot's archive, from the cache or the server. An archive that is too
    /// large for the cache is never held whole. Input that comes meanwhile is kept.
    async fn start_sandbox(
        &mut self,
        digest: String,
        task: Task,
        mut settings: SandboxSettings,
        input: &mut PendingInput,
    ) -> anyhow::Result<(Sandbox, SandboxIo)> {
        let machine = self.machine.clone();
        settings.expose = machine.exposed_with(&settings.expose);
        let core = machine.cores[self.slot].number;
        let spawn =
            |bytes| StartingSandbox::spawn(&machine.bubblewrap, &settings, task, core, bytes);
        if let Some(archive) = machine.archives.get(&digest) {
            let mut sandbox = spawn(archive.len() as u64)?;
            sandbox.feed(&archive).await?;
            return sandbox.start().await;
        }

        let (archive_bytes, mut piece) = self.fetch(0, input).await?;
        let mut sandbox = spawn(archive_bytes)?;
        // An upload is built only once.
        let is_cached = task != Task::Build && archive_bytes <= machine.archives.capacity() / 2;
        let mut copy = is_cached.then(|| Vec::with_capacity(archive_bytes as usize));
        let mut hasher = Sha256::new();
        let mut fed_bytes = 0;
        for next in 1.. {
            hasher.update(&piece);
            if let Some(copy) = &mut copy {
                copy.extend_from_slice(&piece);
            }
            sandbox.feed(&piece).await?;
            fed_bytes += piece.len() as u64;
            if fed_bytes >= archive_bytes {
                break;
            }
            (_, piece) = self.fetch(next, input).await?;
        }
        ensure!(
            hex::encode(hasher.finalize()) == digest,
            "the server sent another archive than {digest}"
        );
        if let Some(copy) = copy {
            machine.archives.insert(digest, copy.into());
        }
        sandbox.start().await
    }

    /// Returns the length of the whole archive, and the piece.
    async fn fetch(
        &mut self,
        piece: u32,
        input: &mut PendingInput,
    ) -> anyhow::Result<(u64, Vec<u8>)> {
        self.send(FromWorker::Fetch {
            run: self.id,
            piece,
        });
        loop {
            match self.incoming.recv().await {
                Some(ToWorker::Piece {
                    archive_bytes,
                    chunks,
                    ..
                }) => {
                    ensure!(
                        !chunks.is_empty(),
                        "the server cannot read the bot's archive"
                    );
                    return Ok((archive_bytes, chunks.concat()));
                }
                Some(message) => input.add(message),
                None => bail!("the server has gone"),
            }
        }
    }

    async fn report_crowding(&self, gauge: &mut CrowdingGauge) {
        if let Some(total) = gauge.read_if_grown().await {
            self.send(FromWorker::Crowded {
                run: self.id,
                total,
            });
        }
    }

    /// Carries the bot's input and output, until its output ends or the server is gone.
    async fn relay(&mut self, mut input: PendingInput, io: SandboxIo) {
        let SandboxIo {
            stdin,
            mut stdout,
            mut match_file,
            mut crowding,
        } = io;
        let mut gauge_ticks = tokio::time::interval(GAUGE_EVERY);
        gauge_ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut last_exchange = Instant::now();
        let mut stdin = Some(stdin);
        let mut unacknowledged_bytes = 0;
        let mut output = BytesMut::new();
        loop {
            if let Some(text) = input.match_file.take() {
                // The write fails only if the bot has filled its own disk.
                let _ = match_file.write_all(text.as_bytes());
            }
            if input.is_closed && input.bytes.is_empty() {
                stdin = None;
            }
            output.reserve(READ_BYTES);
            let has_input = !input.bytes.is_empty();
            let writing = async { stdin.as_mut()?.write_buf(&mut input.bytes).await.ok() };
            tokio::select! {
                message = self.incoming.recv() => match message {
                    Some(ToWorker::Taken { bytes, .. }) => {
                        unacknowledged_bytes = unacknowledged_bytes.saturating_sub(bytes);
                    }
                    Some(message) => input.add(message),
                    None => return,
                },
                // A bot need not read at all.
                written = writing, if has_input => {
                    last_exchange = Instant::now();
                    if written.is_none() {
                        input.bytes.clear();
                    }
                }
                _ = gauge_ticks.tick() => self.report_crowding(&mut crowding).await,
                read = stdout.read_buf(&mut output), if unacknowledged_bytes < WINDOW_BYTES => {
                    let Ok(count @ 1..) = read else { return };
                    unacknowledged_bytes += count;
                    if last_exchange.elapsed() >= QUICK_REPLY {
                        self.report_crowding(&mut crowding).await;
                        last_exchange = Instant::now();
                    }
                    let bytes = Bytes::copy_from_slice(&output);
                    self.send(FromWorker::Output { run: self.id, bytes });
                    output.clear();
                }
            }
        }
    }
}

impl PendingInput {
    fn add(&mut self, message: ToWorker) {
        match message {
            ToWorker::Input { bytes, .. } => self.bytes.extend_from_slice(&bytes),
            ToWorker::MatchFile { text, .. } => self.match_file = Some(text),
            ToWorker::CloseInput { .. } => self.is_closed = true,
            _ => {}
        }
    }
}
