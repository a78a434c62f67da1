//! The seeds of a hosted tournament's matches, which are its *deals*.
//!
//! Marks are fair only if entrants get the same deals, but a finished match discloses its seed. So
//! a deal is used again only for versions that were handed in before it was disclosed: those can
//! neither know it nor remember it. A connected player could, and so gets a fresh seed every time.

use std::collections::HashMap;
use std::time::Instant;

use matchline_protocol::Name;

use super::event::{Deals, Event, ExtensionState, Matchup};
use super::hosted::EligibleBots;
use super::plan::Format;
use super::state::{Phase, Tournament};
use super::summary::Summary;
use crate::secret::derive;

/// Knows when each key of all the server's tournaments was disclosed.
pub struct Dealer {
    secret: u64,
    disclosed_ms: HashMap<u64, Option<i64>>,
}

impl Dealer {
    pub fn new(secret: u64) -> Self {
        Self {
            secret,
            disclosed_ms: HashMap::new(),
        }
    }

    /// What stands for a seed that the organiser chose. That one is usually short enough to be
    /// found by trying, from any number that followed from it alone.
    pub fn disguise(&self, chosen_seed: u64) -> u64 {
        derive(self.secret, &chosen_seed.to_string())
    }

    /// Call it for every tournament as it is restored.
    pub fn learn_from(&mut self, summary: &Summary) {
        if let Some(deals) = summary.deals {
            self.note(deals);
        }
    }

    fn note(&mut self, deals: Deals) {
        let known = self.disclosed_ms.entry(deals.key).or_default();
        *known = known.or(deals.disclosed_ms);
    }

    /// The first deals, in the series that begins with `key`, that nobody had seen at that time and
    /// that no other tournament keeps sealed.
    fn unseen_at(&self, unix_ms: i64, mut key: u64) -> Deals {
        while let Some(&disclosed_ms) = self.disclosed_ms.get(&key) {
            if disclosed_ms.is_some_and(|disclosed_ms| disclosed_ms >= unix_ms) {
                return Deals { key, disclosed_ms };
            }
            key = derive(key, "next");
        }
        Deals {
            key,
            disclosed_ms: None,
        }
    }
}

impl Tournament {
    /// Gives a hosted tournament its deals, once its versions are pinned and before it starts.
    pub fn deal(
        &mut self,
        dealer: &mut Dealer,
        seed: u64,
        eligible: &EligibleBots,
        unix_ms: i64,
        now: Instant,
    ) {
        let playing = eligible
            .bots
            .iter()
            .filter(|bot| self.versions.contains_key(&bot.name));
        let last_hand_in_ms = if self.extensions.is_empty() {
            playing.map(|bot| bot.submitted_ms).max().unwrap_or(0)
        } else {
            i64::MAX
        };
        let first_key = self.plan.kept_deals.unwrap_or(derive(seed, "deals"));
        let deals = dealer.unseen_at(last_hand_in_ms, first_key);
        self.record_deals(dealer, deals, now);
        self.unseal_if_due(dealer, unix_ms, now);
    }

    /// Discloses the deals, unless someone may still hand in a version that is to play them.
    /// Those of a tournament that was cancelled while sealed get no date, and so are never reused.
    pub fn unseal_if_due(&mut self, dealer: &mut Dealer, unix_ms: i64, now: Instant) {
        let mut states = self.extensions.iter().map(|extension| extension.state);
        if let Some(Deals { key, .. }) = self.deals
            && self.is_sealed()
            && states.all(|state| state == ExtensionState::Passed)
        {
            self.record_deals(
                dealer,
                Deals {
                    key,
                    disclosed_ms: Some(unix_ms),
                },
                now,
            );
        }
    }

    /// Whether nothing of its matches but their results may be shown yet.
    pub fn is_sealed(&self) -> bool {
        self.deals.is_some_and(|deals| deals.disclosed_ms.is_none())
            && self.phase != Phase::Cancelled
    }

    /// Whether it is a clone that could not be given the original's deals.
    pub fn has_replaced_deals(&self) -> bool {
        self.deals
            .zip(self.plan.kept_deals)
            .is_some_and(|(deals, kept)| deals.key != kept)
    }

    /// Whether the author of a version from that time could have seen the deals.
    pub(super) fn was_disclosed_before(&self, unix_ms: i64) -> bool {
        let disclosed_ms = self.deals.and_then(|deals| deals.disclosed_ms);
        disclosed_ms.is_some_and(|disclosed_ms| disclosed_ms < unix_ms)
    }

    /// The seed of a fixture's match, or `None` if each try gets a fresh one. Two games in a row
    /// share a deal, from opposite seats. The method must never change, or clones would differ.
    pub(super) fn seed_of(&self, fixture: usize) -> Option<u64> {
        let key = self.deals?.key;
        let Matchup {
            round,
            table,
            players,
            ..
        } = &self.fixtures[fixture].matchup;
        let mut names = self.names_of(players);
        names.sort();
        let mut label = match self.plan.format {
            Format::Gauntlet => self.plan.baselines[*round as usize - 1].to_string(),
            Format::Tables | Format::SwissTables => format!("{round} {table}"),
            Format::RoundRobin | Format::Swiss | Format::Knockout => {
                Vec::from_iter(names.iter().map(Name::as_str)).join(", ")
            }
        };
        label += &format!("/{}/{}", self.plan.game, self.games_before[fixture] / 2);
        // No seed with a version's number in its label was shown before that version existed.
        for name in names.iter().filter(|name| self.late.contains(name)) {
            label += &format!("/{name}@{}", self.version_of(name).unwrap_or(0));
        }
        Some(derive(key, &label))
    }

    fn record_deals(&mut self, dealer: &mut Dealer, deals: Deals, now: Instant) {
        dealer.note(deals);
        self.record(Event::Dealt(deals), now);
    }
}
