//! Games whose program is an *engine*: it starts its own bots, times them, and prints a result.

mod referee;
mod result;
mod table_in_manifest;
mod template;
#[cfg(test)]
mod tests;

pub use referee::EngineReferee;
pub use result::EngineResult;
pub use table_in_manifest::{Engine, RawEngine};
pub use template::EngineMatch;
