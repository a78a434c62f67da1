//! Opens the listeners, and starts a session for each connection that the limits allow.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use matchline_protocol::Control;

use super::services::Services;
use super::session;
use crate::config::{Config, Listen, ListenerKind, Port, PortNumber, TLS_OFFSET};
use crate::net::{GateFull, Link, Listener, Origin, Pass, Socket, Transport, turn_away};
use crate::secret::Credential;

const FREE_PORT_TRIES: usize = 50;
/// The lobby speaks first, but a TLS client does too. So a client that is silent is greeted only
/// after this long. A handshake follows the connection at once, with no round trip between.
const HANDSHAKE_WAIT: Duration = Duration::from_millis(200);
const LOCAL_HANDSHAKE_WAIT: Duration = Duration::from_millis(50);

/// Opens every listener that is on. With `--port 0` the TLS port still follows from the lobby's,
/// because an adapter relies on that to use one token for both.
pub fn bind(config: &Config) -> anyhow::Result<Vec<(Port, Listener)>> {
    let listen = &config.listen;
    let mut listeners = bind_each(listen, config.ports())?;
    if listen.port != 0 {
        return Ok(listeners);
    }
    let lobby = listeners
        .iter()
        .position(|(port, _)| matches!(port.kind, ListenerKind::Lobby));
    let tls = listeners
        .iter()
        .position(|(port, _)| matches!(port.kind, ListenerKind::Tls));
    let (Some(lobby), Some(tls)) = (lobby, tls) else {
        return Ok(listeners);
    };
    for _ in 0..FREE_PORT_TRIES {
        let (_, lobby_listener) = &mut listeners[lobby];
        if let Some(number) = lobby_listener.address.port().checked_add(TLS_OFFSET)
            && let Ok(listener) = Listener::bind(SocketAddr::new(listen.bind, number))
        {
            let (_, tls_listener) = &mut listeners[tls];
            *tls_listener = listener;
            return Ok(listeners);
        }
        *lobby_listener = Listener::bind(SocketAddr::new(listen.bind, 0))?;
    }
    anyhow::bail!("cannot find free ports for the lobby and TLS; choose a --port")
}

fn bind_each(listen: &Listen, ports: Vec<Port>) -> anyhow::Result<Vec<(Port, Listener)>> {
    let bind_one = |port: Port| {
        let name = port.name;
        let number = match port.number {
            _ if listen.port == 0 => Some(0),
            PortNumber::AfterLobby(offset) => listen.port.checked_add(offset),
            PortNumber::Fixed(number) => Some(number),
        };
        let number =
            number.with_context(|| format!("the {name} port would pass 65535; lower --port"))?;
        let address = SocketAddr::new(listen.bind, number);
        let listener = Listener::bind(address).with_context(|| {
            format!(
                "cannot open the {name} port at {address}; stop what uses it, or choose another \
                 --port or --bind"
            )
        })?;
        Ok((port, listener))
    };
    ports.into_iter().map(bind_one).collect()
}

pub async fn accept(listener: Listener, kind: ListenerKind, services: Arc<Services>) {
    loop {
        let (socket, peer) = listener.accept().await;
        let admission = match admit(&services, peer.ip().into(), kind) {
            Ok(admission) => admission,
            Err(why) => {
                let lines = match kind {
                    ListenerKind::Lobby => refusal(why),
                    _ => String::new(),
                };
                turn_away(socket, &lines);
                continue;
            }
        };
        let socket = Socket::new(socket, peer.ip(), &services.config.web.proxies);
        if let ListenerKind::Raw(_) = kind {
            admission.open(&services, Box::new(socket), kind, None);
            continue;
        }
        let acceptor = services.tls.borrow().acceptor.clone();
        let services = services.clone();
        tokio::spawn(async move {
            let uptime = &services.uptime;
            let patience = if peer.ip().to_canonical().is_loopback() {
                LOCAL_HANDSHAKE_WAIT
            } else {
                HANDSHAKE_WAIT
            };
            let is_tls = matches!(kind, ListenerKind::Tls)
                || uptime.timeout(patience, socket.begins_tls()).await == Some(true);
            if !is_tls {
                return admission.open(&services, Box::new(socket), kind, None);
            }
            let time_limit = match admission {
                Admission::Session(_) => services.config.limits.handshake,
                Admission::OnlyToResume(..) | Admission::OnlyToRefuse(..) => session::RESUME_TIME,
            };
            // Boxed, so that the task of a plain connection stays small.
            let handshake = Box::pin(acceptor.accept(socket));
            if let Some(Ok(stream)) = uptime.timeout(time_limit, handshake).await {
                admission.open(&services, Box::new(stream), kind, None);
            }
        });
    }
}

/// A connection for which the server has no room.
pub struct RefusedConnection {
    pub transport: Box<dyn Transport>,
    /// What to send before closing it.
    pub lines: String,
}

/// Starts a session for a connection that came in by the web port.
pub fn admit_from_web(
    services: &Arc<Services>,
    transport: Box<dyn Transport>,
    origin: Origin,
    credential: Option<Credential>,
) -> Result<(), RefusedConnection> {
    match admit(services, origin, ListenerKind::Lobby) {
        Ok(admission) => admission.open(services, transport, ListenerKind::Lobby, credential),
        Err(why) => {
            return Err(RefusedConnection {
                transport,
                lines: refusal(why),
            });
        }
    }
    Ok(())
}

fn refusal(why: GateFull) -> String {
    format!("{}\n@bye\n", Control::error("server-full", why))
}

enum Admission {
    Session(Pass),
    /// There is no room for another session, but the connection may be meant for one that is here.
    OnlyToResume(Pass, GateFull),
    /// There is no room, which a client that speaks TLS can be told only after its handshake.
    OnlyToRefuse(Pass, GateFull),
}

fn admit(services: &Services, origin: Origin, kind: ListenerKind) -> Result<Admission, GateFull> {
    let why = match services.connection_gate.admit(origin) {
        Ok(pass) => return Ok(Admission::Session(pass)),
        Err(why) => why,
    };
    if let ListenerKind::Raw(_) = kind {
        return Err(why);
    }
    match services.resuming_gate.admit(origin) {
        Ok(pass) if services.coordinator.has_resumable_sessions() => {
            Ok(Admission::OnlyToResume(pass, why))
        }
        Ok(pass) => Ok(Admission::OnlyToRefuse(pass, why)),
        Err(_) => Err(why),
    }
}

impl Admission {
    fn open(
        self,
        services: &Arc<Services>,
        transport: Box<dyn Transport>,
        kind: ListenerKind,
        credential: Option<Credential>,
    ) {
        let line_bytes = services.config.limits.line_bytes;
        match self {
            Self::Session(pass) => {
                let link = Link::new(transport, pass, line_bytes);
                session::open(services, link, kind, credential);
            }
            Self::OnlyToResume(pass, why) => {
                let link = Link::new(transport, pass, line_bytes);
                tokio::spawn(session::resume_or_refuse(services.clone(), link, why));
            }
            Self::OnlyToRefuse(pass, why) => {
                let link = Link::new(transport, pass, line_bytes);
                tokio::spawn(session::refuse(link, Control::error("server-full", why)));
            }
        }
    }
}
