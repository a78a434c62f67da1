//! The connection to one slot. It passes each message to the run that it is for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::Framed;
use tokio_util::sync::CancellationToken;

use crate::hosting::{FromWorker, RunReport, ToWorker, Toolchain, codec};
use crate::server::hosting::spool::SpooledArchive;
use crate::store::Reader;
use crate::uptime::Uptime;

/// A worker that is silent for this long is given up.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);
/// A busy worker sends three beats in this time. A longer silence means that it was frozen or cut
/// off.
const LONGEST_USUAL_SILENCE: Duration = Duration::from_millis(150);

pub struct SlotConnection {
    orders: mpsc::UnboundedSender<ToWorker>,
    /// Cancelled when the connection is to be closed.
    pub closing: CancellationToken,
    pub leaving_since: OnceLock<Instant>,
    /// Set once the worker has answered the survey.
    pub toolchains: OnceLock<Vec<Toolchain>>,
    state: Mutex<ConnectionState>,
}

struct ConnectionState {
    /// Absent once the connection has ended.
    runs: Option<HashMap<u64, RunChannels>>,
    last_run: u64,
    last_heard: Instant,
    /// The total length of the unusual silences that have ended.
    stalled: Duration,
    /// How long the latest run has waited for its core.
    crowded: Duration,
}

/// Where a run's archive is.
#[derive(Clone)]
pub enum Source {
    /// The digest of an archive in the store.
    Stored(String),
    Spooled(SpooledArchive),
}

/// Where the messages about one run go. Dropping this tells the run that its worker is lost.
pub struct RunChannels {
    pub source: Source,
    pub up: Option<oneshot::Sender<()>>,
    /// Declared before `output`, and so dropped first: a run must learn of the loss before its
    /// output ends.
    pub report: oneshot::Sender<RunReport>,
    pub output: mpsc::UnboundedSender<Bytes>,
}

impl SlotConnection {
    pub fn new(
        closing: CancellationToken,
        now: Instant,
    ) -> (Arc<Self>, mpsc::UnboundedReceiver<ToWorker>) {
        let (orders, outgoing) = mpsc::unbounded_channel();
        let state = ConnectionState {
            runs: Some(HashMap::new()),
            last_run: 0,
            last_heard: now,
            stalled: Duration::ZERO,
            crowded: Duration::ZERO,
        };
        let connection = Self {
            orders,
            closing,
            leaving_since: OnceLock::new(),
            toolchains: OnceLock::new(),
            state: Mutex::new(state),
        };
        (Arc::new(connection), outgoing)
    }

    pub fn order(&self, order: ToWorker) {
        // A run learns of a lost connection from its report.
        let _ = self.orders.send(order);
    }

    /// Returns the run's number.
    pub fn add_run(&self, channels: RunChannels, now: Instant) -> u64 {
        let mut state = self.state.lock();
        if state.is_idle() {
            state.last_heard = now;
        }
        state.last_run += 1;
        state.crowded = Duration::ZERO;
        let id = state.last_run;
        if let Some(runs) = &mut state.runs {
            runs.insert(id, channels);
        }
        id
    }

    pub fn silence(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.state.lock().last_heard)
    }

    /// For how long in all the worker has been unusually silent while it had a run.
    pub fn stalled(&self, now: Instant) -> Duration {
        self.state.lock().stalled_until(now)
    }

    pub fn crowded(&self) -> Duration {
        self.state.lock().crowded
    }

    /// Sends and receives messages until the connection ends, and returns why it ended.
    pub async fn exchange_messages(
        self: &Arc<Self>,
        stream: impl AsyncRead + AsyncWrite,
        mut outgoing: mpsc::UnboundedReceiver<ToWorker>,
        uptime: &Uptime,
        data: &Path,
        on_leaving: impl Fn(),
    ) -> &'static str {
        let (mut sink, mut incoming) = Framed::new(stream, codec::<FromWorker>()).split();
        let sending = async {
            while let Some(order) = outgoing.recv().await {
                if sink.send(order).await.is_err() {
                    break;
                }
            }
            "its connection broke"
        };
        let receiving = async {
            loop {
                let Some(received) = uptime.timeout(LONGEST_SILENCE, incoming.next()).await else {
                    return "it was silent for 5 s";
                };
                match received {
                    None | Some(Err(_)) => return "its connection broke",
                    Some(Ok(FromWorker::Leaving)) => {
                        self.leaving_since.get_or_init(Instant::now);
                        on_leaving();
                    }
                    Some(Ok(message)) => self.receive(message, uptime.now(), data),
                }
            }
        };
        let why = tokio::select! {
            why = sending => why,
            why = receiving => why,
            () = self.closing.cancelled() => "it has finished",
        };
        self.leaving_since.get_or_init(Instant::now);
        let mut state = self.state.lock();
        state.stalled = state.stalled_until(uptime.now());
        state.runs = None;
        why
    }

    fn receive(self: &Arc<Self>, message: FromWorker, now: Instant, data: &Path) {
        let mut state = self.state.lock();
        state.stalled = state.stalled_until(now);
        state.last_heard = now;
        if let FromWorker::Crowded { run, total } = message
            && run == state.last_run
        {
            state.crowded = total;
        }
        let Some(runs) = &mut state.runs else { return };
        // The owner of a run may have dropped it, so no send has to succeed.
        match message {
            FromWorker::Fetch { run, piece } if let Some(channels) = runs.get(&run) => {
                let source = channels.source.clone();
                tokio::spawn(self.clone().send_piece(run, source, piece, data.into()));
            }
            FromWorker::Toolchains(toolchains) => {
                let _ = self.toolchains.set(toolchains);
            }
            FromWorker::Up { run }
                if let Some(up) = runs.get_mut(&run).and_then(|channels| channels.up.take()) =>
            {
                let _ = up.send(());
            }
            FromWorker::Output { run, bytes } if let Some(channels) = runs.get(&run) => {
                let _ = channels.output.send(bytes);
            }
            FromWorker::Ended { run, report } if let Some(channels) = runs.remove(&run) => {
                let _ = channels.report.send(report);
            }
            _ => {}
        }
    }

    /// A piece that cannot be read is sent empty, which fails the run.
    async fn send_piece(self: Arc<Self>, run: u64, source: Source, piece: u32, data: PathBuf) {
        let read = source.read_piece(piece, data).await;
        let (archive_bytes, chunks) = read
            .inspect_err(|why| tracing::error!("cannot give a worker its bot: {why:#}"))
            .unwrap_or_default();
        self.order(ToWorker::Piece {
            run,
            archive_bytes,
            chunks,
        });
    }
}

impl Source {
    pub fn digest(&self) -> &str {
        match self {
            Self::Stored(digest) => digest,
            Self::Spooled(archive) => &archive.digest,
        }
    }

    /// Returns the length of the whole archive, and the piece.
    async fn read_piece(self, number: u32, data: PathBuf) -> anyhow::Result<(u64, Vec<Bytes>)> {
        match self {
            Self::Stored(digest) => {
                let read = move || Reader::open(&data)?.archive_piece(&digest, number);
                tokio::task::spawn_blocking(read).await?
            }
            Self::Spooled(archive) => Ok((archive.bytes, archive.piece(number).await?)),
        }
    }
}

impl ConnectionState {
    /// An idle worker beats slowly, so its silence is no stall.
    fn is_idle(&self) -> bool {
        self.runs.as_ref().is_none_or(HashMap::is_empty)
    }

    fn stalled_until(&self, now: Instant) -> Duration {
        let silence = now.saturating_duration_since(self.last_heard);
        if silence > LONGEST_USUAL_SILENCE && !self.is_idle() {
            self.stalled + silence
        } else {
            self.stalled
        }
    }
}
