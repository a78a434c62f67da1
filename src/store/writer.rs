//! The one thread that writes. It commits all that is waiting at once, so one wait for the disk serves many matches.
//!
//! A commit that fails is tried again until it works. So nothing is lost or reordered when the disk fills up, and what
//! is on disk is always the start of what the server did.

use std::sync::mpsc;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{oneshot, watch};

use super::writes::Batch;
use super::{Change, Folder, Retention, schema};
use crate::rating::Rating;

const RETRY: Duration = Duration::from_millis(500);
/// After a commit that several changes shared, more are let gather for this long. A commit costs as much as dozens.
const GATHERING: Duration = Duration::from_millis(10);
const MOST_IN_A_BATCH: usize = 2048;

type Job = (Change, oneshot::Sender<Vec<Rating>>);

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    trouble: watch::Receiver<Option<String>>,
}

/// Dropping it does not take the change back.
pub struct Receipt {
    stored: oneshot::Receiver<Vec<Rating>>,
    trouble: watch::Receiver<Option<String>>,
}

impl Writer {
    pub fn open(folder: &Folder, retention: Retention) -> anyhow::Result<Self> {
        Self::start(schema::open_for_writing(&folder.path)?, retention)
    }

    pub(super) fn start(connection: Connection, retention: Retention) -> anyhow::Result<Self> {
        let ((jobs, queue), (alarm, trouble)) = (mpsc::channel(), watch::channel(None));
        std::thread::Builder::new().name("store".into()).spawn(move || work(connection, &queue, &alarm, retention))?;
        Ok(Self { jobs, trouble })
    }

    pub fn submit(&self, change: Change) -> Receipt {
        let (done, stored) = oneshot::channel();
        let _ = self.jobs.send((change, done));
        Receipt { stored, trouble: self.trouble.clone() }
    }

    /// Why nothing can be stored at present, if that is so.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.borrow().clone()
    }
}

impl Receipt {
    /// The new ratings of a rated match once the change is durable, or why it is held up. It is still being tried then.
    pub async fn stored_or_stuck(&mut self) -> Result<Vec<Rating>, String> {
        tokio::select! {
            biased;
            ratings = never_fails(&mut self.stored) => Ok(ratings),
            Ok(trouble) = self.trouble.wait_for(Option::is_some) => Err(trouble.clone().unwrap_or_default()),
        }
    }

    pub async fn stored(mut self) -> Vec<Rating> {
        never_fails(&mut self.stored).await
    }
}

/// If the writer has died, the change is never stored, and nobody may act as if it were.
async fn never_fails(stored: &mut oneshot::Receiver<Vec<Rating>>) -> Vec<Rating> {
    match stored.await {
        Ok(ratings) => ratings,
        Err(_) => std::future::pending().await,
    }
}

fn work(
    mut connection: Connection,
    queue: &mpsc::Receiver<Job>,
    alarm: &watch::Sender<Option<String>>,
    retention: Retention,
) {
    while let Ok(first) = queue.recv() {
        let jobs: Vec<_> = [first].into_iter().chain(queue.try_iter().take(MOST_IN_A_BATCH)).collect();
        let results = loop {
            match commit(&mut connection, &jobs, retention).map_err(schema::advise) {
                Ok(results) => break results,
                Err(_) if alarm.is_closed() => return,
                Err(error) if alarm.borrow().is_none() => {
                    tracing::error!(
                        "cannot write the database: {error:#}. Results wait, and no match starts, until it can be written"
                    );
                    alarm.send_replace(Some(format!("the server cannot write its database: {error:#}")));
                }
                Err(_) => {}
            }
            std::thread::sleep(RETRY);
        };
        if alarm.send_if_modified(|trouble| trouble.take().is_some()) {
            tracing::info!("the database can be written again");
        }
        let is_busy = jobs.len() > 1;
        jobs.into_iter().zip(results).for_each(|((_, done), ratings)| _ = done.send(ratings));
        if is_busy {
            std::thread::sleep(GATHERING);
        }
    }
}

fn commit(connection: &mut Connection, jobs: &[Job], retention: Retention) -> anyhow::Result<Vec<Vec<Rating>>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut batch = Batch::begin(&transaction)?;
    let results = jobs.iter().map(|(change, _)| batch.write(change)).collect::<anyhow::Result<_>>()?;
    batch.end(retention)?;
    transaction.commit()?;
    Ok(results)
}
