//! Sockets: accepting them within limits, and carrying lines over them.

mod gate;
mod grace_ledger;
mod link;
mod listener;
mod origin;
mod refunds;
mod resume_state;
mod socket;
mod tcp_info;
#[cfg(test)]
mod tests;
mod throttle;
mod tls;
mod transport;
mod wire;

pub use gate::{Gate, GateFull, Pass};
pub use grace_ledger::{GraceAccount, GraceLedger};
pub use link::{Link, Resumption};
pub use listener::{Listener, turn_away};
pub use origin::Origin;
pub use resume_state::RoundTrip;
pub use socket::Socket;
pub use throttle::Throttle;
pub use tls::TlsIdentity;
pub use transport::Transport;
