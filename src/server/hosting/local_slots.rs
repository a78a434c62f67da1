//! The server's own slots: a worker on a thread of its own, which no match has to share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::io::DuplexStream;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::slots::SlotPool;
use crate::config::Config;
use crate::worker::{Machine, serve_slot};

/// Keeps a slot from spinning while the server stops.
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);
const PIPE_BYTES: usize = 256 << 10;
/// Small, since the database is at hand.
const CACHE_BYTES: u64 = 16 << 20;

/// Ready when the slots are in the pool. Fails if sandboxes do not work here.
pub async fn start(slots: usize, config: &Config, pool: Arc<SlotPool>) -> anyhow::Result<()> {
    let expose = config.hosting.expose.clone();
    let (outcome, started) = oneshot::channel();
    let work = async move {
        let machine = match Machine::open(Some(slots), &expose, CACHE_BYTES).await {
            Ok(machine) => machine,
            Err(why) => {
                let _ = outcome.send(Err(why));
                return;
            }
        };
        let serving: Vec<_> = (0..slots)
            .map(|slot| keep_serving(&machine, slot, &pool, connect(&pool)))
            .collect();
        let _ = outcome.send(Ok(()));
        futures::future::join_all(serving).await;
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    std::thread::Builder::new()
        .name("slots".into())
        .spawn(move || runtime.block_on(work))?;
    started.await.context("the slots failed to start")?
}

fn connect(pool: &Arc<SlotPool>) -> DuplexStream {
    let (near, far) = tokio::io::duplex(PIPE_BYTES);
    pool.connect(near, "this machine".into(), CancellationToken::new());
    far
}

async fn keep_serving(
    machine: &Arc<Machine>,
    slot: usize,
    pool: &Arc<SlotPool>,
    mut stream: DuplexStream,
) {
    loop {
        if let Err(why) = serve_slot(machine.clone(), slot, stream).await {
            tracing::error!(
                slot,
                "a slot is closed until the server is restarted: {why:#}"
            );
            return;
        }
        tokio::time::sleep(RECONNECT_PAUSE).await;
        stream = connect(pool);
    }
}
