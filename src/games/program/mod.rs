//! Games that a program referees. `docs/referees.md` has the contract.
//!
//! Nothing here runs the program. Its *steps* come in as lines, from its process or from a
//! recording alike.

mod ending;
mod folder_game;
mod guide;
mod manifest;
mod referee;
mod setting;
mod step;
#[cfg(test)]
mod tests;
mod tooling;

pub use folder_game::FolderGame;
pub use manifest::Manifest;
pub use referee::ProgramReferee;
