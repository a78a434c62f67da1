//! The worker's end of a slot's connection, for unit tests to speak through.

use std::sync::Arc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio_util::codec::Framed;
use tokio_util::task::AbortOnDropHandle;

use super::SlotPool;
use crate::hosting::{FromWorker, RunEnd, RunReport, ToWorker, codec};

/// Sends its beats by itself. Dropping it breaks the connection.
pub struct TestSlot {
    from_server: mpsc::UnboundedReceiver<ToWorker>,
    to_server: mpsc::UnboundedSender<FromWorker>,
    _connection: AbortOnDropHandle<()>,
}

pub struct StartedRun {
    pub run: u64,
    pub digest: String,
}

impl TestSlot {
    pub fn join(pool: &Arc<SlotPool>) -> Self {
        let (near, far) = tokio::io::duplex(1 << 16);
        pool.connect(near, "a test".into(), Default::default());
        let (incoming, from_server) = mpsc::unbounded_channel();
        let (to_server, mut outgoing) = mpsc::unbounded_channel();
        let mut messages = Framed::new(far, codec::<ToWorker>());
        let connection = tokio::spawn(async move {
            loop {
                let message = tokio::select! {
                    order = messages.next() => {
                        let Some(Ok(order)) = order else { return };
                        let _ = incoming.send(order);
                        continue;
                    }
                    Some(message) = outgoing.recv() => message,
                    () = tokio::time::sleep(Duration::from_millis(50)) => FromWorker::Beat,
                };
                let _ = messages.send(message).await;
            }
        });
        Self {
            from_server,
            to_server,
            _connection: AbortOnDropHandle::new(connection),
        }
    }

    pub fn send(&self, message: FromWorker) {
        self.to_server.send(message).unwrap();
    }

    /// `None` once the server has closed the connection.
    pub async fn next_start(&mut self) -> Option<StartedRun> {
        loop {
            if let ToWorker::Start { run, digest, .. } = self.from_server.recv().await? {
                return Some(StartedRun { run, digest });
            }
        }
    }

    pub fn end(&self, run: u64, end: RunEnd, stderr: &'static str) {
        let report = RunReport {
            end,
            stderr: stderr.into(),
        };
        self.send(FromWorker::Ended { run, report });
    }
}
