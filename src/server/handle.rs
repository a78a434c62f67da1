//! How the site reaches the running server: what it may know, the lobby, and the organiser's orders.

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
use crate::net::{Identity, Origin, Transport};
use crate::runner::Record;
use crate::spectate::{LiveMatch, LiveSummary};
use crate::store::Filter;
use crate::tournament::{Headline, ReportQuery};

const MOST_LIVE_MATCHES: usize = 8;

#[derive(Clone)]
pub struct ServerHandle {
    services: Arc<Services>,
    identity: watch::Receiver<Identity>,
    /// The one that sessions and matches run on.
    runtime: Handle,
}

/// What is going on at this moment.
#[derive(Serialize)]
pub struct Activity {
    live: Vec<LiveSummary>,
    live_count: usize,
    waiting: Vec<WaitingPlayer>,
    ports: BTreeMap<&'static str, u16>,
    /// Of the certificate on the TLS port.
    fingerprint: String,
    /// Whether they may play.
    guests: bool,
    /// Whether `/ws` is open.
    websocket: bool,
    /// Whether the web port itself speaks HTTPS, with the same certificate.
    https: bool,
}

impl ServerHandle {
    pub(super) fn new(services: Arc<Services>, identity: watch::Receiver<Identity>) -> Self {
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

    /// With the current certificate.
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
            transport.move_here()?;
            admit_from_web(&self.services, transport, origin)
        };
        if let Err((mut transport, refusal)) = admitted {
            transport.write_all(refusal.as_bytes()).await?;
            transport.shutdown().await?;
        }
        Ok(())
    }

    pub fn activity(&self) -> Activity {
        let coordinator = &self.services.coordinator;
        Activity {
            live: self
                .live_matches(&Filter::default(), MOST_LIVE_MATCHES)
                .iter()
                .map(|live| live.summary())
                .collect(),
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

    /// Where the frames of live matches are made.
    pub fn spectator_pool(&self) -> &BlockingPool {
        &self.services.spectator_pool
    }

    /// Where a stored match with so long a journal is worked on.
    pub fn replay_pool(&self, journal_bytes: usize) -> &BlockingPool {
        self.services.replay_pool(journal_bytes)
    }

    /// Works on a stored match and its journal, if there is one.
    pub async fn replay<T: Send + 'static>(
        &self,
        id: u64,
        work: impl FnOnce(Record, &str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        self.services.replay(id, work).await
    }

    /// Of all tournaments, the newest first.
    pub fn headlines(&self) -> Vec<Arc<Headline>> {
        self.services
            .coordinator
            .tournaments()
            .iter()
            .rev()
            .map(|tournament| tournament.headline())
            .collect()
    }

    /// As JSON, with one page of its fixtures. `None` if there is no such tournament.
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

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.services.metrics.report(
            &self.services.coordinator.counts(),
            self.trouble().is_none(),
        )
    }
}
