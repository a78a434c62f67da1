//! `matchline check`, for a bot in a slot.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

use anyhow::{Context, bail, ensure};
use matchline_bot_process::{Exit, Launch, Started, Starter};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::remedies::remedy;
use crate::games::{Rules, Settings};
use crate::hosting::{RunEnd, Task, Version};
use crate::runner::Freezes;
use crate::server::hosting::slots::{RemoteRun, Slot, Source};
use crate::server::hosting::spool::SpooledArchive;
use crate::server::hosting::{Stage, Versions};
use crate::server::services::Services;
use crate::trial::{BotUnderTest, Finding, check};

/// In a game with turns, a bot that fails while its worker has stalled for this long gets another
/// trial. An engine's match is judged as it would be in play.
const SUSPICIOUS_STALL: Duration = Duration::from_secs(1);

struct SlotStarter {
    slot: Arc<Slot>,
    built: SpooledArchive,
    is_directory: bool,
    /// Why a run was lost, if one was.
    failure: Arc<OnceLock<String>>,
}

/// What the check prints, which the author can follow as it comes.
struct LiveReport {
    text: Vec<u8>,
    version: Version,
    versions: Arc<Versions>,
}

impl io::Write for LiveReport {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        self.versions
            .note_progress(&self.version, Stage::Trial, &text);
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns the bot's fault, if it has one, and adds what `matchline check` would print before that
/// to `log`. An error means that the worker, the game or the server failed.
pub async fn trial(
    services: &Services,
    version: &Version,
    built: SpooledArchive,
    slot: Slot,
    log: &mut String,
) -> anyhow::Result<Option<Finding>> {
    let rules = services
        .coordinator
        .public_rules(&version.game)
        .context("its game is not served")?;
    // This run brings the archive to the worker, so that no clock runs meanwhile.
    let mut warm_up = slot.start(Source::Spooled(built.clone()), Task::Trial);
    warm_up.control.up().await;
    if let RunEnd::Failed(why) = warm_up.control.stop().await.end {
        bail!(why);
    }
    let stalled_before = slot.stalled(services.uptime.now());
    let slot = Arc::new(slot);
    let starter = Arc::new(SlotStarter {
        slot: slot.clone(),
        built,
        is_directory: version.is_directory,
        failure: Arc::default(),
    });
    let bot = BotUnderTest {
        launch: Launch::Elsewhere(starter.clone()),
        name: version.name.clone(),
        trial_time: services.config.hosting.trial_time,
        meets_house: rules.game.source.has_house(),
        uptime: services.uptime.clone(),
        worker_freezes: Arc::new(move |now| Freezes {
            total: slot.stalled(now),
            silence: slot.silence(now),
        }),
    };
    // House bots think and referees start on the check's own thread.
    let report = LiveReport {
        text: Vec::new(),
        version: version.clone(),
        versions: services.versions.clone(),
    };
    let has_turns = rules.game.has_turns();
    // A server that stops waits for that thread.
    let unwanted = CancellationToken::new();
    let _ends_the_check = unwanted.clone().drop_guard();
    let checking = move || check_on_this_thread(&rules, &bot, report, &unwanted);
    let checked = tokio::task::spawn_blocking(checking).await?;
    if let Some(why) = starter.failure.get() {
        bail!("{why}");
    }
    let (finding, report) = checked?;
    let stalled = starter.slot.stalled(services.uptime.now()) - stalled_before;
    ensure!(
        finding.is_none() || !has_turns || stalled < SUSPICIOUS_STALL,
        "its worker stalled during the trial"
    );
    *log += &report;
    Ok(finding)
}

fn check_on_this_thread(
    rules: &Rules,
    bot: &BotUnderTest,
    mut report: LiveReport,
    unwanted: &CancellationToken,
) -> anyhow::Result<(Option<Finding>, String)> {
    let settings = queue_settings(rules)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let checking = check(rules.game, bot, &settings, &mut report);
    let checked = runtime.block_on(unwanted.run_until_cancelled(checking));
    let finding = checked.context("the server is stopping")??;
    Ok((finding, String::from_utf8(report.text)?))
}

/// The public queue's settings, without those that the trial's matches choose for themselves, such
/// as their length.
fn queue_settings(rules: &Rules) -> anyhow::Result<Settings> {
    let mut settings = rules.public.clone();
    settings.remove("seats");
    for trial_match in rules.game.tooling.trials {
        for word in trial_match.settings.split_whitespace() {
            let (key, _) = word.split_once('=').context("a setting has no value")?;
            settings.remove(key);
        }
    }
    Ok(settings)
}

impl Starter for SlotStarter {
    fn start(&self, stop: oneshot::Receiver<()>) -> Started {
        let source = Source::Spooled(self.built.clone());
        let RemoteRun {
            input,
            output,
            mut control,
        } = self.slot.start(source, Task::Trial);
        let failure = self.failure.clone();
        let slot = self.slot.clone();
        let task = tokio::spawn(async move {
            tokio::select! {
                _ = control.report() => {}
                _ = stop => {}
            }
            let mut report = control.stop().await;
            let remedy = remedy(&mut report, &slot);
            if let RunEnd::Failed(why) = &report.end {
                failure.get_or_init(|| why.clone());
            }
            let code = match report.end {
                RunEnd::Exited(code) => Some(code),
                _ => None,
            };
            let description = report.end.describe(&slot.settings().caps);
            let mut exit = Exit::reported(code, description, report.stderr.into());
            exit.remedy = remedy;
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
