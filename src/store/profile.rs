//! All that is known about one player in one game.

use std::collections::BTreeMap;

use matchline_protocol::Name;
use rusqlite::params;
use serde::Serialize;

use super::reader::Reader;
use crate::access::{MatchAccess, Viewer};

/// However long its history, a plot gets at most about this many points, evenly spaced.
const HISTORY_POINTS: u64 = 200;
const MOST_OPPONENTS: u64 = 50;
const MOST_TOURNAMENTS: usize = 20;

#[derive(Debug, Serialize)]
pub struct Profile {
    game: String,
    rating: Option<CurrentRating>,
    history: Vec<HistoryPoint>,
    /// The opponents that it has met most often come first.
    opponents: Vec<Opponent>,
    /// How often the player made each kind of fault.
    faults: BTreeMap<String, u64>,
}

#[derive(Debug, Serialize)]
struct CurrentRating {
    rating: f64,
    uncertainty: f64,
    played: u64,
    wins: u64,
    draws: u64,
    losses: u64,
}

/// How many rated matches were played, and the rating and its uncertainty after them. In JSON it is
/// an array.
type HistoryPoint = (u64, f64, f64);

/// The results are those of the profile's player.
#[derive(Debug, Serialize)]
struct Opponent {
    name: String,
    wins: u64,
    draws: u64,
    losses: u64,
}

impl Reader {
    /// The name as it was registered.
    pub fn registered(&self, name: &Name) -> anyhow::Result<Option<String>> {
        let sql = "SELECT name FROM accounts WHERE name = ? AND token_hash IS NOT NULL";
        self.row(sql, [name.as_str()], |row| Ok(row.get(0)?))
    }

    /// `None` if the player has never been rated in this game, and has no fault in it.
    pub fn profile(
        &self,
        name: &Name,
        game: &str,
        viewer: &Viewer,
    ) -> anyhow::Result<Option<Profile>> {
        let rating = self.current_rating(name, game)?;
        let faults = self.faults(name, game, viewer)?;
        let opponents = self.opponents(name, game)?;
        if rating.is_none() && opponents.is_empty() && faults.is_empty() {
            return Ok(None);
        }
        let played = rating.as_ref().map_or(0, |rating| rating.played);
        let history = self.history(name, game, played)?;
        Ok(Some(Profile {
            game: game.into(),
            rating,
            history,
            opponents,
            faults,
        }))
    }

    /// The latest in which the player has had a match, of those that the viewer may know of.
    pub fn tournaments_of(&self, name: &Name, viewer: &Viewer) -> anyhow::Result<Vec<Name>> {
        let sql = "SELECT tournament FROM seats WHERE player = ? AND tournament IS NOT NULL
                   GROUP BY tournament ORDER BY max(match) DESC";
        let mut tournaments: Vec<Name> = self.rows(sql, [name.as_str()], |row| {
            Ok(row.get_ref(0)?.as_str()?.parse()?)
        })?;
        let players = std::slice::from_ref(name);
        tournaments.retain(|it| viewer.access_to_match(Some(it), players) != MatchAccess::Hidden);
        tournaments.truncate(MOST_TOURNAMENTS);
        Ok(tournaments)
    }

    fn current_rating(&self, name: &Name, game: &str) -> anyhow::Result<Option<CurrentRating>> {
        let sql = "SELECT rating, uncertainty, wins, draws, losses
                   FROM ratings WHERE game = ? AND player = ?";
        self.row(sql, [game, name.as_str()], |row| {
            let (rating, uncertainty, wins, draws, losses) = row.try_into()?;
            Ok(CurrentRating {
                rating,
                uncertainty,
                played: wins + draws + losses,
                wins,
                draws,
                losses,
            })
        })
    }

    /// Counts back from the latest match, so that the plot always ends at the current rating.
    fn history(&self, name: &Name, game: &str, played: u64) -> anyhow::Result<Vec<HistoryPoint>> {
        let sql = "WITH RECURSIVE points(n) AS
                       (VALUES (?3) UNION ALL SELECT n - ?4 FROM points WHERE n > ?4)
                   SELECT played, rating, uncertainty
                   FROM points CROSS JOIN rating_history ON game = ?1 AND player = ?2 AND played = n
                   ORDER BY played";
        let spacing = played / HISTORY_POINTS + 1;
        self.rows(sql, params![game, name.as_str(), played, spacing], |row| {
            Ok(row.try_into()?)
        })
    }

    fn opponents(&self, name: &Name, game: &str) -> anyhow::Result<Vec<Opponent>> {
        let sql = "SELECT opponent, wins, draws, losses FROM meetings WHERE game = ? AND player = ?
                   ORDER BY wins + draws + losses DESC LIMIT ?";
        self.rows(sql, params![game, name.as_str(), MOST_OPPONENTS], |row| {
            let (name, wins, draws, losses) = row.try_into()?;
            Ok(Opponent {
                name,
                wins,
                draws,
                losses,
            })
        })
    }

    /// Without those in matches that are hidden from the viewer.
    fn faults(
        &self,
        name: &Name,
        game: &str,
        viewer: &Viewer,
    ) -> anyhow::Result<BTreeMap<String, u64>> {
        let sql = "SELECT fault, count FROM faults WHERE game = ? AND player = ?";
        let counts: Vec<(String, u64)> =
            self.rows(sql, [game, name.as_str()], |row| Ok(row.try_into()?))?;
        let mut counts = BTreeMap::from_iter(counts);
        let sql = "SELECT tournament, fault, count FROM tournament_faults
                   WHERE game = ? AND player = ?";
        self.rows(sql, [game, name.as_str()], |row| {
            let (tournament, fault, count): (String, String, u64) = row.try_into()?;
            let players = std::slice::from_ref(name);
            if viewer.access_to_match(Some(&tournament.parse()?), players) == MatchAccess::Hidden {
                counts
                    .entry(fault)
                    .and_modify(|all| *all = all.saturating_sub(count));
            }
            Ok(())
        })?;
        counts.retain(|_, count| *count > 0);
        Ok(counts)
    }
}
