//! The address at which people can open the site, and the link by which they join.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use matchline_protocol::{JoinLink, JoinPort};

use super::services::Services;

/// An address that is set aside for documentation. Only the route to it is looked up.
const ELSEWHERE: (Ipv4Addr, u16) = (Ipv4Addr::new(192, 0, 2, 1), 9);

/// `seen_at` is the address by which an organiser has reached the site from another machine, which
/// is better than a guess. Returns `None` if the web port is off.
pub fn site_address(services: &Services, seen_at: Option<&str>) -> Option<String> {
    let port = *services.ports.get("web")?;
    let web = &services.config.web;
    if let Some(known) = web.address.as_ref().map(|it| it.0.as_str()).or(seen_at) {
        return Some(known.into());
    }
    let mut host = services.config.listen.bind;
    if host.is_unspecified() {
        let own = outward_address().or_else(address_on_any_network);
        host = own.unwrap_or(Ipv4Addr::LOCALHOST.into());
    }
    let scheme = if host.is_loopback() && !web.https {
        "http"
    } else {
        "https"
    };
    Some(format!("{scheme}://{}", SocketAddr::new(host, port)))
}

/// A link with no name in it. `None` if the web port is off.
pub fn join_link(services: &Services, seen_at: Option<&str>) -> Option<JoinLink> {
    Some(JoinLink {
        site: site_address(services, seen_at)?,
        port: join_port(services),
        fingerprint: services.tls.borrow().fingerprint,
        name: None,
        token: None,
    })
}

fn join_port(services: &Services) -> JoinPort {
    let port = services.ports.get("tls").or(services.ports.get("lobby"));
    port.map_or(JoinPort::WebSocket, |&port| JoinPort::OnSitesHost(port))
}

/// Connecting a UDP socket sends nothing.
fn outward_address() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(ELSEWHERE).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// For a LAN with no router, which has no way outward.
fn address_on_any_network() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?;
    let mut addresses = interfaces.iter().map(if_addrs::Interface::ip);
    addresses.find(|address| address.is_ipv4() && !address.is_loopback())
}
