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

pub struct ServerCounts {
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

    pub fn counts(&self) -> ServerCounts {
        let state = self.state();
        let is_waiting =
            |connection: &&Connection| matches!(connection.occupation, Occupation::Waiting { .. });
        ServerCounts {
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
        let state = self.state();
        let earlier = state.running.range(..filter.before.unwrap_or(u64::MAX));
        earlier
            .rev()
            .map(|(_, running)| &running.live)
            .filter(|live| passes(filter, live))
            .take(limit)
            .cloned()
            .collect()
    }
}

fn passes(filter: &Filter, live: &LiveMatch) -> bool {
    let is_its_game = |game: &String| game == live.rules.game.name;
    let plays = |name: &Name| live.players.contains(name);
    filter.game.as_ref().is_none_or(is_its_game)
        && filter.player.as_ref().is_none_or(plays)
        && filter.opponent.as_ref().is_none_or(plays)
        && (filter.tournament.is_none() || filter.tournament == live.tournament)
}

fn describe_outside_match(connection: &Connection) -> Option<String> {
    let name = connection.name.as_ref()?;
    let doing = match connection.occupation {
        Occupation::Idle => "is in the lobby".into(),
        Occupation::Waiting { game, place } => format!("waits for {game} in {place}"),
        Occupation::Playing => return None,
    };
    let note = round_trip_note(connection.round_trip());
    Some(format!("{name} {doing}{note}"))
}

fn describe_players(live: &LiveMatch) -> impl Iterator<Item = String> {
    let game = live.rules.game.name;
    let seats = live.players.iter().zip(&live.round_trips);
    seats.map(move |(name, &round_trip)| {
        let note = round_trip_note(round_trip);
        format!("{name} plays {game} in match {}{note}", live.id)
    })
}

fn round_trip_note(round_trip: Option<Duration>) -> String {
    match round_trip {
        Some(round_trip) => format!(" (round trip {} ms)", round_trip.as_millis()),
        None => String::new(),
    }
}
