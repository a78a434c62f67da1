//! Who is here and what is being played, for `who` and for the site.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::hub::Hub;
use super::roster::Activity;
use crate::spectate::LiveMatch;
use crate::tournament::{Headline, Tournament};

/// Keeps the answers readable, and cheap on a full server.
const MOST_LISTED: usize = 100;
const MOST_MATCHES: usize = 40;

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
        let (live, live_count, waiting) = {
            let state = self.state();
            let waiting = state.roster.entries().filter_map(|entry| match entry.activity {
                Activity::Waiting { game, place } => Some(json!({ "name": entry.name, "game": game, "place": place })),
                _ => None,
            });
            let live: Vec<_> = state.running.values().rev().take(MOST_MATCHES).cloned().collect();
            (live, state.running.len(), waiting.take(MOST_LISTED).collect::<Value>())
        };
        let live: Value = live.iter().map(|live| live.to_json()).collect();
        json!({ "live": live, "live_count": live_count, "waiting": waiting, "ports": self.ports })
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.state().running.get(&id).cloned()
    }

    /// A page of the tournaments, the newest first, and where the next page begins.
    pub async fn headlines(&self, from: usize, limit: usize) -> Option<(Vec<Headline>, Option<usize>)> {
        let page = self.director.ask(move |tournaments| {
            let page = tournaments.iter().rev().skip(from).take(limit).map(Tournament::headline).collect();
            (page, from.checked_add(limit).filter(|&next| next < tournaments.len()))
        });
        page.await.ok()
    }
}

fn distance(round_trip: Option<Duration>) -> String {
    round_trip.map_or(String::new(), |round_trip| format!(" (round trip {} ms)", round_trip.as_millis()))
}
