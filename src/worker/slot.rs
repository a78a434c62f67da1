//! Serves one slot's connection: starts and stops the runs that the server asks for.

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
use super::run::SandboxRun;
use crate::hosting::{
    FromWorker, RunEnd, RunReport, SandboxSettings, Task, ToWorker, Toolchain, codec,
};

/// How often the slot sends a heartbeat while a bot runs. The server must soon notice a frozen
/// worker, so as not to charge the bot for the freeze.
const BUSY_BEAT: Duration = Duration::from_millis(50);
const IDLE_BEAT: Duration = Duration::from_secs(1);

struct WorkerSlot {
    machine: Arc<Machine>,
    number: usize,
    outgoing: UnboundedSender<FromWorker>,
    handles: HashMap<u64, RunHandle>,
    runs: JoinSet<(u64, RunReport)>,
    surveys: JoinSet<anyhow::Result<Vec<Toolchain>>>,
}

/// Dropping it stops the run.
struct RunHandle {
    sender: UnboundedSender<ToWorker>,
    _stop: DropGuard,
}

/// Returns when the connection ends, and fails if the slot's sandboxes no longer work. Either way,
/// none of the slot's bots is left running.
pub async fn serve_slot(
    machine: Arc<Machine>,
    number: usize,
    stream: impl AsyncRead + AsyncWrite,
) -> anyhow::Result<()> {
    let (mut sink, mut incoming) = Framed::new(stream, codec::<ToWorker>()).split();
    let (outgoing, mut to_send) = mpsc::unbounded_channel();
    let mut slot = WorkerSlot {
        machine: machine.clone(),
        number,
        outgoing,
        handles: HashMap::new(),
        runs: JoinSet::new(),
        surveys: JoinSet::new(),
    };
    let sending = async {
        while let Some(message) = to_send.recv().await
            && sink.send(message).await.is_ok()
        {}
    };
    let working = async {
        let mut has_sent_leaving = false;
        let mut last_beat = tokio::time::Instant::now();
        loop {
            let beat = if slot.runs.is_empty() {
                IDLE_BEAT
            } else {
                BUSY_BEAT
            };
            tokio::select! {
                message = incoming.next() => match message {
                    Some(Ok(message)) => slot.handle(message),
                    Some(Err(_)) | None => return anyhow::Ok(()),
                },
                Some(ended) = slot.runs.join_next() => {
                    let (run, report) = ended?;
                    slot.report_end(run, report).await?;
                }
                Some(surveyed) = slot.surveys.join_next() => {
                    slot.send(FromWorker::Toolchains(surveyed??));
                }
                () = machine.leaving.cancelled(), if !has_sent_leaving => {
                    has_sent_leaving = true;
                    slot.send(FromWorker::Leaving);
                }
                () = tokio::time::sleep_until(last_beat + beat) => {
                    last_beat = tokio::time::Instant::now();
                    slot.send(FromWorker::Beat);
                }
            }
        }
    };
    let ended = tokio::select! {
        () = sending => Ok(()),
        ended = working => ended,
    };
    slot.handles.clear();
    while slot.runs.join_next().await.is_some() {}
    ended
}

impl WorkerSlot {
    fn send(&self, message: FromWorker) {
        // This fails only once the connection has ended.
        let _ = self.outgoing.send(message);
    }

    fn handle(&mut self, message: ToWorker) {
        match message {
            ToWorker::Start {
                run: id,
                digest,
                task,
                settings,
            } => self.start_run(id, digest, task, settings),
            ToWorker::Stop { run } => {
                self.handles.remove(&run);
            }
            ToWorker::Survey { expose } => {
                let (machine, slot) = (self.machine.clone(), self.number);
                self.surveys
                    .spawn(async move { machine.toolchains(&expose, slot).await });
            }
            ToWorker::Piece { run, .. }
            | ToWorker::Input { run, .. }
            | ToWorker::MatchFile { run, .. }
            | ToWorker::CloseInput { run }
            | ToWorker::Taken { run, .. } => {
                // The run may just have ended.
                if let Some(handle) = self.handles.get(&run) {
                    let _ = handle.sender.send(message);
                }
            }
        }
    }

    fn start_run(&mut self, id: u64, digest: String, task: Task, settings: SandboxSettings) {
        let (sender, incoming) = mpsc::unbounded_channel();
        let stop = CancellationToken::new();
        let handle = RunHandle {
            sender,
            _stop: stop.clone().drop_guard(),
        };
        self.handles.insert(id, handle);
        let run = SandboxRun {
            machine: self.machine.clone(),
            slot: self.number,
            id,
            incoming,
            outgoing: self.outgoing.clone(),
            stop,
        };
        self.runs
            .spawn(async move { (id, run.execute(digest, task, settings).await) });
    }

    /// Tells the server how a run ended. Fails if sandboxes have stopped working here: the slot
    /// must then leave, or it would abort one match after another.
    async fn report_end(&mut self, run: u64, report: RunReport) -> anyhow::Result<()> {
        self.handles.remove(&run);
        if let RunEnd::Failed(why) = &report.end {
            tracing::warn!(
                slot = self.number,
                "a run failed: {}",
                matchline_protocol::printable(why)
            );
            self.machine.check_sandbox(self.number).await?;
        }
        self.send(FromWorker::Ended { run, report });
        Ok(())
    }
}
