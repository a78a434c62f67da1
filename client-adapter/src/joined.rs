//! The server and the name that `--join` has saved, for the commands that name no server.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::Context;
use matchline_protocol::{Name, config_folder, replace_file};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Joined {
    /// As for `--server`, with `--tls`.
    pub server: String,
    pub name: Option<Name>,
}

impl Joined {
    pub fn load() -> anyhow::Result<Option<Self>> {
        let Ok(path) = path() else { return Ok(None) };
        let joined = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        joined.with_context(|| {
            let path = path.display();
            format!("cannot read {path}; run --join with your link again, or give --server")
        })
    }

    pub fn save(&self) -> anyhow::Result<()> {
        let path = path()?;
        replace_file(&path, &serde_json::to_string(self)?).with_context(|| {
            let path = path.display();
            format!("cannot write {path}; set MATCHLINE_CONFIG_DIR to a writable folder")
        })
    }
}

fn path() -> anyhow::Result<PathBuf> {
    Ok(config_folder()?.join("joined.json"))
}
