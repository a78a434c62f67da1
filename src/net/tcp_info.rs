//! What the kernel has measured on a TCP connection. A client's program cannot falsify it.

use std::time::Duration;

use tokio::net::TcpStream;

pub struct TcpInfo {
    /// The shortest of the last few minutes, the handshake included.
    pub least_round_trip: Option<Duration>,
    pub bytes_acknowledged: u64,
    /// Whether the oldest bytes that are not acknowledged have had to be sent again.
    pub is_retransmitting: bool,
}

#[cfg(not(target_os = "linux"))]
pub fn read(_socket: &TcpStream) -> Option<TcpInfo> {
    None
}

#[cfg(target_os = "linux")]
pub use linux::read;

#[cfg(target_os = "linux")]
mod linux {
    use nix::{getsockopt_impl, sockopt_impl};

    use super::*;

    /// The beginning of `struct tcp_info` in `linux/tcp.h`, as it has been since Linux 4.6.
    #[repr(C)]
    pub struct RawInfo {
        _states: [u8; 2],
        retransmits: u8,
        _up_to_byte_120: [u8; 117],
        bytes_acked: u64,
        _up_to_byte_148: [u8; 20],
        min_rtt_microseconds: u32,
    }

    sockopt_impl!(
        InfoOption,
        GetOnly,
        libc::IPPROTO_TCP,
        libc::TCP_INFO,
        RawInfo
    );

    pub fn read(socket: &TcpStream) -> Option<TcpInfo> {
        let raw = nix::sys::socket::getsockopt(socket, InfoOption).ok()?;
        let is_measured = raw.min_rtt_microseconds != u32::MAX;
        let least = Duration::from_micros(raw.min_rtt_microseconds.into());
        Some(TcpInfo {
            least_round_trip: is_measured.then_some(least),
            bytes_acknowledged: raw.bytes_acked,
            is_retransmitting: raw.retransmits > 0,
        })
    }
}
