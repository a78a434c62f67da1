//! Parses a server's address: `HOST:PORT`, or the URL of its site.

use anyhow::{Context, bail};

pub const LOBBY_PORT: u16 = 7400;
pub const TLS_PORT: u16 = 7443;
pub const WEB_PORT: u16 = 7480;

pub struct Address<'a> {
    pub host: &'a str,
    pub port: u16,
    pub is_secure: bool,
    /// Present if the lobby is reached through a WebSocket.
    pub websocket_url: Option<String>,
}

impl<'a> Address<'a> {
    /// A key names the files that a client keeps about a server, and is the same for its plain, TLS
    /// and web ports. The lobby's port takes TLS too, so a port that is not a usual one may be
    /// either. The likelier key comes first.
    pub fn server_keys(&self) -> [String; 2] {
        let host = if self.host == "127.0.0.1" {
            "localhost".into()
        } else {
            self.host
                .to_ascii_lowercase()
                .replace([':', '/', '\\'], "-")
        };
        let usual_ports = match self.port {
            _ if self.websocket_url.is_some() => [WEB_PORT; 2],
            LOBBY_PORT | TLS_PORT => [self.port; 2],
            _ if self.is_secure => [TLS_PORT, LOBBY_PORT],
            _ => [LOBBY_PORT, TLS_PORT],
        };
        usual_ports.map(|usual| format!("{host}_{}", self.port.wrapping_sub(usual - LOBBY_PORT)))
    }

    /// A site's address, as it is copied from a browser, stands for its `/ws`.
    pub fn parse(text: &'a str, wants_tls: bool) -> anyhow::Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else {
            let default_port = if wants_tls { TLS_PORT } else { LOBBY_PORT };
            let (host, port) = split_address(text, default_port)?;
            return Ok(Self {
                host,
                port,
                is_secure: wants_tls,
                websocket_url: None,
            });
        };
        let is_secure = match scheme.to_ascii_lowercase().as_str() {
            "ws" | "http" => wants_tls,
            "wss" | "https" => true,
            _ => bail!(
                "{text} is no address of a server; write HOST:PORT, ws://HOST:PORT or \
                 wss://HOST:PORT"
            ),
        };
        let without_fragment = rest.split('#').next().unwrap_or_default();
        let location = without_fragment.trim_end_matches('/');
        let site = location.strip_suffix("/ws").unwrap_or(location);
        let authority = site.split('/').next().unwrap_or_default();
        let (host, port) = split_address(authority, if is_secure { 443 } else { 80 })?;
        let scheme = if is_secure { "wss" } else { "ws" };
        Ok(Self {
            host,
            port,
            is_secure,
            websocket_url: Some(format!("{scheme}://{site}/ws")),
        })
    }
}

fn split_address(address: &str, default_port: u16) -> anyhow::Result<(&str, u16)> {
    let address = address.trim();
    let (host, port) = match address.rsplit_once(':') {
        // A colon inside an IPv6 address does not start a port.
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            let advice = || format!("{address} has no valid port; write --server HOST:PORT");
            (host, port.parse().with_context(advice)?)
        }
        _ => (address, default_port),
    };
    Ok((host.trim_matches(['[', ']']), port))
}

#[cfg(test)]
mod tests {
    use super::{Address, split_address};

    #[test]
    fn a_site_is_reached_at_its_websocket() {
        for (typed, port, url) in [
            ("ws://box:7480", 7480, "ws://box:7480/ws"),
            ("http://box/#/ladder", 80, "ws://box/ws"),
            ("WSS://box/contest/ws", 443, "wss://box/contest/ws"),
        ] {
            let address = Address::parse(typed, false).unwrap();
            assert_eq!((address.host, address.port), ("box", port));
            assert_eq!(address.websocket_url.unwrap(), url);
        }
    }

    #[test]
    fn every_port_of_a_server_has_one_key() {
        for (typed, wants_tls) in [
            ("Box", false),
            ("box", true),
            ("box:7400", true),
            ("box:7443", false),
            ("wss://box:7480", false),
        ] {
            let address = Address::parse(typed, wants_tls).unwrap();
            assert_eq!(address.server_keys(), ["box_7400"; 2], "{typed}");
        }
    }

    #[test]
    fn the_port_may_be_left_out() {
        let split = |address| split_address(address, 7400).ok();
        assert_eq!(split("box"), Some(("box", 7400)));
        assert_eq!(split("box:1"), Some(("box", 1)));
        assert_eq!(
            [split("::1"), split("[::1]"), split("[::1]:7400")],
            [Some(("::1", 7400)); 3]
        );
        assert_eq!(split("box:http"), None);
    }
}
