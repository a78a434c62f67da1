//! One slot, for as long as its connection lasts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{self, UnboundedSender};
use tokio::task::JoinSet;
use tokio_util::codec::Framed;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::machine::Machine;
use super::run::Run;
use crate::hosting::{FromWorker, RunEnd, RunReport, ToWorker, codec};

/// While a bot runs, the server must soon notice a freeze, so as not to charge the bot for it.
const BUSY_BEAT: Duration = Duration::from_millis(50);
const IDLE_BEAT: Duration = Duration::from_secs(1);

struct Slot {
    machine: Arc<Machine>,
    number: usize,
    news: UnboundedSender<FromWorker>,
    handles: HashMap<u64, RunHandle>,
    runs: JoinSet<(u64, RunReport)>,
}

/// Dropping it stops the run.
struct RunHandle {
    orders: UnboundedSender<ToWorker>,
    _stop: DropGuard,
}

/// Ends when the connection does, and fails if the slot's sandboxes no longer work. No bot of its
/// own is left then.
pub async fn serve_slot(
    machine: Arc<Machine>,
    number: usize,
    stream: impl AsyncRead + AsyncWrite,
) -> anyhow::Result<()> {
    let (mut sink, mut orders) = Framed::new(stream, codec::<ToWorker>()).split();
    let (news, mut outgoing) = mpsc::unbounded_channel();
    let mut slot = Slot {
        machine: machine.clone(),
        number,
        news,
        handles: HashMap::new(),
        runs: JoinSet::new(),
    };
    let speaking = async {
        while let Some(message) = outgoing.recv().await
            && sink.send(message).await.is_ok()
        {}
    };
    let working = async {
        let mut has_given_notice = false;
        let mut last_beat = tokio::time::Instant::now();
        loop {
            let beat = if slot.runs.is_empty() {
                IDLE_BEAT
            } else {
                BUSY_BEAT
            };
            tokio::select! {
                order = orders.next() => match order {
                    Some(Ok(order)) => slot.obey(order),
                    Some(Err(_)) | None => return anyhow::Ok(()),
                },
                Some(ended) = slot.runs.join_next() => {
                    let (run, report) = ended?;
                    slot.conclude(run, report).await?;
                }
                () = machine.leaving.cancelled(), if !has_given_notice => {
                    has_given_notice = true;
                    slot.tell(FromWorker::Leaving);
                }
                () = tokio::time::sleep_until(last_beat + beat) => {
                    last_beat = tokio::time::Instant::now();
                    slot.tell(FromWorker::Beat);
                }
            }
        }
    };
    let ended = tokio::select! {
        () = speaking => Ok(()),
        ended = working => ended,
    };
    slot.handles.clear();
    while slot.runs.join_next().await.is_some() {}
    ended
}

impl Slot {
    fn tell(&self, news: FromWorker) {
        // It fails only once the connection has.
        let _ = self.news.send(news);
    }

    fn obey(&mut self, order: ToWorker) {
        match order {
            ToWorker::Start {
                run: id,
                digest,
                task,
                settings,
            } => {
                let (sender, orders) = mpsc::unbounded_channel();
                let stop = CancellationToken::new();
                self.handles.insert(
                    id,
                    RunHandle {
                        orders: sender,
                        _stop: stop.clone().drop_guard(),
                    },
                );
                let run = Run {
                    machine: self.machine.clone(),
                    slot: self.number,
                    id,
                    orders,
                    news: self.news.clone(),
                    stop,
                };
                self.runs
                    .spawn(async move { (id, run.carry_out(digest, task, settings).await) });
            }
            ToWorker::Stop { run } => {
                self.handles.remove(&run);
            }
            ToWorker::Bundle { run, .. }
            | ToWorker::Input { run, .. }
            | ToWorker::MatchFile { run, .. }
            | ToWorker::CloseInput { run }
            | ToWorker::Taken { run, .. } => {
                // The run may just have ended.
                if let Some(handle) = self.handles.get(&run) {
                    let _ = handle.orders.send(order);
                }
            }
        }
    }

    /// A slot whose sandboxes have stopped working must leave, or it would abort one match after
    /// another.
    async fn conclude(&mut self, run: u64, report: RunReport) -> anyhow::Result<()> {
        self.handles.remove(&run);
        if let RunEnd::Failed(why) = &report.ending {
            tracing::warn!(
                slot = self.number,
                "a run failed: {}",
                matchline_protocol::printable(why)
            );
            self.machine.probe(self.number).await?;
        }
        self.tell(FromWorker::Ended { run, report });
        Ok(())
    }
}
