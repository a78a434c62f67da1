//! The names by which people know the players.

use std::collections::BTreeMap;

use matchline_protocol::Name;
use rusqlite::Connection;
use serde::Serialize;

use super::reader::Reader;
use super::sql::execute;

/// By the player's name in lower case.
#[derive(Default, Serialize)]
pub struct DisplayNames(BTreeMap<String, String>);

impl DisplayNames {
    pub fn of(&self, player: &Name) -> Option<&str> {
        self.0
            .get(&player.as_str().to_ascii_lowercase())
            .map(String::as_str)
    }
}

/// An empty one takes the player's away.
pub fn write(db: &Connection, player: &Name, display_name: &str) -> rusqlite::Result<usize> {
    if display_name.is_empty() {
        execute(
            db,
            "DELETE FROM display_names WHERE player = ?",
            [player.as_str()],
        )
    } else {
        execute(
            db,
            "REPLACE INTO display_names VALUES (?, ?)",
            [player.as_str(), display_name],
        )
    }
}

impl Reader {
    pub fn display_names(&self) -> anyhow::Result<DisplayNames> {
        let pairs: Vec<(String, String)> = self.rows(
            "SELECT lower(player), display_name FROM display_names",
            [],
            |row| Ok(row.try_into()?),
        )?;
        Ok(DisplayNames(pairs.into_iter().collect()))
    }

    pub fn display_name(&self, player: &Name) -> anyhow::Result<Option<String>> {
        self.row(
            "SELECT display_name FROM display_names WHERE player = ?",
            [player.as_str()],
            |row| Ok(row.get(0)?),
        )
    }
}
