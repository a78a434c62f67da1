//! The address at which people can open the site, for the links that sign them in.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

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
        host = outward_address().unwrap_or(Ipv4Addr::LOCALHOST.into());
    }
    let scheme = if host.is_loopback() && !web.https {
        "http"
    } else {
        "https"
    };
    Some(format!("{scheme}://{}", SocketAddr::new(host, port)))
}

/// Connecting a UDP socket sends nothing.
fn outward_address() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect(ELSEWHERE).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
