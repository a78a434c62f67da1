//! Checks that a plan suits its game, and stays within the limits.

use std::sync::Arc;

use anyhow::{bail, ensure};

use super::plan::{Format, Plan, house_level};
use crate::games::{Game, Rules};

const MOST_ENTRANTS: usize = 16_384;
pub(super) const MOST_FIXTURES: usize = 200_000;
const MOST_GAMES: u32 = 1000;
const MOST_BASELINES: usize = 32;

impl Plan {
    /// Checks the plan, and returns the rules of its matches, for each value of a varied setting.
    pub(super) fn rules(&self, game: &'static Game) -> anyhow::Result<Vec<Arc<Rules>>> {
        let mut all = Vec::new();
        for variant in 0..self.variants() {
            all.push(Arc::new(Rules::new(game, self.settings_of(variant))?));
        }
        self.check(&all[0])?;
        Ok(all)
    }

    fn check(&self, rules: &Rules) -> anyhow::Result<()> {
        if let Some((key, _)) = rules.secret.iter().next() {
            bail!(
                "a tournament's settings are public, and each match draws its own secrets; leave \
                 out `{key}`"
            );
        }
        ensure!(
            self.format.has_tables() || self.format == Format::Gauntlet || rules.seats == 2,
            "this format pairs two players, and the game has {} seats; use --format tables or \
             swiss-tables",
            rules.seats
        );
        ensure!(
            self.rounds.is_none() || self.format.has_rounds_option(),
            "--rounds is for swiss, tables and swiss-tables; use --games"
        );
        let counts = [self.games, self.rounds.unwrap_or(1)];
        ensure!(
            counts.iter().all(|count| (1..=MOST_GAMES).contains(count)),
            "--games and --rounds go from 1 to {MOST_GAMES}"
        );
        let variants = self.variants();
        ensure!(
            !self.format.has_tables() || self.rounds_for(2).is_multiple_of(variants),
            "the list's {variants} values take turns by round; make --rounds a multiple of {variants}"
        );
        ensure!(
            self.hosted || self.deadline_ms.is_none(),
            "--deadline is for --hosted tournaments"
        );
        self.check_baselines(rules)?;
        self.check_size(self.fewest_entrants(), rules.seats)
    }

    fn check_baselines(&self, rules: &Rules) -> anyhow::Result<()> {
        if self.format != Format::Gauntlet {
            ensure!(
                self.baselines.is_empty(),
                "--baseline is for --format gauntlet"
            );
            return Ok(());
        }
        ensure!(
            (1..=MOST_BASELINES).contains(&self.baselines.len()),
            "a gauntlet needs from 1 to {MOST_BASELINES} opponents; give --baseline house, or a \
             player's name, for each"
        );
        for (index, baseline) in self.baselines.iter().enumerate() {
            ensure!(
                !self.baselines[..index].contains(baseline),
                "{baseline} is a baseline twice; name it once"
            );
            if house_level(baseline).is_some() && !rules.game.source.has_house() {
                bail!(
                    "{} has no house bots; name a player as the baseline",
                    self.game
                );
            }
            if house_level(baseline).is_none() && rules.seats > 2 {
                bail!(
                    "{baseline} can fill only one of the {} seats; use house or house-random",
                    rules.seats
                );
            }
        }
        Ok(())
    }

    pub(super) fn fewest_entrants(&self) -> usize {
        if self.format == Format::Gauntlet {
            1
        } else {
            2
        }
    }

    /// How many matches it has, but for a knockout's deciders.
    pub fn match_count(&self, entrants: usize, seats: usize) -> usize {
        let rounds = self.rounds_for(entrants) as usize;
        let games = self.games_per_pairing() as usize;
        let variants = self.variants() as usize;
        let seats = seats.min(entrants).max(1);
        match self.format {
            Format::RoundRobin | Format::Swiss => entrants / 2 * rounds * games,
            Format::Knockout => entrants.saturating_sub(1) * games,
            Format::Tables => (entrants * rounds / variants).div_ceil(seats) * variants,
            Format::SwissTables => entrants.div_ceil(seats) * rounds * games,
            Format::Gauntlet => entrants * rounds * games,
        }
    }

    /// Fails if this number of entrants would pass the limit on entrants or on matches.
    pub(super) fn check_size(&self, entrants: usize, seats: usize) -> anyhow::Result<()> {
        ensure!(
            entrants <= MOST_ENTRANTS,
            "{} has room for {MOST_ENTRANTS} entrants, and no more; divide the field into groups",
            self.name
        );
        let matches = self.match_count(entrants, seats);
        ensure!(
            matches <= MOST_FIXTURES,
            "with {entrants} entrants, {} would have {matches} matches, and the limit is \
             {MOST_FIXTURES}; it needs fewer --games or --rounds, or --format swiss",
            self.name
        );
        Ok(())
    }

    /// In a game without house bots, a table that is short must still be one that the game can
    /// seat.
    pub(super) fn check_short_table(&self, entrants: usize, rules: &Rules) -> anyhow::Result<()> {
        if !self.format.has_tables() || rules.game.source.has_house() {
            return Ok(());
        }
        let fewest = *rules.game.seats.start();
        ensure!(
            entrants >= fewest,
            "{} has no house bots, so it needs {fewest} entrants, and has {entrants}",
            self.game
        );
        let seats = rules.seats.min(entrants);
        let left_over = entrants * (self.rounds_for(entrants) / self.variants()) as usize % seats;
        ensure!(
            self.format.is_swiss() || left_over == 0 || left_over >= fewest,
            "its last table would have {left_over} of {seats} players, and {} has no house bots \
             to fill it; edit --rounds to a multiple of {}",
            self.game,
            seats * self.variants() as usize
        );
        Ok(())
    }
}
