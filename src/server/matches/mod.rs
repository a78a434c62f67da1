//! One match, from calling its seats to telling them the stored result.

mod record;
mod task;
#[cfg(test)]
mod tests;

pub use task::run_all;
