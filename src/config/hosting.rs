//! The `[hosting]` table.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use matchline_bot_process::bundle::SizeLimits;
use serde::{Deserialize, Deserializer};

use super::limits::positive_duration;
use crate::hosting::{Caps, SandboxSettings, TRIAL_TIME};

/// A build's archive may be this many times as large as an upload.
const BUILT_TO_UPLOAD: u64 = 4;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hosting {
    /// How many bots run at once on the server's own machine. Without it, hosting is off.
    pub slots: Option<u16>,
    #[serde(deserialize_with = "within::<32, 1_048_576, _>")]
    memory_megabytes: u64,
    #[serde(deserialize_with = "within::<8, 4096, _>")]
    processes: u64,
    #[serde(deserialize_with = "within::<1, 1_048_576, _>")]
    disk_megabytes: u64,
    #[serde(deserialize_with = "within::<1, 200, _>")]
    upload_megabytes: u64,
    #[serde(deserialize_with = "within::<1, 1_048_576, _>")]
    pub account_megabytes: u64,
    #[serde(deserialize_with = "within::<1, 1_073_741_824, _>")]
    pub total_megabytes: u64,
    pub uploads_per_hour: NonZeroU32,
    #[serde(deserialize_with = "positive_duration")]
    pub build_time: Duration,
    #[serde(deserialize_with = "positive_duration")]
    pub trial_time: Duration,
    pub expose: Vec<PathBuf>,
    pub ladder: bool,
}

impl Default for Hosting {
    fn default() -> Self {
        Self {
            slots: None,
            memory_megabytes: 512,
            processes: 64,
            disk_megabytes: 256,
            upload_megabytes: 32,
            account_megabytes: 1024,
            total_megabytes: 20_480,
            uploads_per_hour: const { NonZeroU32::new(20).unwrap() },
            build_time: Duration::from_secs(300),
            trial_time: TRIAL_TIME,
            expose: Vec::new(),
            ladder: true,
        }
    }
}

impl Hosting {
    pub fn ensure_on(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.slots.is_some(),
            "this server hosts no bots; its organiser can start it with --slots N"
        );
        Ok(())
    }

    pub fn sandbox_settings(&self, data: &Path) -> SandboxSettings {
        let caps = Caps {
            memory_bytes: self.memory_megabytes << 20,
            processes: self.processes,
            disk_bytes: self.disk_megabytes << 20,
        };
        SandboxSettings {
            caps,
            expose: self.expose.clone(),
            bot_seed: 0,
            hide: std::path::absolute(data).ok(),
        }
    }

    pub fn size_limits(&self) -> SizeLimits {
        SizeLimits {
            packed_bytes: self.upload_megabytes << 20,
            unpacked_bytes: self.disk_megabytes << 20,
        }
    }

    /// The size limit on the archive of a built folder.
    pub fn most_built_bytes(&self) -> u64 {
        BUILT_TO_UPLOAD * self.size_limits().packed_bytes
    }
}

fn within<'de, const LEAST: u64, const MOST: u64, D: Deserializer<'de>>(
    file: D,
) -> Result<u64, D::Error> {
    let value = u64::deserialize(file)?;
    if (LEAST..=MOST).contains(&value) {
        return Ok(value);
    }
    let why = format!("give a number from {LEAST} to {MOST}");
    Err(serde::de::Error::custom(why))
}
