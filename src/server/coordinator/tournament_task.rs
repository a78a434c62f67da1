//! The task behind each tournament's handle. It runs a director while the tournament is in memory,
//! and otherwise waits for a request that needs it there.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::ensure;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};

use super::director::Director;
use super::state::Coordinator;
use super::tournament_handle::{Published, TournamentHandle, TournamentRequest};
use super::tournament_loader::LoadedTournament;
use crate::catalogue::Catalogue;
use crate::store::{Change, Reader, RestingTournament};
use crate::tournament::{Headline, Tournament};

/// Gives a tournament its director.
pub fn add_tournament(
    coordinator: &Arc<Coordinator>,
    tournament: Tournament,
) -> anyhow::Result<TournamentHandle> {
    add(
        coordinator,
        Arc::new(tournament.headline()),
        Some(Box::new(tournament)),
    )
}

/// Adds the stored tournaments. It replays only those that have no summary, and keeps in memory
/// only those that are not at rest.
pub(super) fn restore_tournaments(
    coordinator: &Arc<Coordinator>,
    reader: &Reader,
    catalogue: &Catalogue,
) -> anyhow::Result<()> {
    let mut restored = Vec::new();
    let mut pinned_rules = HashSet::new();
    for (name, summary) in reader.tournaments()? {
        let (summary, tournament) = match summary {
            Some(summary) => (summary, None),
            None => {
                let mut tournament = reader.tournament(&name)?;
                if tournament.is_at_rest() {
                    let resting = Box::new(RestingTournament::of(&tournament));
                    coordinator.store.submit(Change::TournamentAtRest(resting));
                    (tournament.summary(), None)
                } else {
                    tournament.load_rules(catalogue);
                    let unix_ms = jiff::Timestamp::now().as_millisecond();
                    tournament.miss_deadlines(unix_ms, coordinator.uptime.now());
                    (tournament.summary(), Some(Box::new(tournament)))
                }
            }
        };
        coordinator.dealer.lock().learn_from(&summary);
        pinned_rules.extend(summary.rules_digest);
        restored.push((Arc::new(summary.headline), tournament));
    }
    catalogue.delete_unused_copies(&pinned_rules);
    // No tournament may start before the dealer has heard of them all.
    for (headline, tournament) in restored {
        add(coordinator, headline, tournament)?;
    }
    Ok(())
}

fn add(
    coordinator: &Arc<Coordinator>,
    headline: Arc<Headline>,
    tournament: Option<Box<Tournament>>,
) -> anyhow::Result<TournamentHandle> {
    let name = headline.plan.name.clone();
    let (publisher, published) = watch::channel(Published {
        headline,
        is_loaded: tournament.is_some(),
    });
    let mut state = coordinator.state();
    ensure!(
        state.tournament(&name).is_none(),
        "there is a tournament {name} already; choose another name"
    );
    // The coordinator owns the handle, so the handle must not own the coordinator.
    let (owner, runtime) = (Arc::downgrade(coordinator), Handle::current());
    let start_task = move || {
        let (sender, requests) = mpsc::unbounded_channel();
        if let Some(coordinator) = owner.upgrade() {
            let task = TournamentTask {
                coordinator,
                publisher,
                requests,
            };
            runtime.spawn(task.run(tournament));
        }
        sender
    };
    let handle = TournamentHandle::new(name.clone(), published, Box::new(start_task));
    let index = state.tournaments.len();
    state.tournaments_by_name.insert(name, index);
    state.tournaments.push(handle.clone());
    if handle.is_loaded() {
        handle.start_task();
    }
    Ok(handle)
}

struct TournamentTask {
    coordinator: Arc<Coordinator>,
    publisher: watch::Sender<Published>,
    requests: mpsc::UnboundedReceiver<TournamentRequest>,
}

impl TournamentTask {
    /// It ends only when the runtime is shutting down. The larger futures are boxed, so that a
    /// tournament that is not loaded takes no room for them.
    async fn run(mut self, tournament: Option<Box<Tournament>>) -> Option<()> {
        if let Some(tournament) = tournament {
            let loaded = LoadedTournament {
                tournament,
                has_summary: false,
            };
            Box::pin(self.direct(loaded, None)).await?;
        }
        loop {
            match self.requests.recv().await? {
                // A tournament that is at rest has sent all its players away.
                TournamentRequest::Depart { .. } | TournamentRequest::Unload => {}
                request => Box::pin(self.load_for(request)).await?,
            }
        }
    }

    /// If the tournament cannot be read, the request is dropped, which tells its sender.
    async fn load_for(&mut self, request: TournamentRequest) -> Option<()> {
        let name = self.publisher.borrow().headline.plan.name.clone();
        match self.coordinator.tournament_loader.load(name.clone()).await {
            Ok(loaded) => return self.direct(loaded, Some(request)).await,
            Err(error) => tracing::error!("cannot load the tournament {name}: {error:#}"),
        }
        Some(())
    }

    async fn direct(
        &mut self,
        loaded: LoadedTournament,
        first_request: Option<TournamentRequest>,
    ) -> Option<()> {
        self.publisher.send_modify(|it| it.is_loaded = true);
        let director = Director::new(self.coordinator.clone(), loaded, self.publisher.clone());
        director.run(first_request, &mut self.requests).await?;
        self.publisher.send_modify(|it| it.is_loaded = false);
        Some(())
    }
}
