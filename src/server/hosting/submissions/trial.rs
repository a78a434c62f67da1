//! `matchline check`, for a bot in a slot.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{bail, ensure};
use matchline_bot_process::{Exit, Launch, Started, Starter};
use matchline_protocol::Name;
use tokio::sync::oneshot;

use crate::games::Rules;
use crate::hosting::{Bundle, RunEnd, RunReport, Task};
use crate::server::hosting::slots::{RemoteRun, Slot, Source};
use crate::uptime::Uptime;

/// A bot that fails while its worker has stalled for this long gets another trial.
const SUSPICIOUS_STALL: Duration = Duration::from_secs(1);

struct SlotStarter {
    slot: Slot,
    built: Bundle,
    is_directory: bool,
    /// Why a run was lost, if one was.
    failure: Arc<OnceLock<String>>,
}

pub struct TrialResult {
    pub has_passed: bool,
    /// What `matchline check` would have printed.
    pub report: String,
}

/// An error means that the worker or the server failed, and says nothing about the bot.
pub async fn trial(
    rules: Arc<Rules>,
    name: Name,
    built: Bundle,
    is_directory: bool,
    slot: Slot,
    uptime: &Uptime,
) -> anyhow::Result<TrialResult> {
    // This run brings the archive to the worker, so that no clock runs meanwhile.
    let mut warm_up = slot.start(Source::Unstored(built.clone()), Task::Trial);
    warm_up.control.up().await;
    if let RunEnd::Failed(why) = warm_up.control.stop().await.end {
        bail!(why);
    }
    let stalled_before = slot.stalled(uptime.now());
    let starter = Arc::new(SlotStarter {
        slot,
        built,
        is_directory,
        failure: Arc::default(),
    });
    let launch = Launch::Elsewhere(starter.clone());
    // House bots think and referees start on the check's own thread.
    let checking = tokio::task::spawn_blocking(move || check(&rules, &launch, name));
    let result = checking.await??;
    if let Some(why) = starter.failure.get() {
        bail!("{why}");
    }
    let stalled_after = starter.slot.stalled(uptime.now());
    let stalled = stalled_after.saturating_sub(stalled_before);
    ensure!(
        result.has_passed || stalled < SUSPICIOUS_STALL,
        "its worker stalled during the trial"
    );
    Ok(result)
}

/// Blocks the thread until the check is over.
fn check(rules: &Rules, launch: &Launch, name: Name) -> anyhow::Result<TrialResult> {
    let mut report = Vec::new();
    let mut settings = rules.public.clone();
    settings.remove("seats");
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let checking = crate::trial::check(rules.game, launch, name, &settings, &mut report);
    let has_passed = runtime.block_on(checking)?;
    Ok(TrialResult {
        has_passed,
        report: String::from_utf8(report)?,
    })
}

impl Starter for SlotStarter {
    fn start(&self, stop: oneshot::Receiver<()>) -> Started {
        let source = Source::Unstored(self.built.clone());
        let RemoteRun {
            input,
            output,
            mut control,
        } = self.slot.start(source, Task::Trial);
        let failure = self.failure.clone();
        let caps = self.slot.settings().caps;
        let task = tokio::spawn(async move {
            tokio::select! {
                _ = control.report() => {}
                _ = stop => {}
            }
            let RunReport { end, stderr } = control.stop().await;
            if let RunEnd::Failed(why) = &end {
                failure.get_or_init(|| why.clone());
            }
            let code = match end {
                RunEnd::Exited(code) => Some(code),
                _ => None,
            };
            let mut exit = Exit::reported(code, end.describe(&caps), stderr.into());
            exit.remedy = end.remedy();
            exit
        });
        let match_file = Some(input.match_file_writer());
        Started {
            input: Box::new(input),
            output: Box::new(output),
            task,
            process_id: None,
            match_file,
        }
    }

    fn is_directory(&self) -> bool {
        self.is_directory
    }
}

impl fmt::Debug for SlotStarter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the archive {} in a slot", self.built.digest)
    }
}
