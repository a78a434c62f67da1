//! From an upload to a version that is ready or has failed.

mod build;
mod intake;
mod judge;
mod notices;
mod queue;
#[cfg(test)]
mod queue_tests;
mod remedies;
mod storage;
mod trial;

pub use intake::{
    JudgedVersion, Sender, TooManyUploads, accept_upload, await_verdict, check_upload, restore,
};
pub use queue::build_all;
pub use storage::StorageTurn;
