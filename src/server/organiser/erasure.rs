//! Erases players from the running server and from its database.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use matchline_protocol::Name;

use super::order_log;
use super::orders::{Order, PlayerOrder};
use super::replies::Reply;
use super::rights::Author;
use crate::server::coordinator::TournamentHandle;
use crate::server::hosting::slots::SlotUse;
use crate::server::hosting::submissions::StorageTurn;
use crate::server::services::Services;
use crate::store::{Change, HostedChange, Reader, earlier_databases};

/// How long an erasure waits for the players' matches to end.
const PATIENCE: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub async fn erase(
    services: &Services,
    names: Vec<Name>,
    author: &Author,
) -> anyhow::Result<Reply> {
    let log = |order| order_log::store(services, author, order_log::words(&order));
    let _turn = services.account_turns.lock().await;
    let coordinator = &services.coordinator;
    let mut players = Vec::new();
    for name in names {
        let name = check_erasable(services, &name)?;
        if !players.contains(&name) {
            players.push(name);
        }
    }
    // From here on, none of them gets another match.
    for name in &players {
        coordinator.ban(name)?;
        log(Order::Player(name.clone(), PlayerOrder::Ban)).await?;
    }
    let waiting = services
        .uptime
        .timeout(PATIENCE, await_last_matches(services, &players));
    waiting.await.context(
        "a match is still being played, so nothing is erased yet. The players are banned and \
         withdrawn; give the order again when it is over",
    )??;
    let mut neutral_names = Vec::new();
    for name in &players {
        let neutral = erase_one(services, name).await?;
        log(Order::ErasePlayers(vec![neutral.clone()])).await?;
        neutral_names.push(neutral);
    }
    services.store.scrub().await.context(
        "the players are erased, but the database's files may hold traces until the server next \
         starts",
    )?;
    Ok(Reply::PlayersErased {
        neutral_names,
        earlier_databases: earlier_databases(services.config.data())?,
    })
}

/// Returns the name as it was registered.
fn check_erasable(services: &Services, name: &Name) -> anyhow::Result<Name> {
    let account = services.coordinator.account(name)?;
    ensure!(
        !account.role.is_staff(),
        "{name} is of the staff; first run `matchline player role {name} player`"
    );
    for handle in services.coordinator.tournaments() {
        let headline = handle.headline();
        ensure!(
            headline.state.is_over() || !headline.plan.baselines.contains(name),
            "{name} is a baseline of {}; let that end, or cancel it",
            handle.name
        );
    }
    Ok(account.name)
}

/// A match that is stored after the erasure would bring the name back, and so would a bot's log.
async fn await_last_matches(services: &Services, names: &[Name]) -> anyhow::Result<()> {
    loop {
        let mut is_playing = false;
        let tournaments = services.coordinator.tournaments();
        for handle in tournaments.iter().filter(|handle| handle.is_loaded()) {
            let names = names.to_vec();
            let releasing = handle.change(move |tournament, now| {
                let release = |any, name| Ok(tournament.release_for_erasure(name, now)? || any);
                names.iter().try_fold(false, release)
            });
            is_playing |= releasing.await?;
        }
        let is_busy = |name: &Name| {
            services.slot_pool.has_use(&SlotUse::Bot(name.clone()))
                || services.coordinator.is_active(name)
        };
        if !is_playing && !names.iter().any(is_busy) {
            return Ok(());
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Of those that are not loaded, only the ones whose events hold the name.
async fn tournaments_that_may_name(
    services: &Services,
    name: &Name,
) -> anyhow::Result<Vec<TournamentHandle>> {
    let all = services.coordinator.tournaments().into_iter();
    let (mut chosen, unloaded): (Vec<_>, Vec<_>) = all.partition(TournamentHandle::is_loaded);
    if !unloaded.is_empty() {
        let (folder, name) = (services.config.data().to_owned(), name.clone());
        let search = move || Reader::open(&folder)?.tournaments_that_may_name(&name);
        let naming = HashSet::<Name>::from_iter(tokio::task::spawn_blocking(search).await??);
        chosen.extend(unloaded.into_iter().filter(|it| naming.contains(&it.name)));
    }
    Ok(chosen)
}

/// Returns the neutral name.
async fn erase_one(services: &Services, name: &Name) -> anyhow::Result<Name> {
    let neutral = services.coordinator.neutral_name();
    for handle in tournaments_that_may_name(services, name).await? {
        let (name, neutral) = (name.clone(), neutral.clone());
        let renaming = handle.change(move |tournament, now| {
            tournament.erase(&name, &neutral, now);
            Ok(())
        });
        renaming.await?;
    }
    let _turn = StorageTurn::take(services).await;
    let mut receipt = services.coordinator.erase(name, &neutral)?;
    for digest in services.versions.erase(name) {
        receipt = services
            .store
            .submit(Change::Hosted(HostedChange::DeleteArchive(digest)));
    }
    receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    Ok(neutral)
}
