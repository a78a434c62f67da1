//! Games that a program referees. `docs/referees.md` has the contract.
//!
//! Nothing here runs the program. Its *steps* arrive as lines, either from its process or from a
//! recorded match.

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

pub use folder_game::FolderGame;
pub use manifest::Manifest;
pub use referee::ProgramReferee;
