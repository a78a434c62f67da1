//! Which bots play in each game of a pool.

use crate::games::Random;

/// A round is a list of tables. Each table plays one seed, from every rotation of its seats.
pub struct Schedule {
    pub bots: usize,
    /// From 2 to `bots`.
    pub seats: usize,
    /// Whether the first bot is at every table.
    pub is_gauntlet: bool,
}

impl Schedule {
    pub fn games_in_a_round(&self) -> u64 {
        (self.tables_in_a_round() * self.seats) as u64
    }

    fn tables_in_a_round(&self) -> usize {
        if self.is_gauntlet {
            (self.bots - 1).div_ceil(self.seats - 1)
        } else if self.seats == 2 {
            self.bots * (self.bots - 1) / 2
        } else if self.seats == self.bots {
            1
        } else {
            self.bots
        }
    }

    /// The bots of the game with this index, in a pool that begins with `seed`.
    pub fn table_of(&self, game: u64, seed: u64) -> Vec<usize> {
        let round = game / self.games_in_a_round();
        let table = (game % self.games_in_a_round()) as usize / self.seats;
        let shuffled_cycle = |first: usize| {
            let mut bots: Vec<_> = (first..self.bots).collect();
            Random::new(seed.wrapping_add(round), "pool").shuffle(&mut bots);
            bots.into_iter().cycle()
        };
        if self.is_gauntlet {
            let rivals = self.seats - 1;
            [0].into_iter()
                .chain(shuffled_cycle(1).skip(table * rivals).take(rivals))
                .collect()
        } else if self.seats == 2 {
            // Neighbours first, then those two apart, and so on, so that a round cut short is still
            // even.
            let one = table % self.bots;
            let other = (one + 1 + table / self.bots) % self.bots;
            vec![one.min(other), one.max(other)]
        } else {
            // There are too many ways to fill a large table to play them all.
            shuffled_cycle(0).skip(table).take(self.seats).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn round(bots: usize, seats: usize, is_gauntlet: bool) -> Vec<BTreeSet<usize>> {
        let schedule = Schedule {
            bots,
            seats,
            is_gauntlet,
        };
        let games = (0..schedule.games_in_a_round()).step_by(seats);
        let tables: Vec<BTreeSet<_>> = games
            .map(|game| schedule.table_of(game, 7).into_iter().collect())
            .collect();
        assert!(
            tables.iter().all(|table| table.len() == seats),
            "{tables:?}"
        );
        tables
    }

    #[test]
    fn a_round_of_duels_has_each_pair_once() {
        for bots in 2..12 {
            let tables = round(bots, 2, false);
            assert_eq!(tables.len(), bots * (bots - 1) / 2);
            assert_eq!(tables.iter().collect::<BTreeSet<_>>().len(), tables.len());
        }
    }

    #[test]
    fn a_round_robin_seats_all_equally_and_a_gauntlet_has_the_first_meet_all() {
        for bots in 2..12 {
            for seats in 2..=bots {
                let tables = round(bots, seats, false);
                let tables_with = |bot| tables.iter().filter(|table| table.contains(&bot)).count();
                assert!(
                    (0..bots).all(|bot| tables_with(bot) == tables_with(0)),
                    "{tables:?}"
                );
                let gauntlet = round(bots, seats, true);
                assert!(gauntlet.iter().all(|table| table.contains(&0)));
                assert_eq!(
                    gauntlet.iter().flatten().collect::<BTreeSet<_>>().len(),
                    bots
                );
            }
        }
    }
}
