//! All that is known about one player in one game.

use matchline_protocol::Name;
use rusqlite::params;
use serde_json::{Value, json};

use super::Reader;

/// However long its history, a plot gets at most about this many points, evenly spaced.
const HISTORY_POINTS: u64 = 200;
const OPPONENTS: u64 = 50;

impl Reader {
    /// The name as it was registered.
    pub fn registered(&self, name: &Name) -> anyhow::Result<Option<String>> {
        Ok(self
            .rows("SELECT name FROM accounts WHERE name = ? AND token_hash IS NOT NULL", [name.as_str()], |row| {
                Ok(row.get(0)?)
            })?
            .pop())
    }

    /// `None` if the player has neither a rating nor a fault in this game.
    pub fn profile(&self, name: &Name, game: &str) -> anyhow::Result<Option<Value>> {
        let key = [game, name.as_str()];
        let own = "SELECT rating, uncertainty, wins, draws, losses FROM ratings WHERE game = ? AND player = ?";
        let standing: Option<(f64, f64, u64, u64, u64)> = self.rows(own, key, |row| Ok(row.try_into()?))?.pop();
        let played = standing.map_or(0, |(_, _, wins, draws, losses)| wins + draws + losses);
        let history = self.rows(
            "WITH RECURSIVE points(n) AS (VALUES (?3) UNION ALL SELECT n - ?4 FROM points WHERE n > ?4)
             SELECT played, rating, uncertainty FROM points CROSS JOIN rating_history
             ON game = ?1 AND player = ?2 AND played = n ORDER BY played",
            params![game, name.as_str(), played, played / HISTORY_POINTS + 1],
            |row| Ok(json!(<(u64, f64, f64)>::try_from(row)?)),
        )?;
        let opponents = self.rows(
            "SELECT opponent, wins, draws, losses FROM meetings WHERE game = ? AND player = ? ORDER BY wins + draws + losses DESC LIMIT ?",
            params![game, name.as_str(), OPPONENTS],
            |row| {
                let (name, wins, draws, losses): (String, u64, u64, u64) = row.try_into()?;
                Ok(json!({ "name": name, "wins": wins, "draws": draws, "losses": losses }))
            },
        )?;
        let faults = self.rows("SELECT fault, count FROM faults WHERE game = ? AND player = ?", key, |row| {
            Ok(<(String, u64)>::try_from(row)?)
        })?;
        let rating = standing.map(|(rating, uncertainty, wins, draws, losses)| {
            json!({ "rating": rating, "uncertainty": uncertainty, "played": played, "wins": wins, "draws": draws, "losses": losses })
        });
        Ok((rating.is_some() || !faults.is_empty()).then(|| {
            json!({ "game": game, "rating": rating, "history": history, "opponents": opponents, "faults": Value::from_iter(faults) })
        }))
    }
}
