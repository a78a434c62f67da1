//! The Matchline server and its tools. The interface is the command line and the wire; see
//! `docs/architecture.md` for a map of the code.

mod access;
mod blocking_pool;
mod catalogue;
mod class;
mod cli;
mod config;
#[cfg(fuzzing)]
pub mod fuzz;
mod games;
mod hosting;
mod lobby;
mod local;
mod log;
mod message_codec;
mod net;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probes;
mod rating;
mod report;
mod runner;
mod secret;
mod server;
mod sheet;
mod spectate;
mod store;
mod tournament;
mod trial;
mod upload;
mod uptime;
mod web;
#[cfg(target_os = "linux")]
mod worker;

#[doc(hidden)]
pub use cli::main;
