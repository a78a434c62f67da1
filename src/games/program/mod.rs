//! Games that a program referees. `docs/referees.md` and `docs/engines.md` have the contracts.
//!
//! Nothing here runs the program. Its *steps* arrive as lines, either from its process or from a
//! recorded match.

mod checker;
mod engine;
mod folder_game;
mod guide;
mod manifest;
mod referee;
mod scoring;
mod setting;
mod step;
#[cfg(test)]
mod tests;
mod tooling;

pub use engine::{Engine, EngineMatch, EngineReferee, EngineResult};
pub use folder_game::{FolderGame, referee_for};
#[cfg(fuzzing)]
pub use manifest::Judge;
pub use manifest::Manifest;
