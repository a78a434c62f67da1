//! One match, from calling its seats to telling them the stored result.

mod host;
#[cfg(test)]
mod tests;

pub use host::host_all;
