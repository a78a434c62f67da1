//! A group of changes that is stored exactly once, however many tries that takes.

use rusqlite::{Connection, TransactionBehavior};

use super::batch::Batch;
use super::change::Change;
use super::retention::Retention;
use super::sql::execute;
use crate::rating::Rating;

pub struct Commit {
    changes: Vec<Change>,
    /// The database's count of commits once this one is stored. The first try sets it.
    number: Option<u64>,
    /// For each change, the ratings that it led to in the last try that wrote it.
    pub ratings: Vec<Vec<Rating>>,
}

impl Commit {
    pub fn new(changes: Vec<Change>) -> Self {
        Self {
            changes,
            number: None,
            ratings: Vec::new(),
        }
    }

    /// A try that reported an error may have reached the disk all the same. The next one then
    /// writes only the commit's number, to learn that the disk works.
    pub fn try_once(
        &mut self,
        connection: &mut Connection,
        retention: Retention,
    ) -> anyhow::Result<()> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let stored: u64 = transaction
            .prepare_cached("SELECT commits FROM server")?
            .query_row([], |row| row.get(0))?;
        let number = *self.number.get_or_insert(stored + 1);
        if stored < number {
            let mut batch = Batch::begin(&transaction)?;
            self.ratings = self
                .changes
                .iter()
                .map(|change| batch.write(change))
                .collect::<anyhow::Result<_>>()?;
            batch.end(retention)?;
        }
        let commits = number.max(stored + 1);
        execute(&transaction, "UPDATE server SET commits = ?", [commits])?;
        transaction.commit()?;
        Ok(())
    }
}
