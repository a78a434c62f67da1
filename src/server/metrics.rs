//! Figures for Prometheus. Nothing is counted before a match ends, since a fault at night would give a role away.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::hub::Hub;
use super::roster::Activity;
use crate::games::Outcome;

#[derive(Default)]
pub struct Metrics {
    matches: Family<[(&'static str, String); 2], Counter>,
    faults: Family<[(&'static str, &'static str); 2], Counter>,
}

impl Metrics {
    pub fn count(&self, game: &'static str, outcome: &Outcome) {
        self.matches.get_or_create(&[("game", game.into()), ("reason", outcome.reason.clone())]).inc();
        for fault in outcome.placings.iter().filter_map(|placing| placing.fault) {
            self.faults.get_or_create(&[("game", game), ("fault", fault.word())]).inc();
        }
    }
}

impl Hub {
    /// In the OpenMetrics text format.
    pub fn report_metrics(&self) -> String {
        let (mut registry, mut text) = (Registry::with_prefix("matchline"), String::new());
        registry.register("matches", "Matches that have ended", self.metrics.matches.clone());
        registry.register("faults", "Faults in matches that have ended", self.metrics.faults.clone());
        let state = self.state();
        let waiting = state.roster.entries().filter(|entry| matches!(entry.activity, Activity::Waiting { .. })).count();
        for (name, help, value) in [
            ("connections", "Open lobby and game connections", state.roster.entries().count()),
            ("waiting_players", "Players waiting for a match", waiting),
            ("live_matches", "Matches in progress", state.running.len()),
            ("store_writable", "1 unless the database cannot be written", self.store.trouble().is_none().into()),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        drop(state);
        let _ = encode(&mut text, &registry);
        text
    }
}
