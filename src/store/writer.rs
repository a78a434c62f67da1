//! The one thread that writes. It commits all that is waiting at once, so one wait for the disk
//! serves many matches.
//!
//! A commit that fails for a reason that may pass, such as a full disk, is tried again until it
//! works. Any other failure ends the writer. Either way nothing is reordered, so the disk always
//! holds a prefix of what the server did.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Context;
use rusqlite::{Connection, ErrorCode};
use tokio::sync::{oneshot, watch};

use super::archives::{self, Piece};
use super::change::Change;
use super::commit::Commit;
use super::erasure;
use super::folder::Folder;
use super::health::Health;
use super::receipt::Receipt;
use super::retention::{Retention, shrink};
use super::schema;
use crate::rating::Rating;

const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// After a commit that several changes shared, the next ones gather for this long. A commit costs
/// as much as dozens of changes.
const GATHERING_TIME: Duration = Duration::from_millis(3);
const MOST_IN_A_COMMIT: usize = 2048;
const WAITING_ARE_LOST: &str =
    "The results that were waiting are not stored, and no player was told them";

enum Job {
    Store(Box<Change>, oneshot::Sender<Vec<Rating>>),
    TryPiece(Piece, oneshot::Sender<rusqlite::Result<()>>),
    Scrub(oneshot::Sender<anyhow::Result<()>>),
    Close,
}

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    health: watch::Receiver<Health>,
    /// Tells a thread that is stuck on a commit to give up, since it would never get to
    /// [`Job::Close`].
    is_closing: Arc<AtomicBool>,
}

impl Writer {
    pub fn open(folder: &Folder, retention: Retention) -> anyhow::Result<Self> {
        let mut connection = schema::open_for_writing(&folder.path)?;
        let tidied = archives::delete_unused(&connection).map_err(Into::into);
        if let Err(error) = tidied.and_then(|()| shrink(&mut connection, retention)) {
            tracing::warn!("cannot shrink the database: {:#}", schema::advise(error));
        }
        if let Err(error) = erasure::scrub(&connection) {
            let error = schema::advise(error);
            tracing::error!("the database's files still hold an erased player's data: {error:#}");
        }
        Self::start(connection, retention)
    }

    pub(super) fn start(connection: Connection, retention: Retention) -> anyhow::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let (report, health) = watch::channel(Health::Working);
        let is_closing = Arc::new(AtomicBool::new(false));
        let thread = WriterThread {
            connection,
            log_pages: 0,
            retention,
            queue,
            health: report.clone(),
            is_closing: is_closing.clone(),
        };
        std::thread::Builder::new()
            .name("store".into())
            .spawn(move || {
                let end = catch_unwind(AssertUnwindSafe(|| thread.run())).unwrap_or_else(|_| {
                    Health::Dead(format!(
                        "the server's database writer failed; its log says how. {WAITING_ARE_LOST}"
                    ))
                });
                report.send_replace(end);
            })?;
        Ok(Self {
            jobs,
            health,
            is_closing,
        })
    }

    pub fn submit(&self, change: Change) -> Receipt {
        let (done, stored) = oneshot::channel();
        // If the thread has ended, the receipt says so.
        let _ = self.jobs.send(Job::Store(Box::new(change), done));
        Receipt::new(stored, self.health.clone())
    }

    /// Stores a piece of an archive, in a commit of its own, and says whether it fitted. Unlike a
    /// change it is tried only once, so that an archive that does not fit holds up nothing. It may
    /// overtake changes that are not yet stored.
    pub async fn try_piece(&self, piece: Piece) -> anyhow::Result<bool> {
        let (done, stored) = oneshot::channel();
        let _ = self.jobs.send(Job::TryPiece(piece, done));
        match stored.await.context("the server has closed its database")? {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DiskFull) => Ok(false),
            written => written
                .map(|()| true)
                .context("the server cannot write its database"),
        }
    }

    /// Clears the database's files of what stored erasures have deleted. Changes wait meanwhile.
    pub async fn scrub(&self) -> anyhow::Result<()> {
        let (done, scrubbed) = oneshot::channel();
        let _ = self.jobs.send(Job::Scrub(done));
        scrubbed
            .await
            .context("the server has closed its database")?
    }

    /// What has gone wrong, if anything keeps changes from being stored.
    pub fn trouble(&self) -> Option<String> {
        self.health.borrow().trouble().map(String::from)
    }

    /// Completes, with the reason, only if the writer has ended without being closed. Nothing is
    /// stored after that.
    pub async fn died(&self) -> String {
        match self.end().await {
            Health::Dead(why) => why,
            _ => std::future::pending().await,
        }
    }

    /// Stores what is waiting, leaves everything in the database's main file, and ends the thread.
    /// If the database cannot be written, it fails rather than waits. Changes submitted after it
    /// are lost.
    pub async fn close(&self) -> anyhow::Result<()> {
        self.is_closing.store(true, Ordering::Relaxed);
        let _ = self.jobs.send(Job::Close);
        match self.end().await.trouble() {
            Some(why) => anyhow::bail!("{why}"),
            None => Ok(()),
        }
    }

    async fn end(&self) -> Health {
        let mut health = self.health.clone();
        // The thread always reports its end before it drops the sender.
        let _ = health.wait_for(Health::has_ended).await;
        health.borrow().clone()
    }
}

struct WriterThread {
    connection: Connection,
    /// The number of pages at which the log is emptied, or 0 before that is first set.
    log_pages: u64,
    retention: Retention,
    queue: mpsc::Receiver<Job>,
    health: watch::Sender<Health>,
    is_closing: Arc<AtomicBool>,
}

impl WriterThread {
    /// Returns how it ended.
    fn run(mut self) -> Health {
        let mut is_open = true;
        while is_open && let Ok(first) = self.queue.recv() {
            let mut changes = Vec::new();
            let mut receipts = Vec::new();
            let mut pieces = Vec::new();
            let waiting = std::iter::once(first).chain(self.queue.try_iter());
            for job in waiting.take(MOST_IN_A_COMMIT) {
                match job {
                    Job::Store(change, done) => {
                        changes.push(*change);
                        receipts.push(done);
                    }
                    Job::TryPiece(piece, done) => pieces.push((piece, done)),
                    Job::Scrub(done) => {
                        let _ = done.send(erasure::scrub(&self.connection).map_err(schema::advise));
                    }
                    Job::Close => {
                        is_open = false;
                        break;
                    }
                }
            }
            self.fit_log_to_disk();
            for (piece, done) in pieces {
                let _ = done.send(archives::write_piece(&self.connection, &piece));
            }
            if changes.is_empty() {
                continue;
            }
            let is_busy = changes.len() > 1;
            let mut commit = Commit::new(changes);
            if let Err(end) = self.persist(&mut commit) {
                return end;
            }
            for (done, ratings) in receipts.into_iter().zip(commit.ratings) {
                let _ = done.send(ratings);
            }
            if is_busy {
                std::thread::sleep(GATHERING_TIME);
            }
        }
        let failure = schema::checkpoint(&self.connection).err();
        Health::Closed(failure.map(|error| {
            let file = schema::FILE;
            format!(
                "everything is stored, but part of it is in {file}-wal, so keep that with {file}: \
                 {error:#}"
            )
        }))
    }

    fn fit_log_to_disk(&mut self) {
        let pages = schema::log_pages_for(&self.connection);
        if pages != self.log_pages && schema::set_log_pages(&self.connection, pages).is_ok() {
            self.log_pages = pages;
        }
    }

    /// Tries until the commit is stored. If the writer must end instead, the error is its final
    /// health.
    fn persist(&mut self, commit: &mut Commit) -> Result<(), Health> {
        while let Err(error) = commit.try_once(&mut self.connection, self.retention) {
            let may_pass = schema::may_pass(&error);
            let error = schema::advise(error);
            let why = format!("the server cannot write its database: {error:#}");
            if !may_pass {
                tracing::error!("{why}");
                return Err(Health::Dead(format!("{why}. {WAITING_ARE_LOST}")));
            }
            if self.is_closing.load(Ordering::Relaxed) || self.health.is_closed() {
                return Err(Health::Closed(Some(format!("{why}. {WAITING_ARE_LOST}"))));
            }
            if self.is_working() {
                tracing::error!(
                    "{why}. Results wait, and no match starts, until it can be written"
                );
                self.health.send_replace(Health::Stuck(why));
            }
            std::thread::sleep(RETRY_PAUSE);
        }
        if !self.is_working() {
            tracing::info!("the database can be written again");
            self.health.send_replace(Health::Working);
        }
        Ok(())
    }

    fn is_working(&self) -> bool {
        *self.health.borrow() == Health::Working
    }
}
