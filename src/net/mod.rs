//! Sockets: accepting them within limits, and carrying lines over them.

mod gate;
mod lifeline;
mod link;
mod listener;
mod origin;
#[cfg(test)]
mod tests;
mod throttle;
mod tls;
mod transport;
mod wire;

pub use gate::{Crowded, Gate, Pass};
pub use lifeline::RoundTrip;
pub use link::{Link, Resumption};
pub use listener::{Listener, turn_away};
pub use origin::Origin;
pub use throttle::Throttle;
pub use tls::Identity;
pub use transport::{Socket, Transport};
