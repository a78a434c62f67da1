//! Where a client keeps what it knows of servers. The Python adapter uses the same files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;

pub fn config_folder() -> anyhow::Result<PathBuf> {
    std::env::var_os("MATCHLINE_CONFIG_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::config_dir()?.join("matchline")))
        .context("there is no config folder; set MATCHLINE_CONFIG_DIR to a writable one")
}

/// Another client that reads the file meanwhile gets the old text or the new, and never a part.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let draft = path.with_added_extension(std::process::id().to_string());
    fs::write(&draft, text)?;
    fs::rename(draft, path)
}
