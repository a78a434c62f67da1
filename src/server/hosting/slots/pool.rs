//! All the slots that are connected, and the claims on them. Claims and slots are guards.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::connection::{SlotConnection, Source};
use super::run::RemoteRun;
use crate::hosting::{
    ClaimId, Language, Load, Priority, SandboxSettings, Scheduler, SlotId, Task, ToWorker,
    languages_of,
};
use crate::uptime::Uptime;

pub struct SlotPool {
    pub settings: SandboxSettings,
    data: PathBuf,
    uptime: Uptime,
    runtime: Handle,
    state: Mutex<PoolState>,
}

#[derive(Default)]
struct PoolState {
    scheduler: Scheduler,
    connections: HashMap<SlotId, Arc<SlotConnection>>,
    /// Where each slot's worker is.
    places: HashMap<SlotId, String>,
    /// What the slots that are given out are used for, where a player is concerned.
    uses: HashMap<SlotId, Vec<SlotUse>>,
    askers: HashMap<ClaimId, oneshot::Sender<Vec<Slot>>>,
    last_id: u64,
}

#[derive(PartialEq)]
pub enum SlotUse {
    /// It runs this player's bot in a match.
    Bot(Name),
    /// This player has asked for the match, to try a bot out.
    TryOf(Name),
}

/// The slots at one address.
#[derive(Serialize)]
pub struct WorkerPlace {
    place: String,
    slots: usize,
}

/// While a claim exists, no claim of a lower priority gets slots. Dropping it withdraws its
/// request.
pub struct Claim {
    pool: Arc<SlotPool>,
    id: ClaimId,
    priority: Priority,
}

/// The slots that a request has been given.
pub type Grant = oneshot::Receiver<Vec<Slot>>;

/// Dropping it frees the slot for other work.
pub struct Slot {
    pool: Arc<SlotPool>,
    id: SlotId,
    connection: Arc<SlotConnection>,
}

impl SlotPool {
    pub fn new(settings: SandboxSettings, data: PathBuf, uptime: Uptime) -> Arc<Self> {
        Arc::new(Self {
            settings,
            data,
            uptime,
            runtime: Handle::current(),
            state: Mutex::default(),
        })
    }

    /// Takes a slot into the pool until its connection ends, or is `revoked`. `place` says where it
    /// is, for the log.
    pub fn connect(
        self: &Arc<Self>,
        stream: impl AsyncRead + AsyncWrite + Send + 'static,
        place: String,
        revoked: CancellationToken,
    ) {
        let (id, connection, outgoing) = self.change(|state| {
            let (connection, outgoing) =
                SlotConnection::new(revoked.child_token(), self.uptime.now());
            let expose = self.settings.expose.clone();
            connection.order(ToWorker::Survey { expose });
            state.last_id += 1;
            state.connections.insert(state.last_id, connection.clone());
            state.places.insert(state.last_id, place.clone());
            state.scheduler.add_slot(state.last_id);
            (state.last_id, connection, outgoing)
        });
        tracing::info!(slot = id, place, "a slot has joined");
        let pool = self.clone();
        self.runtime.spawn(async move {
            let retire = || pool.change_slot(id, Scheduler::retire_slot);
            let why = connection
                .exchange_messages(stream, outgoing, &pool.uptime, &pool.data, retire)
                .await;
            pool.change_slot(id, Scheduler::remove_slot);
            tracing::info!(slot = id, place, "a slot has left: {why}");
        });
    }

    /// What the workers that are connected have said they have.
    pub fn languages(&self) -> Vec<Language> {
        let state = self.state.lock();
        let connections = state.connections.values();
        languages_of(connections.filter_map(|connection| connection.toolchains.get()))
    }

    pub fn claim(self: &Arc<Self>, priority: Priority) -> Claim {
        let mut state = self.state.lock();
        state.last_id += 1;
        Claim {
            pool: self.clone(),
            id: state.last_id,
            priority,
        }
    }

    /// How many slots take work.
    pub fn capacity(&self) -> usize {
        self.state.lock().scheduler.capacity()
    }

    pub fn load(&self) -> Load {
        self.state.lock().scheduler.load()
    }

    pub fn places(&self) -> Vec<WorkerPlace> {
        let mut counts = BTreeMap::new();
        for place in self.state.lock().places.values() {
            *counts.entry(place.clone()).or_default() += 1;
        }
        let place = |(place, slots)| WorkerPlace { place, slots };
        counts.into_iter().map(place).collect()
    }

    pub fn has_use(&self, wanted: &SlotUse) -> bool {
        self.state
            .lock()
            .uses
            .values()
            .flatten()
            .any(|it| it == wanted)
    }

    fn change_slot(self: &Arc<Self>, id: SlotId, change: fn(&mut Scheduler, SlotId)) {
        self.change(|state| {
            change(&mut state.scheduler, id);
            if !state.scheduler.has_slot(id)
                && let Some(connection) = state.connections.remove(&id)
            {
                state.places.remove(&id);
                connection.closing.cancel();
            }
        });
    }

    /// Makes a change, and grants the requests that can then be met.
    fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut PoolState) -> T) -> T {
        let mut state = self.state.lock();
        let outcome = change(&mut state);
        let mut grants = Vec::new();
        while let Some((claim, ids)) = state.scheduler.poll_grant() {
            let slot = |id| Slot {
                pool: self.clone(),
                id,
                connection: state.connections[&id].clone(),
            };
            let slots: Vec<_> = ids.into_iter().map(slot).collect();
            grants.push((state.askers.remove(&claim), slots));
        }
        // Slots that nobody takes are dropped, and that needs the lock.
        drop(state);
        for (asker, slots) in grants {
            if let Some(asker) = asker {
                let _ = asker.send(slots);
            }
        }
        outcome
    }
}

impl Claim {
    /// Replaces any earlier request. `backlog` is how many slots all of the claimant's waiting work
    /// would take.
    pub fn ask(&self, need: usize, backlog: usize) -> Grant {
        let (asker, grant) = oneshot::channel();
        self.pool.change(|state| {
            state.askers.insert(self.id, asker);
            state
                .scheduler
                .request(self.id, self.priority, need, backlog);
        });
        grant
    }

    /// Changes the backlog without moving the request to the back of the queue.
    pub fn set_backlog(&self, backlog: usize) {
        let mut state = self.pool.state.lock();
        state.scheduler.set_backlog(self.id, backlog);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.pool.change(|state| {
            state.askers.remove(&self.id);
            state.scheduler.drop_claim(self.id);
        });
    }
}

impl Slot {
    /// The note lasts until the slot is dropped.
    pub fn note_use(&self, slot_use: SlotUse) {
        let mut state = self.pool.state.lock();
        state.uses.entry(self.id).or_default().push(slot_use);
    }

    pub fn start(&self, source: Source, task: Task) -> RemoteRun {
        self.start_with(source, task, self.settings().clone())
    }

    pub fn start_match(&self, digest: String, bot_seed: u64) -> RemoteRun {
        let settings = SandboxSettings {
            bot_seed,
            ..self.settings().clone()
        };
        self.start_with(Source::Stored(digest), Task::Play, settings)
    }

    fn start_with(&self, source: Source, task: Task, settings: SandboxSettings) -> RemoteRun {
        RemoteRun::start(
            &self.connection,
            source,
            task,
            settings,
            self.pool.uptime.now(),
        )
    }

    /// Those of all the workers.
    pub fn languages(&self) -> Vec<Language> {
        self.pool.languages()
    }

    pub fn settings(&self) -> &SandboxSettings {
        &self.pool.settings
    }

    /// When its worker said that it is leaving, or else was lost.
    pub fn leaving_since(&self) -> Option<Instant> {
        self.connection.leaving_since.get().copied()
    }

    pub fn silence(&self, now: Instant) -> Duration {
        self.connection.silence(now)
    }

    /// How long the bot in the slot has waited while its core ran other programs.
    pub fn crowded(&self) -> Duration {
        self.connection.crowded()
    }

    /// The total time for which the slot's worker has seemed frozen while it had a run.
    pub fn stalled(&self, now: Instant) -> Duration {
        self.connection.stalled(now)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.pool.state.lock().uses.remove(&self.id);
        self.pool.change_slot(self.id, Scheduler::release_slot);
    }
}
