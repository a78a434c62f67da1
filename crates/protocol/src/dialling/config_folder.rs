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

pub fn token_folder(server_key: &str) -> anyhow::Result<PathBuf> {
    Ok(config_folder()?.join("tokens").join(server_key))
}

pub fn certificate_file(server_key: &str) -> anyhow::Result<PathBuf> {
    Ok(config_folder()?.join("certificates").join(server_key))
}

/// The first of the keys under which anything is saved, or else the first.
pub fn choose_key([likely, other]: [String; 2]) -> String {
    let is_in_use = |key: &str| {
        let mut paths = [token_folder(key), certificate_file(key)].into_iter();
        paths.any(|path| path.is_ok_and(|path| path.exists()))
    };
    if !is_in_use(&likely) && is_in_use(&other) {
        other
    } else {
        likely
    }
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
