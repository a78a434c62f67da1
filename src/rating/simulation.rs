//! For tests: players whose strength is known, and the ratings that their matches give.

use super::{DaysMeetings, Rating, rate};
use crate::games::{Outcome, Random};

/// Gumbel noise, in Elo. The difference of two draws is logistic, as the Elo model assumes.
pub fn noise(random: &mut Random) -> f64 {
    -(-random.fraction().ln()).ln() * 400.0 / 10f64.ln()
}

pub fn free_for_all(skills: &[f64], random: &mut Random) -> Outcome {
    let performance = |skill: &f64| ((skill + noise(random)) * 1e3) as i64;
    let performances: Vec<_> = skills.iter().map(performance).collect();
    Outcome::ranked("", String::new(), &performances)
}

pub type Model = fn(&[f64], &mut Random) -> Outcome;

/// All matches count as played on one day, until `next_day` is called.
pub struct SimulatedLadder {
    pub ratings: Vec<Rating>,
    edge: Rating,
    pub days: Vec<Vec<DaysMeetings>>,
}

impl SimulatedLadder {
    pub fn of(players: usize) -> Self {
        let days = vec![vec![DaysMeetings::default(); players]; players];
        Self {
            ratings: vec![Rating::default(); players],
            edge: Rating::INITIAL_SIDE_ADVANTAGE,
            days,
        }
    }

    pub fn next_day(&mut self) {
        self.days = Self::of(self.ratings.len()).days;
    }

    pub fn record(&mut self, table: &[usize], outcome: &Outcome) {
        let before: Vec<_> = table.iter().map(|&player| self.ratings[player]).collect();
        let row = |&player: &usize| {
            table
                .iter()
                .map(|&other| self.days[player][other])
                .collect()
        };
        let mut days: Vec<Vec<_>> = table.iter().map(row).collect();
        let after = rate(&before, outcome, &mut self.edge, &mut days);
        for (seat, &player) in table.iter().enumerate() {
            self.ratings[player] = after[seat];
            for (&other, day) in table.iter().zip(&days[seat]) {
                self.days[player][other] = *day;
            }
        }
    }

    pub fn play(&mut self, table: &[usize], skills: &[f64], model: Model, random: &mut Random) {
        let seated_skills: Vec<_> = table.iter().map(|&player| skills[player]).collect();
        self.record(table, &model(&seated_skills, random));
    }
}
