//! Works out the points, and ranks the entrants.

use std::cmp::Reverse;
use std::collections::HashMap;

use matchline_protocol::Name;

use super::entrant::Entrant;
use super::event::{Mark, RULES_VERSION};
use super::fixture::TournamentView;
use super::plan::Format;
use super::results::{BaselineScore, Standing};
use super::state::Tournament;
use super::{knockout, tie_breaks};
use crate::games::Verdict;

/// What entrants are ranked by, the most important first. Points are in thousandths.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankKey {
    took_part: bool,
    rounds_won: u32,
    points: i64,
    buchholz: i64,
    sonneborn_berger: i64,
    wins: u32,
}

/// Rounds to thousandths. Adding zero turns a negative zero into a plain one.
pub fn rounded(points: f64) -> f64 {
    (points * 1000.0).round() / 1000.0 + 0.0
}

/// The average score of each side, which is taken off its players' scores because sides do not win
/// equally often. It is empty in a game without sides.
pub struct SideAverages {
    mean_by_side: HashMap<String, f64>,
}

impl SideAverages {
    pub fn of(view: TournamentView<'_>) -> Self {
        // A gauntlet's points are grades, which must not depend on how the others did.
        if view.plan.format == Format::Gauntlet {
            return Self {
                mean_by_side: HashMap::new(),
            };
        }
        let mut scores: HashMap<&str, Vec<f64>> = HashMap::new();
        for (_, mark) in view.fixtures.iter().flat_map(|fixture| fixture.marks()) {
            if let Mark::Played {
                score,
                side: Some(side),
                ..
            } = mark
            {
                scores.entry(side).or_default().push(*score);
            }
        }
        let mean = |scores: Vec<f64>| scores.iter().sum::<f64>() / scores.len() as f64;
        Self {
            mean_by_side: scores
                .into_iter()
                .map(|(side, scores)| (side.into(), mean(scores)))
                .collect(),
        }
    }

    pub fn applies(&self) -> bool {
        !self.mean_by_side.is_empty()
    }

    /// What a mark adds to its entrant's points.
    pub fn points(&self, mark: &Mark) -> f64 {
        let deduction = match mark {
            Mark::Played {
                side: Some(side), ..
            } => self.mean_by_side.get(side.as_str()).copied().unwrap_or(0.0),
            // Where points are relative, staying away must not be better than losing.
            Mark::Forfeit if self.applies() => 1.0,
            _ => 0.0,
        };
        mark.score() - deduction
    }
}

impl Tournament {
    /// What the standings are ordered by, in words.
    pub fn ranking(&self) -> String {
        if let Some(frozen) = &self.frozen {
            return frozen.ranking.clone();
        }
        let criteria = match self.plan.format {
            Format::RoundRobin => "points, Sonneborn-Berger, wins",
            Format::Swiss | Format::SwissTables => "points, Buchholz, Sonneborn-Berger, wins",
            Format::Knockout => "rounds won, points, Sonneborn-Berger, wins",
            Format::Tables | Format::Gauntlet => "points, wins",
        };
        format!("having played, {criteria}")
    }

    /// Best first. `docs/tournaments.md` states the points and the tie-breaks.
    pub fn standings(&self) -> Vec<Standing> {
        self.standings_in(self.view())
    }

    /// The standings that the fixtures of `view` give, unless they are frozen.
    pub(super) fn standings_in(&self, view: TournamentView<'_>) -> Vec<Standing> {
        if let Some(frozen) = &self.frozen {
            // An entrant can still be withdrawn, which changes no result.
            let refresh = |row: &Standing| Standing {
                withdrawn: self.entrants[self.by_name[&row.name]].withdrawn,
                ..row.clone()
            };
            return frozen.standings.iter().map(refresh).collect();
        }
        let mut rows = self.tally(view);
        let points: Vec<_> = rows.iter().map(|row| row.points).collect();
        for (row, tie_breaks) in rows
            .iter_mut()
            .zip(tie_breaks::of(view, &points, RULES_VERSION))
        {
            row.buchholz = tie_breaks.buchholz;
            row.sonneborn_berger = tie_breaks.sonneborn_berger;
        }
        if self.plan.format == Format::Knockout {
            for (row, rounds_won) in rows.iter_mut().zip(knockout::rounds_won(view)) {
                row.rounds_won = rounds_won;
            }
        }
        if self.plan.format == Format::Gauntlet {
            self.add_baseline_scores(view, &mut rows);
        }
        self.ranked(&rows, |row| self.rank_key(row))
    }

    /// The rows of the contestants, the highest `rank_key` first and then by seed.
    pub(super) fn ranked<M: Ord>(
        &self,
        rows: &[Standing],
        rank_key: impl Fn(&Standing) -> M,
    ) -> Vec<Standing> {
        let contestants = self.contestants().into_iter();
        let mut ranked: Vec<_> = contestants.map(|entrant| rows[entrant].clone()).collect();
        ranked.sort_by_cached_key(|row| Reverse(rank_key(row)));
        let mut rank = 0;
        for level in ranked.chunk_by_mut(|one, other| rank_key(one) == rank_key(other)) {
            let tied = level.len() > 1;
            for row in level {
                rank += 1;
                row.rank = rank;
                row.tied = tied;
            }
        }
        ranked
    }

    /// An entrant who did not take part is ranked below all who did. Frozen standings keep their
    /// own order.
    pub(super) fn took_part(&self, row: &Standing) -> bool {
        let only_lacked_opponents = row.walkovers > 0 && row.forfeits == 0;
        self.frozen.is_some() || row.played > 0 || only_lacked_opponents
    }

    fn rank_key(&self, row: &Standing) -> RankKey {
        let thousandths = |value: f64| (value * 1000.0).round() as i64;
        RankKey {
            took_part: self.took_part(row),
            rounds_won: row.rounds_won,
            points: thousandths(row.points),
            buchholz: if self.plan.format.is_swiss() {
                thousandths(row.buchholz)
            } else {
                0
            },
            sonneborn_berger: thousandths(row.sonneborn_berger),
            wins: row.wins,
        }
    }

    fn add_baseline_scores(&self, view: TournamentView<'_>, rows: &mut [Standing]) {
        let no_points = |name: &Name| BaselineScore {
            name: name.clone(),
            points: 0.0,
        };
        for row in rows.iter_mut() {
            row.baselines = self.plan.baselines.iter().map(no_points).collect();
        }
        for fixture in view.fixtures {
            for (player, mark) in fixture.marks() {
                rows[player].baselines[fixture.matchup.round as usize - 1].points += mark.score();
            }
        }
        for score in rows.iter_mut().flat_map(|row| &mut row.baselines) {
            score.points = rounded(score.points);
        }
    }

    /// A row for each entrant, in order of entry, with its points and counts.
    pub(super) fn tally(&self, view: TournamentView<'_>) -> Vec<Standing> {
        let averages = SideAverages::of(view);
        let blank = |entrant: &Entrant| Standing {
            rank: 0,
            name: entrant.name.clone(),
            points: 0.0,
            played: 0,
            wins: 0,
            draws: 0,
            losses: 0,
            walkovers: 0,
            forfeits: 0,
            buchholz: 0.0,
            sonneborn_berger: 0.0,
            rounds_won: 0,
            withdrawn: entrant.withdrawn,
            tied: false,
            display_name: None,
            fresh_deals: self.late.contains(&entrant.name),
            baselines: Vec::new(),
        };
        let mut rows: Vec<_> = self.entrants.iter().map(blank).collect();
        for (player, mark) in view.fixtures.iter().flat_map(|fixture| fixture.marks()) {
            let row = &mut rows[player];
            match mark {
                Mark::Walkover => row.walkovers += 1,
                Mark::Forfeit => row.forfeits += 1,
                Mark::Played { result, .. } => match result {
                    Verdict::Win => row.wins += 1,
                    Verdict::Loss => row.losses += 1,
                    Verdict::Draw | Verdict::Aborted => row.draws += 1,
                },
            }
            row.points += averages.points(mark);
        }
        for row in &mut rows {
            row.played = row.wins + row.draws + row.losses;
            row.points = rounded(row.points);
        }
        rows
    }
}
