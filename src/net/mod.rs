//! Sockets: accepting them within limits, and carrying lines over them.

mod gate;
mod lifeline;
mod link;
mod listener;
mod stream;
mod throttle;
mod tls;

pub use gate::{Gate, Pass};
pub use lifeline::RoundTrip;
pub use link::{Link, Wire};
pub use listener::{Listener, turn_away};
pub use stream::{Socket, Stream};
pub use throttle::Throttle;
pub use tls::Identity;
