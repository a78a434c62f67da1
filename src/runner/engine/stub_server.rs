//! The keeper's side of the stubs: it reads and writes the streams that they hand over.

use std::future::poll_fn;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;

use anyhow::Context;
use matchline_protocol::{LineReader, Unreadable, running_time};
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, Interest};
use tokio::net::unix::pipe;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::SetOnce;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio_util::task::TaskTracker;

use super::messages::{EngineFailure, EngineJob, FromKeeper, LINE_OVERHEAD, ToKeeper};
use super::programs::DRAIN_TIME;
use super::stub;

/// Bounds all that the seats are told in one match, and so its record.
const MOST_TOLD_BYTES: usize = 64 << 20;
const LINES_PER_MESSAGE: usize = 4096;

pub struct StubServer {
    listener: UnixListener,
    /// By seat, where its lines go. Dropping a sender ends the stub.
    senders: Mutex<Vec<Option<UnboundedSender<String>>>>,
    shared: Arc<Shared>,
    tasks: TaskTracker,
}

struct Shared {
    /// By seat, until its stub starts. A second start finds none, and ends at once.
    receivers: Mutex<Vec<Option<UnboundedReceiver<String>>>>,
    reports: UnboundedSender<FromKeeper>,
    line_bytes: usize,
    told_bytes: AtomicUsize,
    offence: SetOnce<String>,
}

impl StubServer {
    pub fn bind(
        socket: &Path,
        job: &EngineJob,
        reports: UnboundedSender<FromKeeper>,
    ) -> anyhow::Result<Self> {
        let listener = UnixListener::bind(socket).with_context(|| {
            format!(
                "cannot listen at {}; set TMPDIR to a shorter path",
                socket.display()
            )
        })?;
        let channels = job.stubs.iter().map(|_| mpsc::unbounded_channel());
        let (senders, receivers): (Vec<_>, Vec<_>) = channels
            .map(|(sender, receiver)| (Some(sender), Some(receiver)))
            .unzip();
        let shared = Shared {
            receivers: receivers.into(),
            reports,
            line_bytes: job.line_bytes,
            told_bytes: 0.into(),
            offence: SetOnce::new(),
        };
        Ok(Self {
            listener,
            senders: senders.into(),
            shared: shared.into(),
            tasks: TaskTracker::new(),
        })
    }

    pub fn obey(&self, order: ToKeeper) {
        let mut senders = self.senders.lock();
        match order {
            ToKeeper::Say(seat, lines) if let Some(sender) = &senders[seat] => {
                let _ = sender.send(lines);
            }
            ToKeeper::EndStub(seat) => senders[seat] = None,
            ToKeeper::Say(..) | ToKeeper::Start(_) => {}
        }
    }

    /// Serves the stubs that start. Ready only if the engine treats one in a way that it may not.
    pub async fn serve(&self) -> EngineFailure {
        loop {
            tokio::select! {
                offence = self.shared.offence.wait() => return EngineFailure::other(offence),
                accepted = self.listener.accept() => match accepted {
                    Ok((socket, _)) => drop(self.tasks.spawn(self.shared.clone().serve(socket))),
                    Err(_) => return EngineFailure::other("the engine started too many bots"),
                },
            }
        }
    }

    /// Once the engine has ended, waits until its last lines are reported.
    pub async fn finish(&self) {
        self.tasks.close();
        let _ = running_time::timeout(DRAIN_TIME, self.tasks.wait()).await;
    }
}

impl Shared {
    async fn serve(self: Arc<Self>, mut socket: UnixStream) {
        let receiving = socket.async_io(Interest::READABLE, || stub::receive(&socket));
        let Ok(handover) = receiving.await else {
            return;
        };
        let seat = handover.seat;
        let Some(mut said) = self.receivers.lock().get_mut(seat).and_then(Option::take) else {
            return;
        };
        // These take a socket or a terminal as well as a pipe.
        let stdin = pipe::Receiver::from_owned_fd_unchecked(handover.stdin);
        let stdout = pipe::Sender::from_owned_fd_unchecked(handover.stdout);
        let (Ok(stdin), Ok(mut stdout)) = (stdin, stdout) else {
            let _ = self
                .offence
                .set("the engine gave a bot files in place of pipes".into());
            return;
        };
        let _ = self.reports.send(FromKeeper::Started(seat));
        let mut stdin = BufReader::new(stdin);
        let writing = async {
            while let Some(lines) = said.recv().await {
                let _ = stdout.write_all(lines.as_bytes()).await;
            }
        };
        // Lines that the engine wrote before it killed the stub come first.
        let is_stopped = tokio::select! {
            biased;
            () = self.report_lines(seat, &mut stdin) => true,
            _ = socket.read_u8() => true,
            () = writing => false,
        };
        drop((stdout, socket));
        if is_stopped {
            let _ = self.reports.send(FromKeeper::Stopped(seat));
        } else {
            // An engine that writes to a bot which has left would otherwise get SIGPIPE.
            let _ = tokio::io::copy(&mut stdin, &mut tokio::io::sink()).await;
        }
    }

    /// Reports what the engine tells a seat, until it ends that input.
    async fn report_lines(&self, seat: usize, stdin: &mut BufReader<pipe::Receiver>) {
        let mut reader = LineReader::new(self.line_bytes).keeping_padding();
        let mut has_ended = false;
        while !has_ended {
            // Lines that have come together stay together, so that they reach the bot in one write.
            let mut lines = Vec::new();
            poll_fn(|cx| {
                while lines.len() < LINES_PER_MESSAGE && !has_ended {
                    match reader.poll_line(cx, stdin) {
                        Poll::Ready(Some(line)) => lines.push(line),
                        Poll::Ready(None) => has_ended = true,
                        Poll::Pending if lines.is_empty() => return Poll::Pending,
                        Poll::Pending => break,
                    }
                }
                Poll::Ready(())
            })
            .await;
            if has_ended {
                lines.extend(reader.take_rest());
            }
            match self.check(lines) {
                Ok(lines) if lines.is_empty() => {}
                Ok(lines) => drop(self.reports.send(FromKeeper::Told(seat, lines))),
                Err(offence) => {
                    let _ = self.offence.set(offence);
                    std::future::pending().await
                }
            }
        }
    }

    fn check(&self, lines: Vec<Result<String, Unreadable>>) -> Result<Vec<String>, String> {
        let lines: Vec<_> = (lines.into_iter().collect::<Result<_, _>>())
            .map_err(|why| format!("the engine wrote a bot what cannot be carried {why}"))?;
        let bytes: usize = lines
            .iter()
            .map(|line: &String| line.len() + LINE_OVERHEAD)
            .sum();
        if self.told_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MOST_TOLD_BYTES {
            return Err("the engine wrote more than 64 MiB to its bots".into());
        }
        Ok(lines)
    }
}
