//! Changes to the shelf of hosted bots, and the workers' tokens. Each goes on to the store.

use anyhow::{Context, ensure};
use matchline_protocol::Name;

use super::state::{Coordinator, State};
use crate::hosting::{Bundle, Standing, Status, Version};
use crate::rating::Rating;
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Change, HostedChange, Receipt};
use crate::tournament::{HostedEntry, HostedField, Plan};

/// For one account, in all games.
const MOST_BUILDING: usize = 3;

impl Coordinator {
    /// Whether an account may hand in so many more bytes.
    pub fn check_room(&self, name: &Name, bytes: u64, most_megabytes: u64) -> anyhow::Result<()> {
        let state = self.state();
        let building = state
            .shelf
            .versions_of(name)
            .filter(|version| version.status == Status::Building)
            .count();
        ensure!(
            building < MOST_BUILDING,
            "{name} has {building} versions that wait for their builds; let one finish"
        );
        let used: u64 = state
            .shelf
            .versions_of(name)
            .map(|version| version.bytes)
            .sum();
        ensure!(
            used + bytes <= most_megabytes << 20,
            "the versions of {name} would take more than {most_megabytes} MiB; ask the organiser \
             to raise account_megabytes"
        );
        Ok(())
    }

    /// The same archive as the latest version's is that version, unless it failed. A name that is
    /// new is registered.
    pub fn add_version(
        &self,
        game: &str,
        name: &Name,
        bundle: Bundle,
        is_directory: bool,
    ) -> (Version, Receipt) {
        let mut state = self.state();
        if !state.accounts.is_registered(name) {
            state.accounts.issue_token(name);
        }
        let name = state
            .accounts
            .spelling(name)
            .unwrap_or_else(|| name.clone());
        let earlier = &state.shelf.bot_mut(game, &name).versions;
        if let Some(latest) = earlier
            .last()
            .filter(|it| it.sha256 == bundle.digest && it.status != Status::Failed)
        {
            return (latest.clone(), self.store.submit(Change::Barrier));
        }
        let version = Version {
            game: game.into(),
            name,
            number: earlier.len() as u32 + 1,
            sha256: bundle.digest.clone(),
            status: Status::Building,
            submitted_ms: jiff::Timestamp::now().as_millisecond(),
            built: None,
            bytes: bundle.bytes.len() as u64,
            is_directory,
        };
        state.shelf.put(version.clone());
        self.shelf_changes.send_replace(());
        let change = HostedChange::Version {
            version: version.clone(),
            bundle: Some(bundle),
            log: String::new(),
        };
        (version, self.store.submit(Change::Hosted(change)))
    }

    /// Call it once the verdict is stored, since workers fetch the built archive from there.
    pub fn publish_verdict(&self, version: Version) {
        let mut state = self.state();
        if version.status == Status::Ready {
            let mut rating = state.accounts.rating(&version.name, &version.game);
            rating.uncertainty = rating.uncertainty.max(Rating::NEW_VERSION_UNCERTAINTY);
            state
                .accounts
                .set_rating(version.name.clone(), &version.game, rating);
        }
        state.shelf.put(version);
        self.shelf_changes.send_replace(());
    }

    /// Ready with the version once it has its verdict.
    pub async fn verdict(&self, version: &Version) -> Version {
        let mut changes = self.shelf_changes.subscribe();
        loop {
            let current = self
                .state()
                .shelf
                .version(&version.game, &version.name, version.number)
                .cloned();
            if let Some(current) = current.filter(|current| current.status != Status::Building) {
                return current;
            }
            // The sender lasts as long as the coordinator.
            let _ = changes.changed().await;
        }
    }

    /// The versions that have no verdict, of the games that are served, the oldest first.
    pub fn unbuilt_versions(&self) -> Vec<Version> {
        let state = self.state();
        let bots = self
            .catalogue
            .games()
            .iter()
            .flat_map(|game| state.shelf.bots(game.name));
        let all = bots.flat_map(|(_, bot)| &bot.versions);
        let mut unbuilt: Vec<_> = all
            .filter(|version| version.status == Status::Building)
            .cloned()
            .collect();
        unbuilt.sort_by_key(|version| version.submitted_ms);
        unbuilt
    }

    pub fn shelf_changes(&self) -> tokio::sync::watch::Receiver<()> {
        self.shelf_changes.subscribe()
    }

    pub fn change_standing(
        &self,
        game: &str,
        name: &Name,
        change: impl FnOnce(&mut Standing),
    ) -> anyhow::Result<()> {
        let mut state = self.state();
        let known = state.shelf.bot(game, name);
        known.with_context(|| {
            format!("{name} has handed in no {game} bot; `matchline submission list` shows who has")
        })?;
        let standing = &mut state.shelf.bot_mut(game, name).standing;
        change(standing);
        self.store.submit(Change::Hosted(HostedChange::Standing {
            game: game.into(),
            name: name.clone(),
            standing: *standing,
        }));
        Ok(())
    }

    /// `None` while the plan's deadline lies ahead, or a version that met it is still being built.
    pub(super) fn hosted_field(&self, plan: &Plan) -> Option<HostedField> {
        let now_ms = jiff::Timestamp::now().as_millisecond();
        let state = self.state();
        if let Some(deadline_ms) = plan.deadline_ms {
            let is_awaited = |version: &Version| {
                version.status == Status::Building && version.submitted_ms <= deadline_ms
            };
            if now_ms < deadline_ms
                || state
                    .shelf
                    .bots(&plan.game)
                    .any(|(_, bot)| bot.versions.iter().any(is_awaited))
            {
                return None;
            }
        }
        let as_of_ms = plan.deadline_ms.unwrap_or(now_ms);
        let mut bots = Vec::new();
        for (name, bot) in state
            .shelf
            .bots(&plan.game)
            .filter(|(name, _)| !state.accounts.is_banned(name))
        {
            let version = match plan.kept_versions.iter().find(|(kept, _)| kept == name) {
                Some((_, number)) => {
                    number.and_then(|number| state.shelf.version(&plan.game, name, number))
                }
                // The deadline is for the entrants.
                None if plan.baselines.contains(name) => bot.in_play_at(as_of_ms).or(bot.in_play()),
                None => bot.in_play_at(as_of_ms),
            };
            if let Some(version) = version.filter(|_| !bot.standing.is_disabled) {
                bots.push(HostedEntry {
                    name: version.name.clone(),
                    version: version.number,
                    is_baseline: bot.standing.is_baseline,
                });
            }
        }
        bots.sort_by_cached_key(|bot| bot.name.as_str().to_ascii_lowercase());
        Some(HostedField { as_of_ms, bots })
    }

    pub fn issue_worker_token(&self, revokes_others: bool) -> String {
        let token = fresh_token();
        let mut state = self.state();
        if revokes_others {
            state.worker_token_hashes.clear();
            self.pool.disconnect_all();
        }
        state.worker_token_hashes.push(hash(&token));
        self.store.submit(Change::Hosted(HostedChange::WorkerToken {
            hash: hash(&token),
            revokes_others,
        }));
        token
    }

    pub fn is_worker_token(&self, token: &str) -> bool {
        self.state()
            .worker_token_hashes
            .iter()
            .any(|known| is_hash_of(token, known))
    }
}

impl State {
    /// The versions that play now, without those of the banned.
    pub fn in_play<'a>(&'a self, game: &str) -> impl Iterator<Item = &'a Version> {
        self.shelf
            .bots(game)
            .filter(|(name, _)| !self.accounts.is_banned(name))
            .filter_map(|(_, bot)| bot.in_play())
    }
}
