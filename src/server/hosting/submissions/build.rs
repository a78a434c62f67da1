//! Builds one version in a slot, and has it tried.

use anyhow::{Context, bail};
use tokio::io::AsyncReadExt;

use super::trial::trial;
use crate::hosting::{Bundle, RunEnd, Task, Version};
use crate::server::hosting::slots::{RemoteRun, Slot, Source};
use crate::server::services::Services;

pub struct BuildResult {
    /// Absent if the version has failed.
    pub built: Option<Bundle>,
    /// The log of the build and the trial, for the author.
    pub log: String,
}

/// An error means that the worker or the server failed, and says nothing about the version.
pub async fn build_and_try(
    services: &Services,
    version: &Version,
    slot: Slot,
) -> anyhow::Result<BuildResult> {
    let BuildResult { built, mut log } = build(services, version, &slot).await?;
    let Some(built) = built else {
        return Ok(BuildResult { built: None, log });
    };
    let rules = services
        .coordinator
        .public_rules(&version.game)
        .context("its game is not served")?;
    let name = version.name.clone();
    let result = trial(
        rules,
        name,
        built.clone(),
        version.is_directory,
        slot,
        &services.uptime,
    )
    .await?;
    log += &result.report;
    Ok(BuildResult {
        built: result.has_passed.then_some(built),
        log,
    })
}

async fn build(services: &Services, version: &Version, slot: &Slot) -> anyhow::Result<BuildResult> {
    let hosting = &services.config.hosting;
    let most_bytes = hosting.most_built_bytes();
    let RemoteRun {
        input: _input,
        output,
        mut control,
    } = slot.start(Source::Stored(version.sha256.clone()), Task::Build);
    control.up().await;
    let mut archive = Vec::new();
    let mut output = output.take(most_bytes + 1);
    let reading = output.read_to_end(&mut archive);
    let is_in_time = services
        .uptime
        .timeout(hosting.build_time, reading)
        .await
        .is_some();
    let report = control.stop().await;
    let mut log = String::from_utf8_lossy(&report.stderr).into_owned();
    if !log.is_empty() && !log.ends_with('\n') {
        log.push('\n');
    }
    let description = match &report.end {
        RunEnd::Failed(why) => bail!("{why}"),
        _ if archive.len() as u64 > most_bytes => {
            let most = most_bytes >> 20;
            let advice = "let it delete what the bot does not need";
            format!("left more than {most} MiB, compressed; {advice}").into()
        }
        _ if !is_in_time => {
            let most = humantime::format_duration(hosting.build_time);
            format!("took longer than {most}").into()
        }
        RunEnd::Exited(0) => {
            let built = tokio::task::spawn_blocking(|| Bundle::new(archive.into())).await?;
            return Ok(BuildResult {
                built: Some(built),
                log,
            });
        }
        end => end.describe(&slot.settings().caps).unwrap_or_default(),
    };
    log += &format!("FAULT: the build {description}\n");
    if let Some(remedy) = report.end.remedy() {
        log += &format!("FIX: {remedy}\n");
    }
    Ok(BuildResult { built: None, log })
}
