//! From an upload to a version that is ready or has failed.

mod build;
mod intake;
mod notices;
mod queue;
#[cfg(test)]
mod queue_tests;
mod trial;

pub use intake::{JudgedVersion, accept_upload, await_verdict, check_upload};
pub use queue::build_all;
