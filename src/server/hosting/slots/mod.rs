//! The server's side of the workers' slots.

mod connection;
mod pool;
mod run;
mod seat;

pub use pool::{Claim, Grant, Pool, Slot};
pub use run::{Run, Source};
pub use seat::{Engagement, HostedSeat};
