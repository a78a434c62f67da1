//! Sockets: accepting them within limits, and carrying lines over them.

mod gate;
mod link;
mod listener;
mod origin;
mod resume_state;
#[cfg(test)]
mod tests;
mod throttle;
mod tls;
mod transport;
mod wire;

pub use gate::{Gate, GateFull, Pass};
pub use link::{Link, Resumption};
pub use listener::{Listener, turn_away};
pub use origin::Origin;
pub use resume_state::RoundTrip;
pub use throttle::Throttle;
pub use tls::TlsIdentity;
pub use transport::{Socket, Transport};
