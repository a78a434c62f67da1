//! The server's side of the workers' slots.

mod connection;
mod pool;
#[cfg(test)]
mod pool_tests;
mod run;
mod seat;
#[cfg(test)]
pub mod test_slot;

pub use connection::Source;
pub use pool::{Claim, Grant, Slot, SlotPool, SlotUse, WorkerPlace};
pub use run::RemoteRun;
pub use seat::{HostedSeat, SeatAssignment};
