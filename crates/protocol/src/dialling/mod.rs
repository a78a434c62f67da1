//! How a client reaches a server: its address, whom to trust there, and what can go wrong.

mod address;
mod config_folder;
mod dialler;
mod failure;
mod fingerprint;
mod join_link;
mod options;
mod tls;
mod trust;

pub use address::WEB_PORT;
pub use config_folder::{config_folder, replace_file};
pub use dialler::{Dialler, Stream};
pub use failure::ServerFailure;
pub use fingerprint::Fingerprint;
pub use join_link::{JoinLink, JoinPort};
pub use options::{ServerOptions, TrustOptions};
