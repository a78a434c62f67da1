//! Builds one version in a slot.

use anyhow::bail;
use tokio::io::AsyncReadExt;

use super::remedies::remedy;
use crate::hosting::{RunEnd, Task, Version};
use crate::server::hosting::slots::{RemoteRun, Slot, Source};
use crate::server::hosting::spool::{NoRoom, Spool, SpooledArchive};
use crate::server::services::Services;
use crate::trial::Finding;

pub struct BuildResult {
    pub built: Result<SpooledArchive, Finding>,
    /// What the build printed.
    pub log: String,
}

/// An error means that the worker or the server failed, and says nothing about the version.
pub async fn build(
    services: &Services,
    version: &Version,
    slot: &Slot,
) -> anyhow::Result<BuildResult> {
    let hosting = &services.config.hosting;
    let most_bytes = hosting.most_built_bytes();
    let RemoteRun {
        input: _input,
        output,
        mut control,
    } = slot.start(Source::Stored(version.sha256.clone()), Task::Build);
    control.up().await;
    let stalled_before = slot.stalled(services.uptime.now());
    let mut spool = Spool::new(services.config.data());
    let reading = spool.append_all(output.take(most_bytes + 1));
    let is_in_time = services
        .uptime
        .timeout(hosting.build_time, reading)
        .await
        .is_some();
    let mut report = control.stop().await;
    let stalled = slot.stalled(services.uptime.now()) - stalled_before;
    let remedy = remedy(&mut report, slot);
    let bytes = spool.bytes();
    let failed = |description: &str, fix| Finding::new(format!("the build {description}"), fix);
    let built = match &report.end {
        RunEnd::Failed(why) => bail!("{why}"),
        _ if bytes > most_bytes => Err(failed(
            &format!("left more than {} MiB, compressed", most_bytes >> 20),
            "let it delete what the bot does not need".into(),
        )),
        _ if !is_in_time && stalled > hosting.build_time / 2 => {
            bail!("its worker stalled during the build")
        }
        _ if !is_in_time => Err(failed(
            &format!(
                "took longer than {}",
                humantime::format_duration(hosting.build_time)
            ),
            "let it do less, or ask the organiser to raise build_time".into(),
        )),
        RunEnd::Exited(0) => match spool.finish().await {
            Ok(built) => Ok(built),
            Err(error) => Err(no_room_for_build(bytes, error.downcast()?)),
        },
        end => Err(failed(
            &end.describe(&slot.settings().caps).unwrap_or_default(),
            remedy.unwrap_or("mend the error that it shows".into()),
        )),
    };
    let mut log = String::from_utf8_lossy(&report.stderr).into_owned();
    if !log.is_empty() && !log.ends_with('\n') {
        log.push('\n');
    }
    Ok(BuildResult { built, log })
}

pub fn no_room_for_build(bytes: u64, NoRoom(why): NoRoom) -> Finding {
    let kilobytes = bytes.div_ceil(1024);
    Finding::new(
        format!("there is no room for what the build left, {kilobytes} KiB compressed"),
        why,
    )
}
