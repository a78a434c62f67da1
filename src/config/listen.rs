//! The `[listen]` table: the listeners, and their ports.

use std::net::{IpAddr, Ipv4Addr};

use serde::Deserialize;

use crate::games::{BUILT_IN, Game};
use crate::report::list;

/// Serde would try to borrow a field that is written as `&str` from the file. The alias prevents
/// that.
type StaticStr = &'static str;

/// How far the TLS port is from the lobby's.
pub const TLS_OFFSET: u16 = 43;
const WEB_OFFSET: u16 = 80;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listen {
    pub bind: IpAddr,
    /// The lobby's port, from which the others follow.
    pub port: u16,
    pub off: Vec<Port>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Port {
    pub name: StaticStr,
    pub number: PortNumber,
    pub kind: ListenerKind,
}

#[derive(Clone, Copy)]
pub enum PortNumber {
    AfterLobby(u16),
    Fixed(u16),
}

#[derive(Clone, Copy)]
pub enum ListenerKind {
    Lobby,
    Raw(&'static Game),
    Tls,
    Web,
}

impl Port {
    pub(super) fn all() -> Vec<Self> {
        let after_lobby = |name, offset, kind| Self {
            name,
            number: PortNumber::AfterLobby(offset),
            kind,
        };
        let mut ports = vec![after_lobby("lobby", 0, ListenerKind::Lobby)];
        for (&game, offset) in BUILT_IN.iter().zip(1..) {
            ports.push(after_lobby(game.name, offset, ListenerKind::Raw(game)));
        }
        ports.push(after_lobby("tls", TLS_OFFSET, ListenerKind::Tls));
        ports.push(after_lobby("web", WEB_OFFSET, ListenerKind::Web));
        ports
    }
}

impl TryFrom<String> for Port {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let ports = Self::all();
        let is_named = |port: &&Self| port.name.eq_ignore_ascii_case(name.trim());
        ports.iter().find(is_named).copied().ok_or_else(|| {
            let names = list(ports.iter().map(|port| port.name));
            format!("the listeners are {names}")
        })
    }
}

impl Default for Listen {
    fn default() -> Self {
        Self {
            bind: Ipv4Addr::LOCALHOST.into(),
            port: 7400,
            off: Vec::new(),
        }
    }
}
