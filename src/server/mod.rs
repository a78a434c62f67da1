//! The running server: it joins connections to the lobby, and pairings to the runner.

mod certificate;
mod coordinator;
mod handle;
mod hosting;
mod listen;
mod matches;
mod metrics;
pub mod organiser;
mod player;
mod serve;
mod services;
mod session;
#[cfg(test)]
mod test_server;

pub use handle::{Activity, ServerHandle};
pub use serve::serve;
pub use services::Sealed;
#[cfg(fuzzing)]
pub use session::{Command, Destination, PlayRequest, Verb};
