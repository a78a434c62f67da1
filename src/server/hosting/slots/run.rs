//! A bot that runs in a slot, as the streams of a process.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures::FutureExt;
use matchline_bot_process::MatchFileWriter;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::{mpsc, oneshot};

use super::connection::{RunChannels, SlotConnection, Source};
use crate::hosting::{RunReport, SandboxSettings, Task, ToWorker, WINDOW_BYTES};

pub struct RemoteRun {
    pub input: RunInput,
    pub output: RunOutput,
    pub control: RunControl,
}

/// Dropping it ends the bot's input.
pub struct RunInput {
    connection: Arc<SlotConnection>,
    run: u64,
}

pub struct RunOutput {
    connection: Arc<SlotConnection>,
    run: u64,
    chunks: mpsc::UnboundedReceiver<Bytes>,
    chunk: Bytes,
    /// How much has been read since the worker was last told.
    taken: usize,
}

/// Dropping it stops the bot.
pub struct RunControl {
    connection: Arc<SlotConnection>,
    run: u64,
    up: oneshot::Receiver<()>,
    awaited_report: oneshot::Receiver<RunReport>,
    report: Option<RunReport>,
}

impl RemoteRun {
    pub(super) fn start(
        connection: &Arc<SlotConnection>,
        source: Source,
        task: Task,
        settings: SandboxSettings,
        now: Instant,
    ) -> Self {
        let digest = source.digest().into();
        let (up_sender, up) = oneshot::channel();
        let (report, awaited_report) = oneshot::channel();
        let (output, chunks) = mpsc::unbounded_channel();
        let channels = RunChannels {
            source,
            up: Some(up_sender),
            report,
            output,
        };
        let run = connection.add_run(channels, now);
        connection.order(ToWorker::Start {
            run,
            digest,
            task,
            settings,
        });
        Self {
            input: RunInput {
                connection: connection.clone(),
                run,
            },
            output: RunOutput {
                connection: connection.clone(),
                run,
                chunks,
                chunk: Bytes::new(),
                taken: 0,
            },
            control: RunControl {
                connection: connection.clone(),
                run,
                up,
                awaited_report,
                report: None,
            },
        }
    }
}

impl RunControl {
    /// Ready once the sandbox is up, or the run has ended. Await it only once.
    pub async fn up(&mut self) {
        let _ = (&mut self.up).await;
    }

    pub fn poll_report(&mut self, cx: &mut Context<'_>) -> Poll<&RunReport> {
        let report = match self.report.take() {
            Some(report) => report,
            None => ready!(self.awaited_report.poll_unpin(cx))
                .unwrap_or_else(|_| RunReport::failure("its slot is gone")),
        };
        Poll::Ready(self.report.insert(report))
    }

    /// Waits for the bot to end.
    pub async fn report(&mut self) -> RunReport {
        poll_fn(|cx| self.poll_report(cx).map(RunReport::clone)).await
    }

    pub async fn stop(&mut self) -> RunReport {
        self.connection.order(ToWorker::Stop { run: self.run });
        self.report().await
    }
}

impl Drop for RunControl {
    fn drop(&mut self) {
        if self.report.is_none() {
            self.connection.order(ToWorker::Stop { run: self.run });
        }
    }
}

impl RunInput {
    pub fn match_file_writer(&self) -> MatchFileWriter {
        let connection = self.connection.clone();
        let run = self.run;
        Box::new(move |text| connection.order(ToWorker::MatchFile { run, text }))
    }

    pub fn set_match_file(&self, text: String) {
        self.connection.order(ToWorker::MatchFile {
            run: self.run,
            text,
        });
    }

    pub fn send(&self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.connection.order(ToWorker::Input {
                run: self.run,
                bytes: Bytes::copy_from_slice(bytes),
            });
        }
    }
}

impl AsyncWrite for RunInput {
    fn poll_write(
        self: Pin<&mut Self>,
        _cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.send(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl Drop for RunInput {
    fn drop(&mut self) {
        self.connection
            .order(ToWorker::CloseInput { run: self.run });
    }
}

impl AsyncRead for RunOutput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.chunk.is_empty() {
            self.chunk = ready!(self.chunks.poll_recv(cx)).unwrap_or_default();
        }
        let count = self.chunk.len().min(buffer.remaining());
        buffer.put_slice(&self.chunk.split_to(count));
        self.taken += count;
        if self.taken >= WINDOW_BYTES / 4 {
            let bytes = std::mem::take(&mut self.taken);
            self.connection.order(ToWorker::Taken {
                run: self.run,
                bytes,
            });
        }
        Poll::Ready(Ok(()))
    }
}
