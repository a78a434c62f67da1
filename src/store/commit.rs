//! A group of changes that is stored exactly once, however many tries that takes.

use rusqlite::{Connection, TransactionBehavior};

use super::batch::Batch;
use super::change::Change;
use super::retention::Retention;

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
    /// writes none of the changes, and only learns that the disk works.
    pub fn try_once(
        &mut self,
        connection: &mut Connection,
        retention: Retention,
    ) -> anyhow::Result<()> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut batch = Batch::begin(&transaction)?;
        let number = *self.number.get_or_insert(batch.commits + 1);
        if batch.commits < number {
            self.ratings = self
                .changes
                .iter()
                .map(|change| batch.write(change))
                .collect::<anyhow::Result<_>>()?;
        }
        batch.commits = number.max(batch.commits + 1);
        batch.end(retention)?;
        transaction.commit()?;
        Ok(())
    }
}
