//! Which rules a tournament's matches are played by. It keeps the game's folder that it began with,
//! until the organiser says otherwise.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::event::Event;
use super::state::Tournament;
use crate::catalogue::Catalogue;
use crate::games::{Game, Rules};

impl Tournament {
    /// Gives a restored tournament its rules, so that it can go on. If its game is gone, it can
    /// still be read, and its headline says why it waits.
    pub fn load_rules(&mut self, catalogue: &Catalogue) {
        let game = catalogue.find_as_of(&self.plan.game, self.rules_digest());
        match game.and_then(|game| self.rules_in(game)) {
            Ok(rules) => self.rules = rules,
            Err(why) => self.unplayable = Some(why.to_string()),
        }
    }

    /// Has the remaining matches played by the folder that the server has loaded.
    pub fn update_rules(&mut self, catalogue: &Catalogue, now: Instant) -> anyhow::Result<()> {
        self.check_not_cancelled()?;
        ensure!(
            self.has_other_rules_than(catalogue),
            "it has the rules that the server has loaded; after editing a game's folder, restart \
             the server first"
        );
        self.rules = self.rules_in(catalogue.find(&self.plan.game)?)?;
        self.unplayable = None;
        self.pin_rules(now);
        Ok(())
    }

    /// Whether the game's folder has changed since the tournament began.
    pub fn has_other_rules_than(&self, catalogue: &Catalogue) -> bool {
        match (self.rules_digest(), catalogue.find(&self.plan.game)) {
            (Some(digest), Ok(game)) => game.digest() != Some(digest),
            _ => false,
        }
    }

    pub fn rules_digest(&self) -> Option<&str> {
        self.rules_digest.as_deref()
    }

    /// With the first value of any varied setting.
    pub fn rules(&self) -> anyhow::Result<&Arc<Rules>> {
        self.rules.first().with_context(|| {
            let why = self.unplayable.as_deref();
            let why = why.unwrap_or("it is only being read");
            format!("{} cannot go on: {why}", self.plan.name)
        })
    }

    /// Stores which folder the matches are played by, if that is not stored yet.
    pub(super) fn pin_rules(&mut self, now: Instant) {
        if let Some(digest) = self.rules.first().and_then(|rules| rules.game.digest())
            && self.rules_digest() != Some(digest)
        {
            let digest = digest.into();
            self.record(Event::RulesPinned { digest }, now);
        }
    }

    fn rules_in(&self, game: &'static Game) -> anyhow::Result<Vec<Arc<Rules>>> {
        let rules = self.plan.rules(game)?;
        let mut tables = self.fixtures.iter().map(|fixture| &fixture.matchup.players);
        ensure!(
            tables.all(|players| players.len() <= rules[0].seats),
            "its game has fewer seats than its tables"
        );
        Ok(rules)
    }
}
