//! Queries. A reader works beside a running server, in its process or another, and each query uses
//! an index.

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, Row};

use super::schema;
use crate::catalogue::UnknownGame;
use crate::games::{BUILT_IN, built_in};
use crate::runner::Record;

pub struct Reader {
    pub(super) connection: Connection,
}

/// The error of [`Reader::journal`] for a match whose journal has been dropped.
#[derive(Debug, thiserror::Error)]
#[error(
    "the replay of match {0} is no longer kept: the server's [retention] settings drop the \
     oldest, and erasing a player drops all of theirs"
)]
pub struct ReplayNotKept(pub u64);

impl Reader {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            connection: schema::Database::open(folder)?.into_present_layout()?,
        })
    }

    /// The built-in games, and then every other that was ever served from this folder.
    pub fn games(&self) -> anyhow::Result<Vec<String>> {
        let mut games: Vec<String> = BUILT_IN.iter().map(|game| game.name.into()).collect();
        let sql = "SELECT name FROM games ORDER BY name";
        let served: Vec<String> = self.rows(sql, [], |row| Ok(row.get(0)?))?;
        games.extend(served.into_iter().filter(|name| built_in(name).is_none()));
        Ok(games)
    }

    /// A game's name as the game itself spells it. Fails with [`UnknownGame`].
    pub fn game(&self, name: &str) -> anyhow::Result<String> {
        let games = self.games()?;
        let is_named = |game: &&String| game.eq_ignore_ascii_case(name.trim());
        match games.iter().find(is_named) {
            Some(game) => Ok(game.clone()),
            None => Err(UnknownGame::new(name, games.join(", ")).into()),
        }
    }

    pub fn record(&self, id: u64) -> anyhow::Result<Option<Record>> {
        let sql = "SELECT record, void FROM matches WHERE id = ?";
        self.row(sql, [signed(id)], record)
    }

    /// Fails with [`ReplayNotKept`] if there is none.
    pub fn journal(&self, id: u64) -> anyhow::Result<String> {
        Ok(String::from_utf8(self.start_of_journal(id, u64::MAX)?)?)
    }

    /// As [`Self::journal`], but `None` if it has more than `most_bytes`, which takes little time
    /// to find out.
    pub fn short_journal(&self, id: u64, most_bytes: usize) -> anyhow::Result<Option<String>> {
        let start = self.start_of_journal(id, most_bytes as u64 + 1)?;
        if start.len() > most_bytes {
            return Ok(None);
        }
        Ok(Some(String::from_utf8(start)?))
    }

    fn start_of_journal(&self, id: u64, bytes: u64) -> anyhow::Result<Vec<u8>> {
        let sql = "SELECT coalesce(rated.journal, matches.journal)
                   FROM matches LEFT JOIN rated_journals AS rated ON match = id WHERE id = ?";
        let journal = self.row(sql, [signed(id)], |row| unpack_journal(row, bytes))?;
        Ok(journal.flatten().ok_or(ReplayNotKept(id))?)
    }

    pub fn last_match(&self) -> anyhow::Result<u64> {
        schema::last_match(&self.connection)
    }

    pub fn server_secret(&self) -> anyhow::Result<u64> {
        let secret: i64 = self
            .connection
            .query_row("SELECT secret FROM server", [], |row| row.get(0))?;
        Ok(secret.cast_unsigned())
    }

    pub fn registration_open(&self) -> anyhow::Result<bool> {
        let sql = "SELECT registration_open FROM server";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }

    /// For a query that finds at most one row.
    pub(super) fn row<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        Ok(self.rows(sql, values, read)?.pop())
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let query = || {
            self.connection
                .prepare_cached(sql)?
                .query_and_then(values, read)?
                .collect::<anyhow::Result<_>>()
        };
        query()
            .map_err(schema::advise)
            .context("cannot read the database")
    }
}

pub(super) fn record(row: &Row<'_>) -> anyhow::Result<Record> {
    Ok(Record {
        void: row.get(1)?,
        ..serde_json::from_str(row.get_ref(0)?.as_str()?)?
    })
}

/// `None` if the column holds the placeholder 0, which means that the journal has been dropped.
fn unpack_journal(row: &Row<'_>, most_bytes: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match row.get_ref(0)? {
        ValueRef::Blob(packed) => zstd::Decoder::with_buffer(packed)?
            .take(most_bytes)
            .read_to_end(&mut bytes)?,
        ValueRef::Text(text) => text.take(most_bytes).read_to_end(&mut bytes)?,
        _ => return Ok(None),
    };
    Ok(Some(bytes))
}

/// SQLite's integers are signed. A number too large for them becomes the largest.
pub(super) fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
