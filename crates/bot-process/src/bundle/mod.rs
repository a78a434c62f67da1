//! A bot that is handed in, as one archive: a tar, compressed with zstd.
//!
//! It holds `command`, whose words each end in a NUL; `build`, which may be empty; and the bot's
//! files under `bot/`. The same files and commands always give the same bytes, so the archive's
//! SHA-256 names them.

mod pack;
mod read;
mod recipe;
mod selection;
#[cfg(all(test, unix))]
mod tests;
mod writer;

pub use pack::{Packed, pack, pack_built, pack_commands};
pub use read::{
    Contents, StoredEntry, for_each_entry, for_each_tar_entry, inspect, inspect_tar, unpack,
};
pub use recipe::{ENTRY_BYTES, FILES, MOST_ENTRIES, Recipe, SizeLimits};
pub use selection::{ENVIRONMENT_MARKS, ENVIRONMENT_PARTS, LEFTOVERS};
pub use writer::{ArchiveWriter, EntryKind};
