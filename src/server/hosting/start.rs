//! Starts the tasks of hosting.

use std::sync::Arc;

use super::{hosted_play, submissions};
use crate::server::services::Services;

/// Does nothing unless hosting is on. Fails if the server's own slots cannot be opened.
pub async fn start(services: &Arc<Services>) -> anyhow::Result<()> {
    let Some(slots) = services.config.hosting.slots else {
        return Ok(());
    };
    if slots > 0 {
        #[cfg(target_os = "linux")]
        super::local_slots::start(slots.into(), &services.config, services.slot_pool.clone())
            .await?;
        #[cfg(not(target_os = "linux"))]
        anyhow::bail!("the sandbox needs Linux; give --slots 0, and run workers there");
    }
    tokio::spawn(submissions::build_all(services.clone()));
    hosted_play::start(services);
    Ok(())
}
