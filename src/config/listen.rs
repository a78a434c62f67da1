//! The listeners, and their ports.

use std::net::{IpAddr, Ipv4Addr};

use serde::Deserialize;

use crate::games::{BUILT_IN, Game};

/// Under this name serde does not take it for something borrowed from the file.
type Word = &'static str;

/// How far the TLS port is from the lobby's.
pub const TLS_OFFSET: u16 = 43;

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
    pub name: Word,
    pub number: PortNumber,
    pub speaks: Speaks,
}

#[derive(Clone, Copy)]
pub enum PortNumber {
    AfterLobby(u16),
    Fixed(u16),
}

#[derive(Clone, Copy)]
pub enum Speaks {
    Lobby,
    Raw(&'static Game),
    Tls,
    Web,
}

impl Port {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let raw = BUILT_IN
            .iter()
            .zip(1..)
            .map(|(&game, offset)| (game.name, offset, Speaks::Raw(game)));
        let all = [("lobby", 0, Speaks::Lobby)]
            .into_iter()
            .chain(raw)
            .chain([("tls", TLS_OFFSET, Speaks::Tls), ("web", 80, Speaks::Web)]);
        all.map(|(name, offset, speaks)| Self {
            name,
            number: PortNumber::AfterLobby(offset),
            speaks,
        })
    }
}

impl TryFrom<String> for Port {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let names = || {
            Self::all()
                .map(|port| port.name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        Self::all()
            .find(|port| port.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| format!("the listeners are {}", names()))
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
