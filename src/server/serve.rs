//! Starts the server's parts, and stops them in order.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use matchline_bot_process::StopSignals;

use super::coordinator::LINK_LIFETIME;
use super::handle::ServerHandle;
use super::services::Services;
use super::site_address::site_address;
use super::{certificate, hosting, listen, matches, organiser};
use crate::config::{Config, ListenerKind};
use crate::net::Listener;
use crate::secret::sign_in_link;
use crate::store::{Change, Folder, has_met_damage, note_clean_stop};

const TICK: Duration = Duration::from_millis(50);
/// How long a stopping server waits for its last lines to reach their clients.
const SHUTDOWN_TIME: Duration = Duration::from_secs(3);

/// Serves until a signal has come and the running matches are over. `site` takes over the web port.
pub async fn serve(
    mut config: Config,
    site: fn(Listener, ServerHandle) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut signals = StopSignals::new()?;
    let folder = Folder::claim(config.data())?;
    config.copy_game_folders()?;
    let identity = certificate::load_and_watch(config.tls.as_ref(), &folder)?;
    let listeners = listen::bind(&config)?;
    if config.listen.bind.is_loopback() {
        tracing::info!(
            "only this machine can connect; to open the server to a LAN, add --bind 0.0.0.0"
        );
    }
    let ports = listeners
        .iter()
        .map(|(port, listener)| (port.name, listener.address.port()))
        .collect();
    let (services, reservations) = Services::open(config, &folder, ports, identity)?;
    // The games must be in the store before `ready` is printed. A full disk is no reason not to
    // start.
    let mut barrier = services.store.submit(Change::Barrier);
    let _ = barrier.stored_or_stuck().await;
    hosting::start(&services).await?;
    tokio::spawn(matches::run_all(services.clone(), reservations));
    let handle = ServerHandle::new(services.clone());
    organiser::listen(handle.organiser(), &folder, services.uptime.clone())?;
    let mut acceptors = Vec::new();
    for (port, listener) in listeners {
        announce(&format!("listening {} {}", port.name, listener.address))?;
        if let ListenerKind::Web = port.kind {
            site(listener, handle.clone())?;
        } else {
            let acceptor = listen::accept(listener, port.kind, services.clone());
            acceptors.push(acceptor);
        }
    }
    // Accepting begins last. Otherwise a crowd of waiting clients could take the file descriptors
    // that the site needs to start.
    for acceptor in acceptors {
        tokio::spawn(acceptor);
    }
    announce(&format!(
        "fingerprint {}",
        services.tls.borrow().fingerprint
    ))?;
    invite_first_organiser(&services)?;
    announce("ready")?;
    tokio::spawn(tick(services.clone()));
    tokio::spawn(services.idle_referees.clone().end_unneeded());

    tokio::select! {
        () = drain(&services, &mut signals) => {}
        why = services.store.died() => {
            tracing::error!("stopping, because nothing more can be stored: {why}");
            services.coordinator.stop_pairing();
        }
    }
    stop(&services).await
}

/// The link goes to stdout, since the log is often sent to other places.
fn invite_first_organiser(services: &Services) -> anyhow::Result<()> {
    let Some(site) = site_address(services, None) else {
        return Ok(());
    };
    let Some(secret) = services.coordinator.issue_first_link() else {
        return Ok(());
    };
    tracing::info!(
        "to organise from a browser, open the link on the `organiser` line; it works once, for {}. \
         Later, run `matchline player role NAME organiser` and `matchline player link NAME`",
        humantime::format_duration(LINK_LIFETIME)
    );
    announce(&format!("organiser {}", sign_in_link(&site, &secret)))
}

fn announce(line: &str) -> anyhow::Result<()> {
    writeln!(std::io::stdout(), "{line}").context("cannot write to stdout")
}

async fn tick(services: Arc<Services>) {
    loop {
        tokio::time::sleep(TICK).await;
        services.coordinator.tick();
        services.registrations.prune();
        services.talk_throttle.prune();
        services.failed_logins.prune();
    }
}

/// Waits for a signal, and then for the running matches or a second signal.
async fn drain(services: &Services, signals: &mut StopSignals) {
    signals.next().await;
    let _ = services.signalled_at.set(std::time::Instant::now());
    let coordinator = &services.coordinator;
    let running = coordinator.stop_pairing();
    tracing::info!(
        running,
        "stopping when the running matches end; signal again to abort them"
    );
    tokio::select! {
        () = coordinator.matches_over() => {}
        () = signals.next() => tracing::info!("aborting the running matches"),
    }
}

/// Aborts what is still running, lets the last lines go out, and closes the store.
async fn stop(services: &Services) -> anyhow::Result<()> {
    let coordinator = &services.coordinator;
    coordinator.abort_all();
    services.session_tasks.close();
    let finishing = async {
        coordinator.matches_over().await;
        for tournament in coordinator.tournaments() {
            if tournament.is_loaded() {
                tournament.caught_up().await;
            }
        }
        services.session_tasks.wait().await;
        // The logs of hosted bots come when they have been stopped.
        while services.slot_pool.load().busy > 0 {
            tokio::time::sleep(TICK).await;
        }
    };
    services.uptime.timeout(SHUTDOWN_TIME, finishing).await;
    coordinator.match_numbers.release_unused();
    services.store.close().await?;
    if !has_met_damage() {
        note_clean_stop(services.config.data());
    }
    Ok(())
}
