//! From an upload to a version that is ready or has failed.

mod build;
mod intake;
mod queue;
mod trial;

pub use intake::{check_upload, take_in, verdict};
pub use queue::build_all;
