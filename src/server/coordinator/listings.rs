//! Who is here and what is being played, for `who`, the site and the metrics.

use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Name;
use serde::Serialize;

use super::roster::{Connection, Occupation};
use super::state::Coordinator;
use crate::hosting::Load;
use crate::spectate::LiveMatch;
use crate::store::Filter;

/// Keeps the answers readable, and cheap on a full server.
const MOST_LISTED: usize = 100;

#[derive(Serialize)]
pub struct WaitingPlayer {
    name: Option<Name>,
    game: &'static str,
    place: &'static str,
}

pub struct Counts {
    pub connections: usize,
    pub waiting_players: usize,
    pub live_matches: usize,
    pub slots: Load,
}

impl Coordinator {
    /// Players in a match are listed as it began: who has dropped out of it since may be a secret.
    pub fn who(&self) -> String {
        let state = self.state();
        let outside = state
            .roster
            .connections()
            .filter_map(describe_outside_match);
        let playing = state
            .running
            .values()
            .flat_map(|running| describe_players(&running.live));
        let mut lines: Vec<_> = outside.chain(playing).take(MOST_LISTED + 1).collect();
        if lines.is_empty() {
            return "Nobody has logged in or is playing.".into();
        }
        if let Some(one_too_many) = lines.get_mut(MOST_LISTED) {
            *one_too_many = "... and more".into();
        }
        lines.join("\n")
    }

    pub fn waiting_players(&self) -> Vec<WaitingPlayer> {
        let as_waiting = |connection: &Connection| match connection.occupation {
            Occupation::Waiting { game, place } => Some(WaitingPlayer {
                name: connection.name.clone(),
                game,
                place,
            }),
            Occupation::Idle | Occupation::Playing => None,
        };
        self.state()
            .roster
            .connections()
            .filter_map(as_waiting)
            .take(MOST_LISTED)
            .collect()
    }

    pub fn counts(&self) -> Counts {
        let state = self.state();
        let is_waiting =
            |connection: &&Connection| matches!(connection.occupation, Occupation::Waiting { .. });
        Counts {
            connections: state.roster.connections().len(),
            waiting_players: state.roster.connections().filter(is_waiting).count(),
            live_matches: state.running.len(),
            slots: self.slot_pool.load(),
        }
    }

    pub fn live_count(&self) -> usize {
        self.state().running.len()
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.state()
            .running
            .get(&id)
            .map(|running| running.live.clone())
    }

    /// The newest first.
    pub fn live_matches(&self, filter: &Filter, limit: usize) -> Vec<Arc<LiveMatch>> {
        let fits = |live: &&Arc<LiveMatch>| {
            filter
                .game
                .as_ref()
                .is_none_or(|game| game == live.rules.game.name)
                && filter
                    .player
                    .as_ref()
                    .is_none_or(|player| live.players.contains(player))
                && filter
                    .opponent
                    .as_ref()
                    .is_none_or(|opponent| live.players.contains(opponent))
                && (filter.tournament.is_none() || filter.tournament == live.tournament)
        };
        let state = self.state();
        let earlier = state
            .running
            .range(..filter.before.unwrap_or(u64::MAX))
            .map(|(_, running)| &running.live);
        earlier.rev().filter(fits).take(limit).cloned().collect()
    }
}

fn describe_outside_match(connection: &Connection) -> Option<String> {
    let name = connection.name.as_ref()?;
    let doing = match connection.occupation {
        Occupation::Idle => "is in the lobby".into(),
        Occupation::Waiting { game, place } => format!("waits for {game} in {place}"),
        Occupation::Playing => return None,
    };
    Some(format!(
        "{name} {doing}{}",
        distance(connection.round_trip())
    ))
}

fn describe_players(live: &LiveMatch) -> impl Iterator<Item = String> {
    live.players
        .iter()
        .zip(&live.round_trips)
        .map(|(name, &round_trip)| {
            format!(
                "{name} plays {} in match {}{}",
                live.rules.game.name,
                live.id,
                distance(round_trip)
            )
        })
}

fn distance(round_trip: Option<Duration>) -> String {
    round_trip.map_or(String::new(), |round_trip| {
        format!(" (round trip {} ms)", round_trip.as_millis())
    })
}
