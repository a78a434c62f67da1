//! The names by which people know the players.

use std::collections::BTreeMap;

use matchline_protocol::Name;
use rusqlite::Connection;
use serde::Serialize;

use super::reader::Reader;
use super::sql::execute;

/// Each display name, keyed by the player's name in lower case.
#[derive(Default, Serialize)]
pub struct DisplayNames(BTreeMap<String, String>);

impl DisplayNames {
    pub fn of(&self, player: &Name) -> Option<&str> {
        self.0
            .get(&player.as_str().to_ascii_lowercase())
            .map(String::as_str)
    }
}

/// Sets a player's display name. An empty one removes it.
pub fn write(db: &Connection, player: &Name, display_name: &str) -> rusqlite::Result<usize> {
    if display_name.is_empty() {
        let sql = "DELETE FROM display_names WHERE player = ?";
        execute(db, sql, [player.as_str()])
    } else {
        let sql = "REPLACE INTO display_names VALUES (?, ?)";
        execute(db, sql, [player.as_str(), display_name])
    }
}

impl Reader {
    pub fn display_names(&self) -> anyhow::Result<DisplayNames> {
        let sql = "SELECT lower(player), display_name FROM display_names";
        let pairs: Vec<(String, String)> = self.rows(sql, [], |row| Ok(row.try_into()?))?;
        Ok(DisplayNames(pairs.into_iter().collect()))
    }

    pub fn display_name(&self, player: &Name) -> anyhow::Result<Option<String>> {
        let sql = "SELECT display_name FROM display_names WHERE player = ?";
        self.row(sql, [player.as_str()], |row| Ok(row.get(0)?))
    }
}
