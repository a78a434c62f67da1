//! Runs statements through the connection's cache.

use rusqlite::{Connection, Params};

/// Returns how many rows changed.
pub fn execute(db: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<usize> {
    db.prepare_cached(sql)?.execute(values)
}
