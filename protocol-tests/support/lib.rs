//! The harness of the black-box tests: real binaries, and real sockets on free loopback ports.

mod client;
mod commands;
mod patterns;
mod process;
mod proxy;
mod server;
mod waiting;

pub use client::Client;
pub use commands::{command, root, run};
pub use patterns::{assert_fits, fits};
pub use process::{Finished, Running};
pub use proxy::Proxy;
pub use server::Server;
pub use waiting::PATIENCE;
pub use waiting::eventually;
