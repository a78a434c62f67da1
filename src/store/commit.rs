//! Changes that are stored together, and once only, however often that has to be tried.

use rusqlite::{Connection, TransactionBehavior};

use super::batch::Batch;
use super::change::Change;
use super::retention::Retention;
use super::sql::execute;
use crate::rating::Rating;

pub struct Commit {
    changes: Vec<Change>,
    /// What the database's count of commits is once this one is in it. The first try sets it.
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
        execute(
            &transaction,
            "UPDATE server SET commits = ?",
            [number.max(stored + 1)],
        )?;
        transaction.commit()?;
        Ok(())
    }
}
