//! How a client reaches a server: its address, whom to trust there, and what can go wrong.

mod address;
mod dialler;
mod failure;
mod options;
mod tls;

pub use address::WEB_PORT;
pub use dialler::{Dialler, Stream, enable_keepalive};
pub use failure::ServerFailure;
pub use options::{ServerOptions, TrustOptions};
