//! The listeners, and the making of sessions out of their connections.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use matchline_protocol::Control;
use tokio::sync::watch;

use super::hub::Hub;
use super::session::Session;
use crate::config::{Listen, Port, Speaks};
use crate::net::{Identity, Link, Listener, Socket, Stream, turn_away};

pub fn open(listen: &Listen) -> anyhow::Result<Vec<(Port, Listener)>> {
    let bind = |port: Port| {
        let (name, number) = (port.name, if listen.port == 0 { Some(0) } else { listen.port.checked_add(port.offset) });
        let address = SocketAddr::new(
            listen.bind,
            number.with_context(|| format!("the {name} port would pass 65535; lower --port"))?,
        );
        let listener = Listener::bind(address).with_context(|| {
            format!("cannot open the {name} port at {address}; stop what uses it, or choose another --port or --bind")
        })?;
        Ok((port, listener))
    };
    Port::all().filter(|port| listen.off.iter().all(|off| off.name != port.name)).map(bind).collect()
}

pub async fn admit(listener: Listener, speaks: Speaks, identity: watch::Receiver<Identity>, hub: Arc<Hub>) {
    let limits = &hub.config.limits;
    let (line_bytes, patience) = (limits.line_bytes, limits.handshake);
    loop {
        let (socket, peer) = listener.accept().await;
        match (hub.gate.admit(peer.ip()), speaks) {
            (Err(why), Speaks::Lobby) => turn_away(socket, &format!("{}\n@bye\n", Control::error("server-full", why))),
            (Err(_), _) => turn_away(socket, ""),
            (Ok(pass), Speaks::Tls) => {
                let (handshake, hub) = (identity.borrow().acceptor.accept(Socket::new(socket)), hub.clone());
                tokio::spawn(async move {
                    if let Ok(Ok(stream)) = tokio::time::timeout(patience, handshake).await {
                        Session::open(&hub, Link::new(Stream::Right(stream.into()), pass, line_bytes), speaks);
                    }
                });
            }
            (Ok(pass), _) => {
                Session::open(&hub, Link::new(Stream::Left(Socket::new(socket)), pass, line_bytes), speaks)
            }
        }
    }
}
