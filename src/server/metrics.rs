//! Figures for Prometheus. Nothing is counted before a match ends, since a fault during a night of
//! Mafia would give a role away.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::coordinator::ServerCounts;
use crate::access::MatchAccess;
use crate::games::Outcome;
use crate::hosting::Load;

#[derive(Default)]
pub struct Metrics {
    matches: Family<[(&'static str, String); 2], Counter>,
    faults: Family<[(&'static str, &'static str); 2], Counter>,
}

impl Metrics {
    /// `access` is a visitor's, since anyone may read the figures.
    pub fn count(&self, game: &'static str, outcome: &Outcome, access: MatchAccess) {
        let (reason, placings) = match access {
            MatchAccess::Hidden => ("private", &[][..]),
            MatchAccess::ResultOnly => ("sealed", &outcome.placings[..]),
            MatchAccess::Whole => (outcome.reason.as_str(), &outcome.placings[..]),
        };
        self.matches
            .get_or_create(&[("game", game.into()), ("reason", reason.into())])
            .inc();
        for fault in placings.iter().filter_map(|placing| placing.fault) {
            self.faults
                .get_or_create(&[("game", game), ("fault", fault.word())])
                .inc();
        }
    }

    /// Returns all the figures, in the OpenMetrics text format.
    pub fn report(&self, counts: &ServerCounts, is_store_writable: bool) -> String {
        let mut registry = Registry::with_prefix("matchline");
        registry.register("matches", "Matches that have ended", self.matches.clone());
        registry.register(
            "faults",
            "Faults in matches that have ended",
            self.faults.clone(),
        );
        let mut gauge = |name: &str, help: &str, value: usize| {
            registry.register(name, help, ConstGauge::new(value as i64));
        };
        gauge(
            "connections",
            "Open lobby and game connections",
            counts.connections,
        );
        gauge(
            "waiting_players",
            "Players waiting for a match",
            counts.waiting_players,
        );
        gauge("live_matches", "Matches in progress", counts.live_matches);
        let Load {
            slots,
            busy,
            wanted,
        } = counts.slots;
        gauge("slots", "Slots for hosted bots that are connected", slots);
        gauge("slots_busy", "Slots that run a bot or a build", busy);
        gauge(
            "slots_wanted",
            "Slots that the tournaments, builds and challenges that wait would take",
            wanted,
        );
        gauge(
            "store_writable",
            "1 unless the database cannot be written",
            is_store_writable.into(),
        );
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}
