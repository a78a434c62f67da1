//! Hosted bots as players: which of them may play, how they are rated, and seating them.

use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Name;

use super::state::{Coordinator, CoordinatorState, Shutdown};
use crate::hosting::{Priority, RatedBot, Version};
use crate::lobby::{BotVersion, Dismissal, Pairing, Participant, Ticket};
use crate::rating::Rating;
use crate::secret::fresh_seed;
use crate::server::hosting::NoField;
use crate::server::hosting::slots::Slot;
use crate::tournament::{EligibleBots, Plan};

/// How often a challenge looks whether its address may have another slot.
const SHARE_INTERVAL: Duration = Duration::from_millis(100);

/// The players who have waited longest in a public queue, and the hosted bots that could join them.
pub struct QueueHead {
    /// Never empty. The player who has waited longest is first.
    pub players: Vec<Ticket>,
    /// How long the first has waited.
    pub waited: Duration,
    /// After how long house bots take the empty seats, if they may.
    pub house_after: Option<Duration>,
    pub bots: Vec<RatedBot>,
    /// How many slots they may have.
    pub most_slots: usize,
}

impl Coordinator {
    /// Registers the author of a hand-in, if it is new. Returns the name as it was registered.
    pub fn register_author(&self, name: &Name) -> anyhow::Result<Name> {
        let mut state = self.state();
        state.ensure_assignable(name)?;
        let accounts = &mut state.accounts;
        if !accounts.is_registered(name) {
            accounts.issue_token(name);
        }
        Ok(accounts.spelling(name).unwrap_or_else(|| name.clone()))
    }

    /// Makes a stored verdict known. A version that goes into play is rated afresh, as it is in
    /// the store.
    pub fn publish_verdict(&self, version: Version) {
        let accounts = &mut self.state().accounts;
        self.versions.publish_verdict(version.clone());
        if self
            .versions
            .is_latest_ready(&version.game, &version.name, version.number)
        {
            accounts.set_rating(version.name, &version.game, Rating::NEW_VERSION);
        }
    }

    /// How many seasons this process has started.
    pub fn seasons_started(&self) -> u64 {
        self.state().accounts.seasons_started
    }

    pub fn hosts_bot(&self, name: &Name, game: &str) -> bool {
        self.version_in_play(&self.state(), name, game).is_some()
    }

    /// The version that would play for the name now.
    pub fn bot_in_play(&self, name: &Name, game: &str) -> Option<BotVersion> {
        let version = self.version_in_play(&self.state(), name, game)?;
        Some(BotVersion {
            name: version.name,
            version: version.number,
        })
    }

    pub(super) fn version_in_play(
        &self,
        state: &CoordinatorState,
        name: &Name,
        game: &str,
    ) -> Option<Version> {
        self.versions
            .in_play(game, name)
            .filter(|_| !state.accounts.is_banned(name))
    }

    /// The bots that may start a match now. There are none while the server stops or cannot store.
    pub fn available_bots(&self, game: &str) -> Vec<RatedBot> {
        self.available_bots_in(&self.state(), game)
    }

    fn available_bots_in(&self, state: &CoordinatorState, game: &str) -> Vec<RatedBot> {
        if state.shutdown != Shutdown::NotAsked || self.store.trouble().is_some() {
            return Vec::new();
        }
        let in_play = self.versions.all_in_play(game).into_iter();
        in_play
            .filter(|bot| !state.accounts.is_banned(&bot.name))
            .filter(|bot| !state.suspects.is_suspended(&bot.name, game))
            .map(|bot| RatedBot {
                rating: state.accounts.rating(&bot.name, game),
                name: bot.name,
                version: bot.version,
            })
            .collect()
    }

    /// The versions that would play in a hosted tournament, without those of banned players. It
    /// waits only for the builds of the players that it `wants`, which is also told whether their
    /// bots are baselines. The bots of staff count as baselines, and so enter nothing by themselves.
    pub fn eligible_bots(
        &self,
        plan: &Plan,
        wants: impl Fn(&Name, bool) -> bool,
    ) -> Result<EligibleBots, NoField> {
        let state = self.state();
        let mut field = self.versions.for_tournament(plan, |name, is_baseline| {
            !state.accounts.is_banned(name)
                && wants(name, is_baseline || state.accounts.is_staff(name))
        })?;
        field
            .bots
            .retain(|bot| !state.accounts.is_banned(&bot.name));
        for bot in &mut field.bots {
            bot.is_baseline |= state.accounts.is_staff(&bot.name);
        }
        Ok(field)
    }

    /// Returns `None` if nobody waits, or if no hosted bot could play. Also tells the queue whether
    /// hosted bots could, so that its house bots leave them time.
    pub fn queue_head(&self, game: &str) -> Option<QueueHead> {
        self.queue_head_in(&mut self.state(), game)
    }

    fn queue_head_in(&self, state: &mut CoordinatorState, game: &str) -> Option<QueueHead> {
        let can_fill = self.slot_pool.capacity() > 0 && self.versions.has_any_in_play(game);
        state.lobby.expect_hosted(game, can_fill);
        let players = state.lobby.longest_waiting(game);
        let since = players.first().filter(|_| can_fill)?.since;
        let bots = self.available_bots_in(state, game);
        let rules = self.public_rules(game)?;
        let has_house = rules.game.source.has_house() && state.lobby.house_after().is_some();
        let least_slots = if has_house { 1 } else { rules.seats };
        (!bots.is_empty()).then(|| QueueHead {
            waited: self.uptime.now().saturating_duration_since(since),
            most_slots: self.slot_allowance(state, players.iter(), least_slots),
            players,
            house_after: state.lobby.house_after(),
            bots,
        })
    }

    /// Seats the head of a public queue with the bots that `choose` gives, if there are any and
    /// `slots` are enough for them.
    pub fn fill_queue_with_hosted(
        &self,
        game: &str,
        slots: Vec<Slot>,
        choose: impl FnOnce(QueueHead) -> Vec<BotVersion>,
    ) {
        let mut state = self.state();
        let Some(head) = self.queue_head_in(&mut state, game) else {
            return;
        };
        let bots = choose(head);
        if bots.is_empty() || bots.len() > slots.len() {
            return;
        }
        let mut pairing = state.lobby.seat_longest_waiting(game).with_hosted(bots);
        // The match is rated, so the connected player must not always move first.
        let first_seat = fresh_seed() as usize % pairing.seats.len();
        pairing.seats.rotate_left(first_seat);
        self.start_hosted_match_in(&mut state, pairing, slots);
    }

    /// How many slots a table may have: as many as the player with the most of its share left.
    fn slot_allowance<'a>(
        &self,
        state: &CoordinatorState,
        players: impl Iterator<Item = &'a Ticket>,
        least: usize,
    ) -> usize {
        let capacity = self.slot_pool.capacity();
        let allowance = |player: &Ticket| {
            let origin = state.roster.origin(player.id.connection);
            origin.map_or(capacity, |origin| {
                state.slot_shares.allowance(origin, capacity, least)
            })
        };
        players.map(allowance).max().unwrap_or(0)
    }

    /// Waits until the challenger may have a slot and one is free, and then starts the match.
    pub(super) async fn start_hosted_challenge(self: Arc<Self>, pairing: Pairing) {
        loop {
            if self.slot_allowance(&self.state(), pairing.tickets(), 1) == 0 {
                tokio::time::sleep(SHARE_INTERVAL).await;
                continue;
            }
            let claim = self.slot_pool.claim(Priority::Challenge);
            let Ok(slots) = claim.ask(1, 1).await else {
                return;
            };
            let mut state = self.state();
            // Another match from the same address may have started meanwhile.
            if self.slot_allowance(&state, pairing.tickets(), 1) > 0 {
                return self.start_challenge_in(&mut state, pairing, slots);
            }
        }
    }

    /// Starts a challenge that has waited for its slots, with the versions that are now in play,
    /// since those that they replaced may have lost their files. It is called off if a bot has gone.
    pub fn start_challenge(&self, pairing: Pairing, slots: Vec<Slot>) {
        self.start_challenge_in(&mut self.state(), pairing, slots);
    }

    fn start_challenge_in(
        &self,
        state: &mut CoordinatorState,
        mut pairing: Pairing,
        slots: Vec<Slot>,
    ) {
        for seat in &mut pairing.seats {
            let Participant::Hosted { name, version } = seat else {
                continue;
            };
            let Some(present) = self.version_in_play(state, name, pairing.rules.game.name) else {
                for ticket in pairing.tickets() {
                    state.roster.dismiss(ticket.id, Dismissal::OpponentLeft);
                }
                return;
            };
            *version = present.number;
        }
        self.start_hosted_match_in(state, pairing, slots);
    }

    /// Starts a match that is in no tournament. `slots` has one for each hosted bot.
    pub fn start_hosted_match(&self, pairing: Pairing, slots: Vec<Slot>) {
        self.start_hosted_match_in(&mut self.state(), pairing, slots);
    }

    fn start_hosted_match_in(
        &self,
        state: &mut CoordinatorState,
        pairing: Pairing,
        slots: Vec<Slot>,
    ) {
        state.lobby.note_pairing(&pairing);
        for ticket in pairing.tickets() {
            if let Some(origin) = state.roster.origin(ticket.id.connection) {
                let hosted_bots = pairing.versions().into_iter().flatten().count();
                state.slot_shares.take(ticket.id, origin, hosted_bots);
            }
        }
        self.call_players(state, pairing, slots);
    }
}
