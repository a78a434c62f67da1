//! Who is here and what is being played, for `who` and for the site.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::hub::Hub;
use super::roster::Activity;
use crate::spectate::LiveMatch;
use crate::store::Filter;

/// Keeps the answers readable, and cheap on a full server.
const MOST_LISTED: usize = 100;
const MOST_MATCHES: usize = 8;

impl Hub {
    /// Players in a match are listed as it began: who has dropped out of it since may be a secret.
    pub fn who(&self) -> String {
        let state = self.state();
        let outside = state.roster.entries().filter_map(|entry| match (entry.name.as_ref()?, entry.activity) {
            (name, Activity::Idle) => Some(format!("{name} is in the lobby{}", distance(entry.round_trip()))),
            (name, Activity::Waiting { game, place }) => {
                Some(format!("{name} waits for {game} in {place}{}", distance(entry.round_trip())))
            }
            (_, Activity::Playing) => None,
        });
        let playing = state.running.values().flat_map(|live| {
            live.players.iter().zip(&live.round_trips).map(move |(name, &trip)| {
                format!("{name} plays {} in match {}{}", live.rules.game.name, live.id, distance(trip))
            })
        });
        let mut lines: Vec<_> = outside.chain(playing).take(MOST_LISTED + 1).collect();
        lines.iter_mut().skip(MOST_LISTED).for_each(|last| *last = "... and more".into());
        lines.extend(lines.is_empty().then(|| "Nobody has logged in or is playing.".into()));
        lines.join("\n")
    }

    pub fn activity(&self) -> Value {
        let live: Value =
            self.live_matches(&Filter::default(), MOST_MATCHES).iter().map(|live| live.to_json()).collect();
        let state = self.state();
        let waiting = state.roster.entries().filter_map(|entry| match entry.activity {
            Activity::Waiting { game, place } => Some(json!({ "name": entry.name, "game": game, "place": place })),
            _ => None,
        });
        let (live_count, waiting) = (state.running.len(), waiting.take(MOST_LISTED).collect::<Value>());
        json!({ "live": live, "live_count": live_count, "waiting": waiting, "ports": self.ports })
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.state().running.get(&id).cloned()
    }

    /// The newest first.
    pub fn live_matches(&self, filter: &Filter, limit: usize) -> Vec<Arc<LiveMatch>> {
        let fits = |live: &&Arc<LiveMatch>| {
            filter.game.is_none_or(|game| game == live.rules.game.name)
                && filter.player.as_ref().is_none_or(|player| live.players.contains(player))
                && (filter.tournament.is_none() || filter.tournament == live.tournament)
        };
        let state = self.state();
        let earlier = state.running.range(..filter.before.unwrap_or(u64::MAX)).map(|(_, live)| live);
        earlier.rev().filter(fits).take(limit).cloned().collect()
    }
}

fn distance(round_trip: Option<Duration>) -> String {
    round_trip.map_or(String::new(), |round_trip| format!(" (round trip {} ms)", round_trip.as_millis()))
}
