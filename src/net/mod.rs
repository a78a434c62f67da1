//! Sockets: accepting them within limits, and carrying lines over them.

mod gate;
mod link;
mod listener;
mod stream;
mod throttle;

pub use gate::{Gate, Pass};
pub use link::Link;
pub use listener::{Listener, turn_away};
pub use stream::Stream;
pub use throttle::Throttle;
