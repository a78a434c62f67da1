//! The harness of the black-box tests: real binaries, and real sockets on free loopback ports.

mod adapters;
mod bot_folder;
mod client;
mod commands;
mod freezes;
mod game_folder;
mod hosting_server;
mod http;
mod json;
mod namespaces;
mod patterns;
mod process;
mod progress;
mod proxy;
mod retries;
mod scripts;
mod server;
mod waiting;

pub use adapters::AdapterKind;
pub use bot_folder::{
    BotFolder, assert_no_fault, assert_plays, challenge, latest_match, log_of, versions,
};
pub use client::Client;
pub use commands::{command, root, run};
pub use freezes::freeze;
pub use game_folder::GameFolder;
pub use hosting_server::{BOT, HostingServer};
pub use http::{Browser, Response, unzip, zip_of};
pub use json::{fetch, json, objects};
pub use namespaces::{OWN_ADDRESS, in_own_network, on_small_disk};
pub use patterns::{assert_fits, fits};
pub use process::{Finished, Running};
pub use proxy::Proxy;
pub use retries::again_if_frozen;
pub use scripts::{assert_all_gone, assert_gone, script, tee_to};
pub use server::Server;
pub use waiting::{WAIT_LIMIT, eventually};
