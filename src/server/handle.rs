//! How the site reaches the running server: its live state, the lobby, and the organiser's orders.

use std::collections::BTreeMap;
use std::sync::Arc;

use matchline_protocol::Name;
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::runtime::Handle;
use tokio_rustls::TlsAcceptor;

use super::coordinator::WaitingPlayer;
use super::hosting::slots::WorkerPlace;
use super::listen::admit_from_web;
use super::organiser::Organiser;
use super::services::Services;
use crate::access::{Identity, TournamentAccess, Viewer};
use crate::blocking_pool::BlockingPool;
use crate::config::Config;
use crate::hosting::{Language, Load};
use crate::net::{Origin, Transport};
use crate::runner::Record;
use crate::secret::{Credential, SecretHash};
use crate::spectate::{LiveMatch, LiveSummary};
use crate::store::{Change, Filter};
use crate::tournament::{Headline, ReportQuery, Snapshot};

const MOST_LIVE_MATCHES: usize = 8;

#[derive(Clone)]
pub struct ServerHandle {
    pub(super) services: Arc<Services>,
    /// The runtime that sessions and matches run on.
    pub(super) runtime: Handle,
}

/// What is going on at this moment.
#[derive(Serialize)]
pub struct Activity {
    live: Vec<LiveSummary>,
    live_count: usize,
    waiting: Vec<WaitingPlayer>,
    ports: BTreeMap<&'static str, u16>,
    /// The fingerprint of the certificate on the TLS port.
    fingerprint: String,
    /// Whether guests may play.
    guests: bool,
    /// Whether `/ws` is open.
    websocket: bool,
    /// Whether the web port speaks only HTTPS.
    https: bool,
}

#[derive(Serialize)]
pub struct Workers {
    #[serde(flatten)]
    load: Load,
    places: Vec<WorkerPlace>,
}

impl ServerHandle {
    pub(super) fn new(services: Arc<Services>) -> Self {
        Self {
            services,
            runtime: Handle::current(),
        }
    }

    pub fn organiser(&self) -> Organiser {
        Organiser::new(self.services.clone(), self.runtime.clone())
    }

    pub fn config(&self) -> &Config {
        &self.services.config
    }

    /// An acceptor with the current certificate.
    pub fn tls_acceptor(&self) -> TlsAcceptor {
        self.services.tls.borrow().acceptor.clone()
    }

    /// Hands a connection over to the lobby, with the lobby's limits. An error means that it is
    /// closed.
    pub async fn admit(
        &self,
        mut transport: Box<dyn Transport>,
        origin: Origin,
        credential: Option<Credential>,
    ) -> std::io::Result<()> {
        let admitted = {
            let _context = self.runtime.enter();
            if let Some(socket) = transport.socket() {
                socket.move_here()?;
            }
            admit_from_web(&self.services, transport, origin, credential)
        };
        if let Err(mut refused) = admitted {
            refused
                .transport
                .write_all(refused.lines.as_bytes())
                .await?;
            refused.transport.shutdown().await?;
        }
        Ok(())
    }

    pub fn identify(&self, credential: Credential) -> Option<Identity> {
        self.services.coordinator.identify(credential)
    }

    pub fn viewer(&self, identity: Option<Identity>) -> Viewer {
        self.services.coordinator.viewer(identity)
    }

    /// Begins a session with a token or a link's secret, and returns the session's secret.
    pub async fn sign_in(&self, secret: &str) -> Option<(Identity, String)> {
        let session = self.services.coordinator.sign_in(secret)?;
        self.await_store().await;
        Some(session)
    }

    pub async fn sign_out(&self, session: SecretHash) {
        self.services.coordinator.sign_out(session);
        self.await_store().await;
    }

    /// A full disk must not keep an organiser out, so this does not wait for it.
    async fn await_store(&self) {
        let mut barrier = self.services.store.submit(Change::Barrier);
        let _ = barrier.stored_or_stuck().await;
    }

    pub fn workers(&self) -> Workers {
        Workers {
            load: self.services.slot_pool.load(),
            places: self.services.slot_pool.places(),
        }
    }

    /// `None` if the server hosts no bots.
    pub fn languages(&self) -> Option<Vec<Language>> {
        let slots = self.config().hosting.slots;
        slots.map(|_| self.services.slot_pool.languages())
    }

    pub fn activity(&self, viewer: &Viewer) -> Activity {
        let coordinator = &self.services.coordinator;
        let live = self.live_matches(&Filter::default(), viewer, MOST_LIVE_MATCHES);
        Activity {
            live: live.iter().map(|live| live.summary()).collect(),
            live_count: coordinator.live_count(viewer),
            waiting: coordinator.waiting_players(),
            ports: self.services.ports.clone(),
            fingerprint: self.services.tls.borrow().fingerprint.to_string(),
            guests: self.config().accounts.allows_guests(),
            websocket: self.config().has_websocket(),
            https: self.config().web.https,
        }
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.services.coordinator.live_match(id)
    }

    /// The newest first.
    pub fn live_matches(
        &self,
        filter: &Filter,
        viewer: &Viewer,
        limit: usize,
    ) -> Vec<Arc<LiveMatch>> {
        self.services
            .coordinator
            .live_matches(filter, viewer, limit)
    }

    /// The pool that makes the frames of live matches.
    pub fn spectator_pool(&self) -> &BlockingPool {
        &self.services.spectator_pool
    }

    /// The pool for work on a stored match whose journal has this size.
    pub fn replay_pool(&self, journal_bytes: usize) -> &BlockingPool {
        self.services.replay_pool(journal_bytes)
    }

    /// Runs `work` on a stored match and its journal. Returns `None` if there is no such match.
    pub async fn replay<T: Send + 'static>(
        &self,
        id: u64,
        viewer: &Viewer,
        work: impl FnOnce(Record, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        self.services.replay(id, viewer, work).await
    }

    /// The newest first.
    pub fn headlines(&self, viewer: &Viewer) -> Vec<Arc<Headline>> {
        self.services.coordinator.headlines(viewer)
    }

    /// Returns a tournament's report as JSON, with one page of its fixtures, or `None` if there is
    /// no such tournament.
    pub async fn tournament(
        &self,
        name: &Name,
        access: TournamentAccess,
        query: ReportQuery,
    ) -> anyhow::Result<Option<String>> {
        let Ok(tournament) = self.services.coordinator.tournament(name) else {
            return Ok(None);
        };
        let slots = self.services.slot_pool.capacity();
        let describe = move |snapshot: &Snapshot| {
            let mut report = match access {
                TournamentAccess::Hidden => return Ok(None),
                TournamentAccess::OwnPart(player) => snapshot.own_report(&player, query),
                TournamentAccess::Whole => snapshot.report(&query),
            };
            let wanted = snapshot.tournament.slots_wanted();
            report.awaits_workers = wanted.is_some_and(|wanted| wanted.for_next_match > slots);
            Ok(Some(serde_json::to_string(&report)?))
        };
        tournament.read_snapshot(describe).await
    }

    /// Why the server cannot do its work, if that is so.
    pub fn trouble(&self) -> Option<String> {
        self.services.store.trouble()
    }

    /// The metrics, in the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        let counts = self.services.coordinator.counts();
        let is_store_writable = self.trouble().is_none();
        self.services.metrics.report(&counts, is_store_writable)
    }
}
