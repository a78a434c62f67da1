//! Runs hosted bots for a server. A worker holds nothing but a cache, and each of its slots has a
//! connection.

mod dial;
mod machine;
mod run;
pub mod sandbox;
mod slot;

pub use dial::work_for;
pub use machine::Machine;
pub use slot::serve_slot;
