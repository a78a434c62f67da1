//! Turns what an author sends into the archive that is stored, and that back into a zip file.

mod presets;
mod repack;
mod selection;
mod sources;
#[cfg(test)]
mod tests;
mod to_zip;

pub use presets::{GivenCommands, PRESETS, Preset, choose_recipe};
pub use repack::{Format, Repacked, repack};
pub use selection::Selection;
pub use sources::LooseFile;
pub use to_zip::to_zip;
