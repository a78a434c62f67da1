//! Keeps each slot of a worker connected to its server.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use matchline_protocol::running_time::timeout;
use matchline_protocol::{Dialler, MAX_LINE, ServerFailure, ServerLine, Stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::machine::Machine;
use super::slot::serve_slot;
use crate::hosting::WORKER_PROTOCOL;

const LOGIN_TIME: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// Serves all the slots until the machine is leaving and has finished its work. A server that
/// cannot be reached is waited for, but a lasting refusal is an error.
pub async fn work_for(
    dialler: &Dialler,
    token: &str,
    machine: &Arc<Machine>,
) -> anyhow::Result<()> {
    let slots = (0..machine.cores.len()).map(|slot| keep_connected(dialler, token, machine, slot));
    futures::future::try_join_all(slots).await.map(drop)
}

async fn keep_connected(
    dialler: &Dialler,
    token: &str,
    machine: &Arc<Machine>,
    slot: usize,
) -> anyhow::Result<()> {
    let mut pause = Duration::ZERO;
    loop {
        let connecting = async {
            tokio::time::sleep(pause).await;
            timeout(LOGIN_TIME, log_in(dialler, token))
                .await
                .unwrap_or_else(|_| Err(dialler.not_a_lobby()))
        };
        match machine.leaving.run_until_cancelled(connecting).await {
            None => return Ok(()),
            Some(Ok(stream)) => {
                tracing::info!(slot, "connected");
                serve_slot(machine.clone(), slot, stream).await?;
                tracing::info!(slot, "the connection has ended");
                pause = FIRST_PAUSE;
            }
            Some(Err(failure)) if failure.is_temporary() => {
                if pause <= FIRST_PAUSE {
                    tracing::warn!(slot, "{:#}; trying again", failure.into_error());
                }
                pause = (2 * pause).clamp(2 * FIRST_PAUSE, LONGEST_PAUSE);
            }
            Some(Err(failure)) => return Err(failure.into_error()),
        }
    }
}

async fn log_in(dialler: &Dialler, token: &str) -> Result<Box<dyn Stream>, ServerFailure> {
    if dialler.uses_websocket() {
        let error = anyhow!("a worker cannot use a WebSocket; give the lobby or the TLS port");
        return Err(error.into());
    }
    let socket = dialler.connect().await?;
    let mut stream = dialler.handshake(socket).await?;
    expect_line(&mut stream, "hello", dialler).await?;
    let login = format!("@worker {token} {WORKER_PROTOCOL}\n");
    let written = stream.write_all(login.as_bytes()).await;
    let flushed = stream.flush().await;
    written.and(flushed).map_err(|_| ServerFailure::lost())?;
    expect_line(&mut stream, "ok", dialler).await?;
    Ok(stream)
}

/// Reads one control line, which must have this word. It reads a byte at a time, because binary
/// messages follow the last line.
async fn expect_line(
    stream: &mut Box<dyn Stream>,
    word: &str,
    dialler: &Dialler,
) -> Result<(), ServerFailure> {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') && line.len() <= MAX_LINE {
        line.push(stream.read_u8().await.map_err(|_| ServerFailure::lost())?);
    }
    match ServerLine::parse(String::from_utf8_lossy(&line).trim().into()) {
        ServerLine::Control(line) if line.word() == word => Ok(()),
        ServerLine::Control(line) if line.word() == "error" => Err(ServerFailure::Refused(line)),
        _ => Err(dialler.not_a_lobby()),
    }
}
