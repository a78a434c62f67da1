//! Limits how many matches and journals are kept, and drops the rest.

use rusqlite::{Connection, TransactionBehavior};

use super::schema;
use super::sql::execute;

/// One commit drops no more than this, so that no result waits for a backlog. It is more than one
/// commit can add.
const MOST_DROPPED_AT_ONCE: usize = 4096;
const MEGABYTE: u64 = 1 << 20;

/// Past any of these limits, the oldest matches or replays are dropped first. A tournament's
/// matches and their replays are always kept.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    /// How many matches that are neither rated nor in a tournament are kept.
    pub unrated_matches: u64,
    /// How much room those matches may take.
    pub unrated_megabytes: u64,
    /// How much room the journals of rated matches may take. Their results are always kept.
    pub rated_replay_megabytes: Option<u64>,
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            unrated_matches: 1_000_000,
            unrated_megabytes: 2048,
            rated_replay_megabytes: None,
        }
    }
}

/// The running totals that [`Retention`] bounds.
pub struct Usage {
    pub expendable_matches: u64,
    pub expendable_bytes: u64,
    pub rated_journal_bytes: u64,
}

impl Usage {
    pub fn load(db: &Connection) -> rusqlite::Result<Self> {
        let sql = "SELECT expendable_matches, expendable_bytes, rated_journal_bytes FROM server";
        let (expendable_matches, expendable_bytes, rated_journal_bytes) =
            db.prepare_cached(sql)?
                .query_row([], |row| row.try_into())?;
        Ok(Self {
            expendable_matches,
            expendable_bytes,
            rated_journal_bytes,
        })
    }

    /// Drops a bounded part of what is past `retention`, and stores the totals.
    pub fn trim_and_save(&mut self, db: &Connection, retention: Retention) -> rusqlite::Result<()> {
        for _ in 0..MOST_DROPPED_AT_ONCE {
            if self.has_excess_matches(retention) {
                self.drop_oldest_match(db)?;
            } else if self.has_excess_journals(retention) {
                self.drop_oldest_journal(db)?;
            } else {
                break;
            }
        }
        let sql = "UPDATE server
                   SET expendable_matches = ?, expendable_bytes = ?, rated_journal_bytes = ?";
        let totals = [
            self.expendable_matches,
            self.expendable_bytes,
            self.rated_journal_bytes,
        ];
        execute(db, sql, totals)?;
        Ok(())
    }

    fn exceeds(&self, retention: Retention) -> bool {
        self.has_excess_matches(retention) || self.has_excess_journals(retention)
    }

    fn has_excess_matches(&self, retention: Retention) -> bool {
        self.expendable_matches > retention.unrated_matches
            || self.expendable_bytes / MEGABYTE >= retention.unrated_megabytes.max(1)
    }

    fn has_excess_journals(&self, retention: Retention) -> bool {
        let Some(megabytes) = retention.rated_replay_megabytes else {
            return false;
        };
        self.rated_journal_bytes > megabytes.saturating_mul(MEGABYTE)
    }

    fn drop_oldest_match(&mut self, db: &Connection) -> rusqlite::Result<()> {
        let sql = "DELETE FROM matches
                   WHERE id = (SELECT min(id) FROM matches WHERE expendable IS NOT NULL)
                   RETURNING expendable";
        let bytes: u64 = db.prepare_cached(sql)?.query_row([], |row| row.get(0))?;
        self.expendable_matches -= 1;
        self.expendable_bytes -= bytes;
        Ok(())
    }

    fn drop_oldest_journal(&mut self, db: &Connection) -> rusqlite::Result<()> {
        let sql = "DELETE FROM rated_journals WHERE match = (SELECT min(match) FROM rated_journals)
                   RETURNING bytes";
        let bytes: u64 = db.prepare_cached(sql)?.query_row([], |row| row.get(0))?;
        self.rated_journal_bytes -= bytes;
        Ok(())
    }
}

/// Drops all that is past `retention`, and gives the room back to the file system.
///
/// This can take long, so it is for a server's start, when no result waits. Only then can the
/// limits have been lowered; while the server runs, new matches reuse the room of those that they
/// push out.
pub fn shrink(connection: &mut Connection, retention: Retention) -> anyhow::Result<()> {
    let mut usage = Usage::load(connection)?;
    let pages: u64 = connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let free_pages: u64 =
        connection.pragma_query_value(None, "freelist_count", |row| row.get(0))?;
    if !usage.exceeds(retention) && free_pages <= pages / 4 {
        return Ok(());
    }
    tracing::info!("shrinking the database to what [retention] keeps");
    while usage.exceeds(retention) {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        usage.trim_and_save(&transaction, retention)?;
        transaction.commit()?;
    }
    connection.execute_batch("VACUUM")?;
    schema::checkpoint(connection)
}
