//! One try to give a version its verdict. Only a fault of its own fails a version, or an archive
//! for which there is no room. After any other trouble it goes on waiting.

use std::sync::Arc;

use super::build::{BuildResult, build, no_room_for_build};
use super::storage::StorageTurn;
use super::trial::trial;
use crate::hosting::{Version, VersionStatus};
use crate::server::hosting::Stage;
use crate::server::hosting::slots::Slot;
use crate::server::hosting::spool::SpooledArchive;
use crate::server::services::Services;
use crate::store::{Change, HostedChange};
use crate::trial::{Finding, RefereeFailed};

/// Why a try ended with no verdict.
pub struct Setback {
    pub why: String,
    /// Whether the referee failed after a reply of the bot's.
    pub followed_a_reply: bool,
}

impl Setback {
    pub fn new(why: impl ToString) -> Self {
        Self {
            why: why.to_string(),
            followed_a_reply: false,
        }
    }
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        Self::new(format_args!("{error:#}"))
    }
}

/// With `blames_replies`, the version fails if the referee fails after it has replied.
pub async fn judge(
    services: Arc<Services>,
    version: Version,
    slot: Slot,
    blames_replies: bool,
) -> Result<VersionStatus, Setback> {
    // No build starts while the store is held up, since what it left could not be kept.
    let barrier = services.store.submit(Change::Barrier);
    barrier.stored_or_lost().await.map_err(Setback::new)?;
    services.versions.note_progress(&version, Stage::Build, "");
    let BuildResult { built, mut log } = build(&services, &version, &slot).await?;
    if built.is_ok() {
        services
            .versions
            .note_progress(&version, Stage::Trial, &log);
    }
    let outcome = match built {
        Err(finding) => Err(finding),
        Ok(built) => match trial(&services, &version, built.clone(), slot, &mut log).await {
            Ok(finding) => finding.map_or(Ok(built), Err),
            Err(error) => Err(blame_reply(error, blames_replies)?),
        },
    };
    // The signal that stops the server may have ended the build too.
    if outcome.is_err() && services.signalled_at.initialized() {
        return Err(Setback::new("the server is stopping"));
    }
    store_verdict(&services, version, outcome, log).await
}

/// Fails unless the error is to be held against the version.
fn blame_reply(error: anyhow::Error, blames_replies: bool) -> Result<Finding, Setback> {
    let Some(RefereeFailed { has_bot_acted, .. }) = error.downcast_ref() else {
        return Err(error.into());
    };
    // What a referee prints is for the organiser alone.
    tracing::warn!("in a trial, {error:#}");
    if blames_replies && *has_bot_acted {
        return Ok(Finding::new(
            "the game's referee fails again and again after this bot's replies, though another \
             version has passed",
            "reply only as the rules say. If the replies are right, the game is at fault: tell the \
             organiser, and hand the bot in again once it is mended",
        ));
    }
    Err(Setback {
        why: "the game's referee failed; the server's log says how".into(),
        followed_a_reply: *has_bot_acted,
    })
}

async fn store_verdict(
    services: &Services,
    mut version: Version,
    outcome: Result<SpooledArchive, Finding>,
    mut log: String,
) -> Result<VersionStatus, Setback> {
    let turn = StorageTurn::take(services).await;
    if !services.versions.has(&version) {
        return Err(Setback::new("its author has been erased"));
    }
    let outcome = match outcome {
        Ok(built) => match turn.store(&version.name, &built).await {
            Ok(()) => Ok(built),
            Err(error) => Err(no_room_for_build(built.bytes, error.downcast()?)),
        },
        failed => failed,
    };
    match outcome {
        Ok(built) => {
            version.status = VersionStatus::Ready;
            version.bytes += built.bytes;
            version.built = Some(built.digest);
        }
        Err(finding) => {
            version.status = VersionStatus::Failed;
            log += &format!("{finding}\n");
        }
    }
    let change = HostedChange::Version {
        version: version.clone(),
        log,
    };
    let receipt = services.store.submit(Change::Hosted(change));
    receipt.stored_or_lost().await.map_err(Setback::new)?;
    let status = version.status;
    tracing::info!(
        status = status.word(),
        "{} has its verdict",
        version.title()
    );
    services.coordinator.publish_verdict(version);
    Ok(status)
}
