//! How the site reaches the running server: its live state, the lobby, and the organiser's orders.

use std::collections::BTreeMap;
use std::sync::Arc;

use matchline_protocol::Name;
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

use super::coordinator::WaitingPlayer;
use super::listen::admit_from_web;
use super::organiser::Organiser;
use super::services::Services;
use crate::blocking_pool::BlockingPool;
use crate::config::Config;
use crate::hosting::Language;
use crate::net::{Origin, TlsIdentity, Transport};
use crate::runner::{MatchSummary, Record};
use crate::spectate::{LiveMatch, LiveSummary};
use crate::store::Filter;
use crate::tournament::{Headline, ReportQuery};

const MOST_LIVE_MATCHES: usize = 8;

#[derive(Clone)]
pub struct ServerHandle {
    services: Arc<Services>,
    identity: watch::Receiver<TlsIdentity>,
    /// The runtime that sessions and matches run on.
    runtime: Handle,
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
    /// Whether the web port itself speaks HTTPS, with the same certificate.
    https: bool,
}

impl ServerHandle {
    pub(super) fn new(services: Arc<Services>, identity: watch::Receiver<TlsIdentity>) -> Self {
        Self {
            services,
            identity,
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
        self.identity.borrow().acceptor.clone()
    }

    /// Hands a connection over to the lobby, with the lobby's limits. An error means that it is
    /// closed.
    pub async fn admit(
        &self,
        mut transport: Box<dyn Transport>,
        origin: Origin,
    ) -> std::io::Result<()> {
        let admitted = {
            let _context = self.runtime.enter();
            if let Some(socket) = transport.socket() {
                socket.move_here()?;
            }
            admit_from_web(&self.services, transport, origin)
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

    /// `None` if the server hosts no bots.
    pub fn languages(&self) -> Option<Vec<Language>> {
        let slots = self.config().hosting.slots;
        slots.map(|_| self.services.slot_pool.languages())
    }

    pub fn activity(&self) -> Activity {
        let coordinator = &self.services.coordinator;
        let live = self.live_matches(&Filter::default(), MOST_LIVE_MATCHES);
        Activity {
            live: live.iter().map(|live| live.summary()).collect(),
            live_count: coordinator.live_count(),
            waiting: coordinator.waiting_players(),
            ports: self.services.ports.clone(),
            fingerprint: self.identity.borrow().fingerprint.clone(),
            guests: self.config().accounts.guests,
            websocket: self.config().has_websocket(),
            https: self.config().web.https,
        }
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.services.coordinator.live_match(id)
    }

    /// The newest first.
    pub fn live_matches(&self, filter: &Filter, limit: usize) -> Vec<Arc<LiveMatch>> {
        self.services.coordinator.live_matches(filter, limit)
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
        work: impl FnOnce(Record, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        self.services.replay(id, work).await
    }

    /// Stored matches as anyone may see them.
    pub fn summaries(&self, records: &[Record]) -> Vec<MatchSummary> {
        let sealed = self.sealed_tournaments();
        let summary = |record: &Record| match &record.tournament {
            Some(name) if sealed.contains(name) => record.sealed_summary(),
            _ => record.summary(),
        };
        records.iter().map(summary).collect()
    }

    pub fn sealed_tournaments(&self) -> Vec<Name> {
        let headlines = self.headlines();
        let sealed = headlines.iter().filter(|headline| headline.sealed);
        sealed.map(|headline| headline.plan.name.clone()).collect()
    }

    /// The headlines of all tournaments, the newest first.
    pub fn headlines(&self) -> Vec<Arc<Headline>> {
        let tournaments = self.services.coordinator.tournaments();
        let newest_first = tournaments.iter().rev();
        newest_first.map(|handle| handle.headline()).collect()
    }

    /// Returns a tournament's report as JSON, with one page of its fixtures, or `None` if there is
    /// no such tournament.
    pub async fn tournament(
        &self,
        name: &Name,
        query: ReportQuery,
    ) -> anyhow::Result<Option<String>> {
        let Ok(tournament) = self.services.coordinator.tournament(name) else {
            return Ok(None);
        };
        tournament.describe(query).await.map(Some)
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
