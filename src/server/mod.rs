//! The running server: it joins connections to the lobby, and pairings to the runner.

mod authors;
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
mod site_address;
#[cfg(test)]
mod test_server;

pub use authors::{Deadline, Opponent};
pub use coordinator::SESSION_LIFETIME;
pub use handle::{Activity, ServerHandle};
pub use hosting::Progress;
pub use hosting::spool::Spool;
pub use hosting::submissions::TooManyUploads;
pub use serve::serve;
#[cfg(fuzzing)]
pub use session::{Command, Destination, PlayRequest, Verb};
