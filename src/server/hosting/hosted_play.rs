//! The matches of hosted bots outside tournaments: their ladder, and the empty seats of the public
//! queues.

use std::sync::Arc;
use std::time::Duration;

use crate::games::{Level, Random, Rules};
use crate::hosting::{HostedLadder, Priority, RatedBot};
use crate::lobby::{BotVersion, Pairing, Venue};
use crate::secret::fresh_seed;
use crate::server::coordinator::QueueHead;
use crate::server::services::Services;

/// How long a player waits for others before hosted bots fill its table, unless house bots would
/// come sooner.
const HOSTED_AFTER: Duration = Duration::from_secs(5);
const QUEUE_INTERVAL: Duration = Duration::from_millis(100);
const LADDER_INTERVAL: Duration = Duration::from_millis(500);

pub fn start(services: &Arc<Services>) {
    for rules in services.coordinator.all_public_rules() {
        tokio::spawn(fill_queue(services.clone(), rules.clone()));
        if services.config.hosting.ladder {
            tokio::spawn(run_ladder(services.clone(), rules.clone()));
        }
    }
}

async fn run_ladder(services: Arc<Services>, rules: Arc<Rules>) {
    let coordinator = &services.coordinator;
    let mut ladder = HostedLadder::default();
    let mut season = coordinator.seasons_started();
    loop {
        if std::mem::replace(&mut season, coordinator.seasons_started()) != season {
            ladder = HostedLadder::default();
        }
        let bots = coordinator.available_bots(rules.game.name);
        if ladder.next_table(&bots, rules.seats).is_none() {
            tokio::time::sleep(LADDER_INTERVAL).await;
            continue;
        }
        let claim = services.slot_pool.claim(Priority::Ladder);
        let Ok(slots) = claim.ask(rules.seats, 0).await else {
            continue;
        };
        // The ratings have moved during the wait.
        let bots = coordinator.available_bots(rules.game.name);
        let Some(table) = ladder.next_table(&bots, rules.seats) else {
            continue;
        };
        let table: Vec<_> = table.into_iter().map(|index| &bots[index]).collect();
        ladder.record_table(&table);
        let pairing = Pairing::new(
            rules.clone(),
            Venue::HostedLadder,
            Vec::new(),
            Level::Strong,
        );
        let pairing = pairing.with_hosted(table.iter().map(|bot| bot.bot_version()));
        coordinator.start_hosted_match(pairing, slots);
    }
}

async fn fill_queue(services: Arc<Services>, rules: Arc<Rules>) {
    let coordinator = &services.coordinator;
    let choose = |head: QueueHead| choose_opponents(head, &rules);
    loop {
        tokio::time::sleep(QUEUE_INTERVAL).await;
        let claim = services.slot_pool.claim(Priority::Challenge);
        while let Some(head) = coordinator.queue_head(rules.game.name) {
            let need = choose(head).len();
            if need == 0 {
                break;
            }
            // The queue may change during the wait for slots, so the choice is made again.
            let grant = claim.ask(need, need);
            if let Ok(Ok(slots)) = tokio::time::timeout(QUEUE_INTERVAL, grant).await {
                coordinator.fill_queue_with_hosted(rules.game.name, slots, choose);
            }
        }
    }
}

/// The hosted bots that should take the empty seats now, drawn by lot. There are none while
/// the players should still wait.
fn choose_opponents(head: QueueHead, rules: &Rules) -> Vec<BotVersion> {
    let QueueHead {
        players,
        waited,
        house_after,
        mut bots,
        most_slots,
    } = head;
    if waited < house_after.map_or(HOSTED_AFTER, |after| after.min(HOSTED_AFTER)) {
        return Vec::new();
    }
    let empty_seats = rules.seats - players.len();
    bots.retain(|bot| players.iter().all(|player| player.name != bot.name));
    Random::new(fresh_seed(), "opponents").shuffle(&mut bots);
    bots.truncate(empty_seats.min(most_slots));
    let house_takes_the_rest =
        rules.game.source.has_house() && house_after.is_some_and(|after| waited >= after);
    if bots.len() < empty_seats && !house_takes_the_rest {
        return Vec::new();
    }
    bots.iter().map(RatedBot::bot_version).collect()
}
