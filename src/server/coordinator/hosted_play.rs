//! The matches of hosted bots outside tournaments: their ladder, and the empty seats of the public
//! queues.

use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Name;

use super::state::{Coordinator, Shutdown, State};
use crate::games::{Level, Rules};
use crate::hosting::{Candidate, HostedLadder, Priority};
use crate::lobby::{Pairing, Venue};
use crate::secret::fresh_seed;
use crate::server::slots::Slot;

/// How long a player waits for others before hosted bots fill its table, unless house bots would
/// come sooner.
const HOSTED_AFTER: Duration = Duration::from_secs(5);
const QUEUE_GLANCE: Duration = Duration::from_millis(100);
const LADDER_GLANCE: Duration = Duration::from_millis(500);

pub fn start_hosted_play(coordinator: &Arc<Coordinator>, has_ladder: bool) {
    for rules in &coordinator.ladder_rules {
        tokio::spawn(fill_queue(coordinator.clone(), rules.clone()));
        if has_ladder {
            tokio::spawn(run_ladder(coordinator.clone(), rules.clone()));
        }
    }
}

async fn run_ladder(coordinator: Arc<Coordinator>, rules: Arc<Rules>) {
    let mut ladder = HostedLadder::default();
    loop {
        if ladder
            .next_table(&coordinator.ladder_candidates(&rules), rules.seats)
            .is_none()
        {
            tokio::time::sleep(LADDER_GLANCE).await;
            continue;
        }
        let claim = coordinator.pool.claim(Priority::Ladder);
        let Ok(slots) = claim.ask(rules.seats, 0).await else {
            continue;
        };
        // The ratings have moved during the wait.
        let candidates = coordinator.ladder_candidates(&rules);
        let Some(table) = ladder.next_table(&candidates, rules.seats) else {
            continue;
        };
        let table: Vec<_> = table.into_iter().map(|index| &candidates[index]).collect();
        ladder.note(&table);
        let pairing = Pairing::new(
            rules.clone(),
            Venue::HostedLadder,
            Vec::new(),
            Level::Strong,
        );
        let pairing = pairing.with_hosted(table.iter().map(|bot| (bot.name.clone(), bot.version)));
        coordinator.call_hosted(&mut coordinator.state(), pairing, slots);
    }
}

async fn fill_queue(coordinator: Arc<Coordinator>, rules: Arc<Rules>) {
    loop {
        tokio::time::sleep(QUEUE_GLANCE).await;
        let claim = coordinator.pool.claim(Priority::Challenge);
        loop {
            let need = coordinator
                .queue_fillers(&mut coordinator.state(), &rules)
                .len();
            if need == 0 {
                break;
            }
            let Ok(Ok(slots)) = tokio::time::timeout(QUEUE_GLANCE, claim.ask(need, need)).await
            else {
                continue;
            };
            let mut state = coordinator.state();
            let bots = coordinator.queue_fillers(&mut state, &rules);
            if (1..=slots.len()).contains(&bots.len()) {
                let mut pairing = state
                    .lobby
                    .seat_longest_waiting(rules.game.name)
                    .with_hosted(bots);
                // The match is rated, so the connected player must not always move first.
                pairing
                    .seats
                    .rotate_left(fresh_seed() as usize % rules.seats);
                coordinator.call_hosted(&mut state, pairing, slots);
            }
        }
    }
}

impl Coordinator {
    /// For a match with hosted bots that is in no tournament.
    pub(super) fn call_hosted(&self, state: &mut State, pairing: Pairing, slots: Vec<Slot>) {
        state.lobby.note_pairing(&pairing);
        self.call_players(state, pairing, slots);
    }

    fn may_start_matches(&self, state: &State) -> bool {
        state.shutdown == Shutdown::NotAsked && self.store.trouble().is_none()
    }

    fn ladder_candidates(&self, rules: &Rules) -> Vec<Candidate> {
        let state = self.state();
        let game = rules.game.name;
        let in_play = state
            .in_play(game)
            .filter(|_| self.may_start_matches(&state));
        in_play
            .map(|it| Candidate {
                name: it.name.clone(),
                version: it.number,
                rating: state.accounts.rating(&it.name, game),
            })
            .collect()
    }

    /// The hosted bots that should take the empty seats of a public queue now, the nearest in
    /// rating first.
    fn queue_fillers(&self, state: &mut State, rules: &Rules) -> Vec<(Name, u32)> {
        let game = rules.game.name;
        let capacity = self.pool.capacity();
        let has_bots =
            capacity > 0 && self.may_start_matches(state) && state.in_play(game).next().is_some();
        state.lobby.expect_hosted(game, has_bots);
        let waiting = if has_bots {
            state.lobby.longest_waiting(game)
        } else {
            Vec::new()
        };
        let Some(first) = waiting.first() else {
            return Vec::new();
        };
        let waited = self.uptime.now().saturating_duration_since(first.since);
        let house_after = state.lobby.house_after();
        if waited < house_after.map_or(HOSTED_AFTER, |after| after.min(HOSTED_AFTER)) {
            return Vec::new();
        }
        let empty_seats = rules.seats - waiting.len();
        let mut bots: Vec<_> = state
            .in_play(game)
            .filter(|bot| waiting.iter().all(|it| it.name != bot.name))
            .collect();
        bots.sort_by_cached_key(|bot| {
            (state.accounts.rating(&bot.name, game).rating - first.rating).abs() as u64
        });
        bots.truncate(empty_seats.min(capacity));
        let house_takes_the_rest =
            rules.game.engine.has_house() && house_after.is_some_and(|after| waited >= after);
        if bots.len() < empty_seats && !house_takes_the_rest {
            return Vec::new();
        }
        bots.into_iter()
            .map(|bot| (bot.name.clone(), bot.number))
            .collect()
    }
}
