//! Reading the ladders, of this season and of past ones.

use std::ops::RangeInclusive;

use matchline_protocol::Name;
use rusqlite::params;
use serde::Serialize;

use super::reader::{Reader, signed};
use crate::access::Viewer;
use crate::rating::Rating;

/// A place on a ladder.
#[derive(Debug, Serialize)]
pub struct LadderRow {
    pub rank: u64,
    pub name: String,
    pub rating: f64,
    pub uncertainty: f64,
    pub played: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub display_name: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no season {asked}; the current one is {current}")]
pub struct NoSuchSeason {
    asked: u64,
    current: u64,
}

impl Reader {
    /// When each past season ended, in Unix time, the oldest first.
    pub fn season_ends(&self) -> anyhow::Result<Vec<i64>> {
        let sql = "SELECT ended_ms FROM past_seasons ORDER BY season";
        self.rows(sql, [], |row| Ok(row.get(0)?))
    }

    pub fn current_season(&self) -> anyhow::Result<u64> {
        Ok(self.season_ends()?.len() as u64 + 1)
    }

    /// When a season began and ended, in Unix time. Fails with [`NoSuchSeason`].
    pub(super) fn season_span(&self, season: u64) -> anyhow::Result<RangeInclusive<i64>> {
        let bounds = [vec![i64::MIN], self.season_ends()?, vec![i64::MAX]].concat();
        let current = bounds.len() as u64 - 1;
        if !(1..=current).contains(&season) {
            return Err(NoSuchSeason {
                asked: season,
                current,
            }
            .into());
        }
        Ok(bounds[season as usize - 1]..=bounds[season as usize])
    }

    /// A page of the ladder, ordered by rating less twice the uncertainty. Banned players are left
    /// out. The season defaults to the current one. Fails with [`NoSuchSeason`].
    pub fn ladder(
        &self,
        viewer: &Viewer,
        game: &str,
        season: Option<u64>,
        skip: u64,
        limit: u64,
    ) -> anyhow::Result<Vec<LadderRow>> {
        let current = self.current_season()?;
        let source = match season.unwrap_or(current) {
            asked if asked == current => "ratings WHERE true".into(),
            asked if (1..current).contains(&asked) => {
                format!("past_ratings WHERE season = {asked}")
            }
            asked => return Err(NoSuchSeason { asked, current }.into()),
        };
        let sql = format!(
            "SELECT player, rating, uncertainty, wins, draws, losses FROM {source} AND game = ?
             AND NOT EXISTS (SELECT 1 FROM accounts WHERE name = player AND banned)
             ORDER BY rating - 2 * uncertainty DESC LIMIT ? OFFSET ?"
        );
        let mut rank = skip;
        self.rows(&sql, params![game, signed(limit), signed(skip)], |row| {
            let (name, rating, uncertainty, wins, draws, losses) = row.try_into()?;
            rank += 1;
            let display_name =
                self.display_name(&str::parse(row.get_ref(0)?.as_str()?)?, viewer)?;
            Ok(LadderRow {
                rank,
                name,
                rating,
                uncertainty,
                played: wins + draws + losses,
                wins,
                draws,
                losses,
                display_name,
            })
        })
    }

    /// A player's rank in this season, and how many are ranked.
    pub fn rank(&self, game: &str, player: &Name) -> anyhow::Result<Option<(u64, u64)>> {
        let sql = "SELECT rank, ranked FROM (
                       SELECT player, count(*) OVER () AS ranked,
                           row_number() OVER (ORDER BY rating - 2 * uncertainty DESC) AS rank
                       FROM ratings WHERE game = ?
                       AND NOT EXISTS (SELECT 1 FROM accounts WHERE name = player AND banned))
                   WHERE player = ?";
        self.row(sql, [game, player.as_str()], |row| Ok(row.try_into()?))
    }

    /// The game, player and rating of everyone in the current season, banned or not.
    pub fn all_ratings(&self) -> anyhow::Result<Vec<(String, String, Rating)>> {
        let sql = "SELECT game, player, rating, uncertainty FROM ratings";
        self.rows(sql, [], |row| {
            let (game, player, rating, uncertainty) = row.try_into()?;
            let rating = Rating {
                rating,
                uncertainty,
            };
            Ok((game, player, rating))
        })
    }
}
