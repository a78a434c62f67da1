//! The running server: it joins connections to the lobby, and pairings to the runner.

mod accounts;
mod census;
mod certificate;
mod command;
mod director;
mod doors;
mod foyer;
mod help;
mod host;
mod hub;
mod inbox;
mod login;
mod metrics;
mod orders;
mod resume;
mod roster;
mod seat;
mod session;
mod waiting;
mod watch;
mod wish;

use std::sync::Arc;
use std::time::Duration;

use matchline_adapter::StopSignals;

use crate::config::{Config, Speaks};
use crate::net::Listener;
use crate::store::{Change, Folder};
pub use hub::Hub;
#[cfg(fuzzing)]
pub use {command::Command, wish::Wish};

const TICK: Duration = Duration::from_millis(50);
/// How long the last lines get to reach their clients.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// Serves until a signal has come and the running matches are over. `site` takes over the web port.
pub async fn serve(config: Config, site: fn(Listener, Arc<Hub>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut signals = StopSignals::new()?;
    let folder = Folder::claim(config.data())?;
    let (identity, listeners) = (certificate::supply(config.tls.as_ref(), &folder)?, doors::open(&config.listen)?);
    if config.listen.bind.is_loopback() {
        tracing::info!("only this machine can connect; to open the server to a LAN, add --bind 0.0.0.0");
    }
    let hub = Hub::open(
        config,
        &folder,
        listeners.iter().map(|(port, listener)| (port.name, listener.address.port())).collect(),
    )?;
    orders::listen(hub.clone(), &folder)?;
    for (port, listener) in listeners {
        println!("listening {} {}", port.name, listener.address);
        match port.speaks {
            Speaks::Web => site(listener, hub.clone())?,
            speaks => drop(tokio::spawn(doors::admit(listener, speaks, identity.clone(), hub.clone()))),
        }
    }
    println!("fingerprint {}", identity.borrow().fingerprint);
    println!("ready");
    tokio::spawn(tick(hub.clone()));

    signals.next().await;
    let running = hub.stop_pairing();
    tracing::info!(running, "stopping when the running matches end; signal again to abort them");
    tokio::select! {
        () = hub.matches.wait() => {}
        () = signals.next() => tracing::info!("aborting the running matches"),
    }
    hub.abort();
    let last_words = async {
        hub.matches.wait().await;
        let _ = hub.director.ask(|_| ()).await;
        hub.store.submit(Change::Barrier).stored().await;
        hub.sessions.wait().await;
    };
    let _ = tokio::time::timeout(LAST_WORDS, last_words).await;
    if let Some(trouble) = hub.store.trouble() {
        anyhow::bail!("{trouble}. The results that were waiting are not stored, and no player was told them");
    }
    Ok(())
}

async fn tick(hub: Arc<Hub>) {
    loop {
        tokio::time::sleep(TICK).await;
        hub.with_lobby(|lobby, now| lobby.tick(now));
        hub.registrations.forget();
        hub.failed_logins.forget();
    }
}
