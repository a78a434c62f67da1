//! The running server: it joins connections to the lobby, and pairings to the runner.

mod accounts;
mod census;
mod command;
mod control;
mod director;
mod foyer;
mod help;
mod host;
mod hub;
mod inbox;
mod login;
mod metrics;
mod roster;
mod seat;
mod session;
mod watch;
mod wish;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use matchline_adapter::StopSignals;
use matchline_protocol::Control;

use crate::config::Config;
use crate::games::{GAMES, Game};
use crate::net::{Gate, Link, Listener, Stream, turn_away};
use crate::store::{Change, Folder};
pub use hub::Hub;
use session::Session;

const TICK: Duration = Duration::from_millis(50);
/// How long the last lines get to reach their clients.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// What a listener speaks.
#[derive(Clone, Copy)]
pub enum Door {
    Lobby,
    Raw(&'static Game),
}

/// Serves until a signal has come and the running matches are over. `site` takes over the web port.
pub async fn serve(config: Config, site: fn(Listener, Arc<Hub>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut signals = StopSignals::new()?;
    let folder = Folder::claim(config.data())?;
    let limits = &config.limits;
    let gate = Gate::new(limits.connections, limits.connections_per_address, limits.exempt_loopback);
    let raw = GAMES.iter().zip(1..).map(|(&game, offset)| (game.name, offset, Some(Door::Raw(game))));
    let mut listeners = Vec::new();
    for (name, offset, door) in [("lobby", 0, Some(Door::Lobby))].into_iter().chain(raw).chain([("web", 80, None)]) {
        listeners.push((name, listen(&config, name, offset)?, door));
    }
    if config.listen.bind.is_loopback() {
        tracing::info!("only this machine can connect; to open the server to a LAN, add --bind 0.0.0.0");
    }
    let hub = Hub::open(
        config,
        &folder,
        listeners.iter().map(|(name, listener, _)| (*name, listener.address.port())).collect(),
    )?;
    control::listen(hub.clone(), &folder)?;
    for (name, listener, door) in listeners {
        println!("listening {name} {}", listener.address);
        match door {
            Some(door) => drop(tokio::spawn(admit(listener, door, gate.clone(), hub.clone()))),
            None => site(listener, hub.clone())?,
        }
    }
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

fn listen(config: &Config, name: &str, offset: u16) -> anyhow::Result<Listener> {
    let port = match config.listen.port {
        0 => 0,
        lobby => {
            lobby.checked_add(offset).with_context(|| format!("the {name} port would pass 65535; lower --port"))?
        }
    };
    let address = SocketAddr::new(config.listen.bind, port);
    Listener::bind(address).with_context(|| {
        format!("cannot open the {name} port at {address}; stop what uses it, or choose another --port or --bind")
    })
}

async fn admit(listener: Listener, door: Door, gate: Arc<Gate>, hub: Arc<Hub>) {
    loop {
        let (socket, peer) = listener.accept().await;
        match (gate.admit(peer.ip()), door) {
            (Ok(pass), _) => {
                Session::open(&hub, Link::new(Stream::new(socket), pass, hub.config.limits.line_bytes), door)
            }
            (Err(why), Door::Lobby) => turn_away(socket, &format!("{}\n@bye\n", Control::error("server-full", why))),
            (Err(_), Door::Raw(_)) => turn_away(socket, ""),
        }
    }
}

async fn tick(hub: Arc<Hub>) {
    loop {
        tokio::time::sleep(TICK).await;
        hub.with_lobby(|lobby, now| lobby.tick(now));
        hub.registrations.forget();
        hub.failed_logins.forget();
    }
}
