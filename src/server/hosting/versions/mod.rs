//! Every version that has been handed in.

mod arrivals;
mod field;
mod registry;

pub use field::NoField;
pub use registry::{Progress, Stage, Versions};
