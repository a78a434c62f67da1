//! What the site can do for the author of a hosted bot. Its callers must check who is asking.

use std::sync::Arc;

use anyhow::{Context, bail};
use matchline_protocol::Name;
use serde::Serialize;

use super::handle::ServerHandle;
use super::hosting::spool::Spool;
use super::hosting::submissions::{self, Sender};
use super::hosting::{Progress, tries};
use super::services::Services;
use crate::games::Game;
use crate::hosting::{Lack, Version, VersionKey};
use crate::tournament::{Phase, Prospect};
use crate::upload::Format;

/// Of a game with more bots than this, only the baselines are listed as opponents.
const MOST_OPPONENTS: usize = 200;

/// Where an author stands with one hosted tournament.
#[derive(Serialize)]
pub struct Deadline {
    tournament: Name,
    state: Phase,
    /// Her own, if she has an extension. Without one, it is the start.
    deadline_ms: Option<i64>,
    is_extension: bool,
    is_entered: bool,
    /// Whether a version that is handed in now could still play.
    takes_versions: bool,
    /// The version that plays, or that would if nothing more were handed in.
    version: Option<u32>,
    /// Why there is none, where that is known.
    lack: Option<Lack>,
}

#[derive(Serialize)]
pub struct Opponent {
    name: Name,
    baseline: bool,
}

impl ServerHandle {
    pub fn new_spool(&self) -> Spool {
        Spool::new(self.config().data())
    }

    /// Call it before the upload is read. `bytes` may be less than its size, if that is not known.
    pub async fn check_upload(&self, game: &Game, name: &Name, bytes: u64) -> anyhow::Result<()> {
        self.ensure_storage()?;
        submissions::check_upload(&self.services, game, name, bytes).await
    }

    /// Ready when the version is stored.
    pub async fn hand_in(
        &self,
        game: &'static Game,
        name: Name,
        (upload, format): (Spool, Format),
    ) -> anyhow::Result<Version> {
        self.run(move |services| async move {
            let upload = (upload.finish().await?, format);
            submissions::accept_upload(&services, game, &name, upload, Sender::Author).await
        })
        .await
    }

    pub async fn restore(
        &self,
        game: &'static Game,
        name: Name,
        number: u32,
    ) -> anyhow::Result<Version> {
        self.ensure_storage()?;
        self.run(move |services| async move {
            submissions::restore(&services, game, &name, number, Sender::Author).await
        })
        .await
    }

    pub fn ask_for_try(&self, game: &Game, name: &Name, opponent: &str) -> anyhow::Result<()> {
        self.ensure_storage()?;
        let _context = self.runtime.enter();
        tries::ask(&self.services, game, name, opponent)
    }

    pub fn is_trying(&self, name: &Name) -> bool {
        tries::is_trying(&self.services, name)
    }

    pub fn version(&self, key: &VersionKey) -> Option<Version> {
        self.services.versions.get(&key.game, &key.name, key.number)
    }

    pub fn progress_of(&self, version: &VersionKey) -> Progress {
        self.services.versions.progress_of(version)
    }

    /// Whether [`Self::opponents`] has every bot that is in play, and not only the baselines.
    pub fn lists_all_opponents(&self, game: &str) -> bool {
        self.services.versions.bot_count(game) <= MOST_OPPONENTS
    }

    /// The other bots that are in play, the baselines first.
    pub fn opponents(&self, game: &str, name: &Name) -> Vec<Opponent> {
        let Services {
            coordinator,
            versions,
            ..
        } = &*self.services;
        let names = if self.lists_all_opponents(game) {
            let bots = coordinator.available_bots(game).into_iter();
            bots.map(|bot| bot.name).collect()
        } else {
            let mut names = versions.baselines(game);
            names.retain(|it| {
                coordinator.hosts_bot(it, game) && !coordinator.is_suspended(it, game)
            });
            names
        };
        let mut opponents: Vec<_> = names
            .into_iter()
            .filter(|other| other != name)
            .map(|name| Opponent {
                baseline: versions.flags(game, &name).is_baseline,
                name,
            })
            .collect();
        opponents.sort_by_key(|it| (!it.baseline, it.name.clone()));
        opponents
    }

    /// One for each hosted tournament of the game, the newest first.
    pub async fn deadlines(&self, game: &str, name: &Name) -> anyhow::Result<Vec<Deadline>> {
        let mut deadlines = Vec::new();
        for handle in self.services.coordinator.hosted_tournaments(game).current {
            let headline = handle.headline();
            let author = name.clone();
            let asking = handle.read(move |it| Ok((it.prospect_of(&author), it.own_deadline_ms())));
            let (Some(prospect), deadline_ms) = asking.await? else {
                continue;
            };
            let mut deadline = Deadline {
                tournament: handle.name,
                state: headline.state,
                deadline_ms,
                is_extension: false,
                is_entered: prospect != Prospect::NotEntered,
                takes_versions: false,
                version: None,
                lack: None,
            };
            deadline.fill_in(prospect, |unix_ms| {
                self.services.versions.choice_at(game, name, unix_ms)
            });
            deadlines.push(deadline);
        }
        Ok(deadlines)
    }

    fn ensure_storage(&self) -> anyhow::Result<()> {
        match self.trouble() {
            Some(trouble) => bail!("{trouble}; tell the organiser"),
            None => Ok(()),
        }
    }

    /// The work is done whole, even if its caller stops waiting.
    async fn run<F: Future<Output = anyhow::Result<Version>> + Send + 'static>(
        &self,
        work: impl FnOnce(Arc<Services>) -> F,
    ) -> anyhow::Result<Version> {
        let task = self.runtime.spawn(work(self.services.clone()));
        task.await.context("the server failed; its log says how")?
    }
}

impl Deadline {
    fn fill_in(&mut self, prospect: Prospect, choice_at: impl Fn(i64) -> Result<u32, Lack>) {
        match prospect {
            Prospect::NotEntered => {}
            Prospect::Has(version) => {
                self.version = version;
                let choice = choice_at(self.deadline_ms.unwrap_or(i64::MAX));
                self.lack = choice.err().filter(|_| version.is_none());
            }
            Prospect::Takes {
                deadline_ms,
                is_extension,
            } => {
                let as_of_ms = deadline_ms.unwrap_or(i64::MAX);
                self.deadline_ms = deadline_ms;
                self.is_extension = is_extension;
                self.takes_versions = jiff::Timestamp::now().as_millisecond() < as_of_ms;
                self.version = choice_at(as_of_ms).ok();
                self.lack = choice_at(as_of_ms).err();
            }
        }
    }
}
