//! What every session and every match can reach.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use matchline_protocol::{Control, Name};
use parking_lot::Mutex;
use tokio::sync::{SetOnce, watch};
use tokio_util::task::TaskTracker;

use super::coordinator::{self, Coordinator, Reservations};
use super::hosting::slots::SlotPool;
use super::hosting::{Versions, WorkerTokens};
use super::metrics::Metrics;
use crate::access::Viewer;
use crate::blocking_pool::BlockingPool;
use crate::config::Config;
use crate::net::{Gate, GraceLedger, Throttle, TlsIdentity};
use crate::runner::{IdleReferees, Record, RefereePermits};
use crate::store::{Change, Folder, Reader, Writer};
use crate::uptime::Uptime;

/// A journal of at most this size is replayed in a few ms, so it need not go to the slow pool.
const SHORT_JOURNAL_BYTES: usize = 64 << 10;

/// The game lines that are held for an address are counted in blocks of this size.
pub const INPUT_BLOCK_BYTES: usize = 256 << 10;
const MOST_RESUMING: usize = 256;
const MOST_RESUMING_PER_ADDRESS: usize = 16;
/// Low, because each challenge of a hosted bot keeps a slot from the ladder and from tournaments.
const MOST_CHALLENGES_PER_ADDRESS: usize = 2;
/// An address may talk as much as this many connections.
const TALKERS_PER_ADDRESS: NonZeroU32 = NonZeroU32::new(10).unwrap();

pub struct Services {
    pub config: Config,
    pub uptime: Uptime,
    pub store: Arc<Writer>,
    pub coordinator: Arc<Coordinator>,
    pub slot_pool: Arc<SlotPool>,
    pub versions: Arc<Versions>,
    pub worker_tokens: WorkerTokens,
    /// Held while an archive is stored, so that they go in one at a time.
    pub storage_turns: tokio::sync::Mutex<()>,
    /// Held while a class is imported or a player erased.
    pub account_turns: tokio::sync::Mutex<()>,
    /// The authors whose tries wait for slots.
    pub waiting_tries: Mutex<HashSet<Name>>,
    /// The port of each listener, by the listener's name.
    pub ports: BTreeMap<&'static str, u16>,
    /// The current certificate.
    pub tls: watch::Receiver<TlsIdentity>,
    pub metrics: Metrics,
    /// For house bots that search.
    pub search_pool: BlockingPool,
    /// For spectators of live matches.
    pub spectator_pool: BlockingPool,
    /// For building the rules that players ask for.
    pub settings_pool: BlockingPool,
    /// For checking the archives that are handed in.
    pub upload_pool: BlockingPool,
    replay_pool: BlockingPool,
    /// For long matches, so that nothing quick waits behind them.
    long_replay_pool: BlockingPool,
    pub referee_permits: RefereePermits,
    pub idle_referees: IdleReferees,
    pub registrations: Throttle,
    pub failed_logins: Throttle,
    /// For talk, and for challenges to people.
    pub talk_throttle: Throttle,
    pub uploads: DefaultKeyedRateLimiter<Name>,
    pub grace_ledger: Arc<GraceLedger>,
    /// For all connections but the web's.
    pub connection_gate: Arc<Gate>,
    /// For connections past those limits, while they may resume a session or are being refused.
    pub resuming_gate: Arc<Gate>,
    pub house_gate: Arc<Gate>,
    /// For seats in the public queues and matches of games from folders.
    pub folder_seat_gate: Arc<Gate>,
    pub challenge_gate: Arc<Gate>,
    pub input_gate: Arc<Gate>,
    /// The tasks of sessions, and of connections that are being closed. A stopping server waits a
    /// moment for them.
    pub session_tasks: TaskTracker,
    /// Set when the server is told to stop.
    pub signalled_at: SetOnce<Instant>,
}

impl Services {
    pub fn open(
        config: Config,
        folder: &Folder,
        ports: BTreeMap<&'static str, u16>,
        tls: watch::Receiver<TlsIdentity>,
    ) -> anyhow::Result<(Arc<Self>, Reservations)> {
        let uptime = Uptime::start()?;
        let store = Arc::new(Writer::open(folder, config.retention)?);
        for game in config.catalogue.games() {
            store.submit(Change::Game(game.name));
        }
        let reader = Reader::open(&folder.path)?;
        let sandbox_settings = config.hosting.sandbox_settings(config.data());
        let slot_pool = SlotPool::new(sandbox_settings, folder.path.clone(), uptime.clone());
        let versions = Arc::new(Versions::new(reader.hosted_bots()?, store.clone()));
        let worker_tokens = WorkerTokens::new(reader.worker_token_hashes()?, store.clone());
        let (coordinator, reservations) = coordinator::open(
            &config,
            &reader,
            store.clone(),
            uptime.clone(),
            slot_pool.clone(),
            versions.clone(),
        )?;
        let limits = &config.limits;
        let gate = |what, most, most_per_address| {
            Gate::new(what, most, most_per_address, limits.exempt_loopback)
        };
        let address_gate = |what, most_per_address| gate(what, usize::MAX, most_per_address);
        let throttle = |what, quota| Throttle::new(what, quota, limits.exempt_loopback);
        let input_blocks = limits
            .input_megabytes_per_address
            .saturating_mul((1 << 20) / INPUT_BLOCK_BYTES);
        let registrations = Quota::per_hour(limits.registrations_per_hour);
        let failed_logins = Quota::per_minute(limits.failed_logins_per_minute);
        let lines_per_talker = config.chat.lines_per_minute;
        let talk = Quota::per_minute(lines_per_talker.saturating_mul(TALKERS_PER_ADDRESS));
        let services = Self {
            uptime,
            store,
            coordinator,
            slot_pool,
            versions,
            worker_tokens,
            storage_turns: Default::default(),
            account_turns: Default::default(),
            waiting_tries: Default::default(),
            ports,
            tls,
            metrics: Metrics::default(),
            search_pool: BlockingPool::new(config.house.threads),
            spectator_pool: BlockingPool::single(),
            settings_pool: BlockingPool::single(),
            upload_pool: BlockingPool::single(),
            replay_pool: BlockingPool::single(),
            long_replay_pool: BlockingPool::single(),
            referee_permits: RefereePermits::new(limits.referees),
            idle_referees: IdleReferees::default(),
            registrations: throttle("registrations", registrations),
            failed_logins: throttle("failed logins", failed_logins),
            talk_throttle: throttle("talk", talk),
            uploads: RateLimiter::keyed(Quota::per_hour(config.hosting.uploads_per_hour)),
            grace_ledger: GraceLedger::new(limits.grace),
            connection_gate: gate(
                "connections",
                limits.connections,
                limits.connections_per_address,
            ),
            resuming_gate: gate(
                "resuming connections",
                MOST_RESUMING,
                MOST_RESUMING_PER_ADDRESS,
            ),
            house_gate: address_gate("house matches", limits.house_matches_per_address),
            folder_seat_gate: address_gate(
                "seats in games from folders",
                limits.folder_seats_per_address,
            ),
            challenge_gate: address_gate("challenges", MOST_CHALLENGES_PER_ADDRESS),
            input_gate: address_gate("input", input_blocks),
            session_tasks: TaskTracker::new(),
            signalled_at: SetOnce::new(),
            config,
        };
        Ok((Arc::new(services), reservations))
    }

    /// Fails while the store cannot write, so that no more changes pile up behind it.
    pub fn check_storage(&self) -> Result<(), Control> {
        let Some(trouble) = self.store.trouble() else {
            return Ok(());
        };
        let advice = format!("{trouble}; tell the organiser");
        Err(Control::error("storage", advice))
    }

    /// Runs `work` on a stored match and its journal. Returns `None` if there is no such match, and
    /// fails unless the viewer may see all of it.
    /// Only one long journal is unpacked at a time.
    pub async fn replay<T: Send + 'static>(
        &self,
        id: u64,
        viewer: &Viewer,
        work: impl FnOnce(Record, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        let viewer = viewer.clone();
        let find = move |reader: &Reader| {
            let Some(record) = reader.record(id)? else {
                return Ok(None);
            };
            record.ensure_open_to(&viewer)?;
            let short_journal = reader.short_journal(id, SHORT_JOURNAL_BYTES)?;
            Ok(Some((record, short_journal)))
        };
        let Some((record, short_journal)) = self.read(find).await? else {
            return Ok(None);
        };
        let pool = self.replay_pool(short_journal.as_ref().map_or(usize::MAX, String::len));
        let folder = self.config.data().to_owned();
        let job = move || match short_journal {
            Some(journal) => work(record, &journal),
            None => work(record, &Reader::open(&folder)?.journal(id)?),
        };
        pool.run(job)
            .await
            .context("the server failed; its log says how")?
            .map(Some)
    }

    /// The pool for work on a stored match whose journal has this size.
    pub fn replay_pool(&self, journal_bytes: usize) -> &BlockingPool {
        if journal_bytes <= SHORT_JOURNAL_BYTES {
            &self.replay_pool
        } else {
            &self.long_replay_pool
        }
    }

    /// Reads the database, off the network threads.
    pub async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Reader) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let folder = self.config.data().to_owned();
        self.replay_pool
            .run(move || query(&Reader::open(&folder)?))
            .await
            .context("the server failed; its log says how")?
    }
}
