//! The state that connections share. Its lock is taken between matches, never for a move.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use governor::Quota;
use matchline_protocol::Control;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use super::accounts::Accounts;
use super::director::Director;
use super::host;
use super::inbox::BLOCKS_IN_A_MEGABYTE;
use super::metrics::Metrics;
use super::roster::{Message, Roster};
use crate::config::Config;
use crate::lanes::Lanes;
use crate::lobby::{Event, Lobby, Pairing, Policy};
use crate::net::{Gate, Throttle};
use crate::runner::Record;
use crate::spectate::LiveMatch;
use crate::store::{Folder, Reader, Writer};

pub struct Hub {
    pub config: Config,
    pub store: Writer,
    pub director: Director,
    /// By listener.
    pub ports: BTreeMap<&'static str, u16>,
    pub metrics: Metrics,
    /// For house bots that search.
    pub thinkers: Lanes,
    /// For spectators of live matches, and of stored ones.
    pub spectating: Lanes,
    pub replaying: Lanes,
    pub registrations: Throttle,
    pub failed_logins: Throttle,
    /// For all connections but the web's.
    pub gate: Arc<Gate>,
    pub house_gate: Arc<Gate>,
    pub input_gate: Arc<Gate>,
    pub matches: TaskTracker,
    /// Connections outside a match, and those being closed.
    pub sessions: TaskTracker,
    state: Mutex<State>,
}

pub struct State {
    pub roster: Roster,
    pub accounts: Accounts,
    pub closing: bool,
    pub running: BTreeMap<u64, Arc<LiveMatch>>,
    pub last_match: u64,
    lobby: Lobby,
}

impl Hub {
    pub fn open(config: Config, folder: &Folder, ports: BTreeMap<&'static str, u16>) -> anyhow::Result<Arc<Self>> {
        let (store, reader, limits) =
            (Writer::open(folder, config.retention)?, Reader::open(&folder.path)?, &config.limits);
        let policy = Policy {
            house_after: config.house.after.0,
            most_rooms: limits.rooms,
            most_house_matches: limits.house_matches,
        };
        let state = State {
            roster: Roster::default(),
            accounts: Accounts::load(&reader)?,
            closing: false,
            running: BTreeMap::new(),
            last_match: reader.last_match()?,
            lobby: Lobby::new(config.public_rules()?, policy),
        };
        let tournaments =
            reader.tournament_names()?.iter().map(|name| reader.tournament(name)).collect::<anyhow::Result<_>>()?;
        let (director, errands) = Director::new();
        let hub = Arc::new(Self {
            store,
            director,
            ports,
            metrics: Metrics::default(),
            thinkers: Lanes::new(config.house.threads),
            spectating: Lanes::single(),
            replaying: Lanes::single(),
            gate: Gate::new("connections", limits.connections, limits.connections_per_address, limits.exempt_loopback),
            house_gate: Gate::new(
                "house matches",
                usize::MAX,
                limits.house_matches_per_address,
                limits.exempt_loopback,
            ),
            input_gate: Gate::new(
                "input",
                usize::MAX,
                limits.input_megabytes_per_address.saturating_mul(BLOCKS_IN_A_MEGABYTE),
                limits.exempt_loopback,
            ),
            registrations: Throttle::new(
                "registrations",
                Quota::per_hour(limits.registrations_per_hour),
                limits.exempt_loopback,
            ),
            failed_logins: Throttle::new(
                "failed logins",
                Quota::per_minute(limits.failed_logins_per_minute),
                limits.exempt_loopback,
            ),
            matches: TaskTracker::new(),
            sessions: TaskTracker::new(),
            state: Mutex::new(state),
            config,
        });
        errands.run(hub.clone(), tournaments)?;
        Ok(hub)
    }

    /// Refuses what would only add to the pile of things that cannot be stored.
    pub fn check_storage(&self) -> Result<(), Control> {
        self.store
            .trouble()
            .map_or(Ok(()), |trouble| Err(Control::error("storage", format!("{trouble}; tell the organiser"))))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Does something to the lobby, and carries out what the lobby then decides.
    pub fn with_lobby<T>(self: &Arc<Self>, act: impl FnOnce(&mut Lobby, Instant) -> T) -> T {
        let mut state = self.state();
        let result = act(&mut state.lobby, Instant::now());
        while let Some(event) = state.lobby.poll_event() {
            match event {
                Event::Count { ticket, game, waiting, seats } => {
                    state.roster.send(ticket.connection, Message::queued(ticket, game, waiting, seats));
                }
                Event::Paired(pairing) => self.call_players(&state, pairing),
            }
        }
        result
    }

    pub fn call_players(self: &Arc<Self>, state: &State, pairing: Pairing) {
        let call = |ticket: &crate::lobby::Ticket| {
            let (handover, arrival) = oneshot::channel();
            state.roster.send(ticket.id.connection, Message::Seated(ticket.id, handover));
            arrival
        };
        let arrivals = pairing.tickets().map(call).collect();
        self.matches.spawn(host::host(self.clone(), pairing, arrivals));
    }

    /// Works on a stored match and its journal, if there is one. Only one journal is unpacked at a time.
    pub async fn replay<T: Send + 'static>(
        &self,
        id: u64,
        work: impl FnOnce(Record, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        let folder = self.config.data().to_owned();
        let job = move || {
            let reader = Reader::open(&folder)?;
            reader.record(id)?.map(|record| work(record, &reader.journal(id)?)).transpose()
        };
        self.replaying.run(job).await.context("the server failed; its log says how")?
    }

    /// Returns how many matches are still running.
    pub fn stop_pairing(&self) -> usize {
        let mut state = self.state();
        state.closing = true;
        state.roster.broadcast(|| Message::Closing);
        self.matches.close();
        state.running.len()
    }

    pub fn abort(&self) {
        self.state().roster.broadcast(|| Message::Abort);
        self.sessions.close();
    }
}
