//! Starts, feeds and kills bots. The adapter and the server's local matches share it; it is no interface for others.

mod bot;
mod diagnosis;
mod directory;
mod platform;
mod process;
mod transcript;

pub use bot::{Bot, Launch};
pub use directory::Mishap;
pub use platform::{ReloadSignal, StopSignals, create_private_dir, private_file};
pub use transcript::Transcript;
