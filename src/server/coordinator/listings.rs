//! Who is here and what is being played, for `who`, the site and the metrics.

use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Name;
use serde::Serialize;

use super::roster::{Connection, Occupation};
use super::state::{Coordinator, CoordinatorState};
use super::tournament_handle::TournamentHandle;
use crate::access::{MatchAccess, TournamentAccess, Viewer};
use crate::hosting::Load;
use crate::spectate::LiveMatch;
use crate::store::Filter;
use crate::tournament::Headline;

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
    pub fn who(&self, viewer: &Viewer) -> String {
        let state = self.state();
        let outside = state
            .roster
            .connections()
            .filter_map(describe_outside_match);
        let playing = state
            .live_for(viewer, None)
            .flat_map(|live| describe_players(live));
        let mut lines: Vec<_> = outside.chain(playing).take(MOST_LISTED + 1).collect();
        if lines.is_empty() {
            lines.push("Nobody has logged in or is playing.".into());
        }
        if let Some(one_too_many) = lines.get_mut(MOST_LISTED) {
            *one_too_many = "... and more".into();
        }
        if let count @ 1.. = state.roster.unannounced() {
            lines.push(format!(
                "Connected, and not listed until they type login NAME: {count}"
            ));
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

    /// As much of each tournament's headline as the viewer may see, the newest first.
    pub fn headlines(&self, viewer: &Viewer) -> Vec<Arc<Headline>> {
        let as_shown = |handle: &TournamentHandle| match viewer.access_to_tournament(&handle.name) {
            TournamentAccess::Hidden => None,
            TournamentAccess::OwnPart(name) => Some(handle.headline().own_part(&name).into()),
            TournamentAccess::Whole => Some(handle.headline()),
        };
        self.tournaments()
            .iter()
            .rev()
            .filter_map(as_shown)
            .collect()
    }

    pub fn live_count(&self, viewer: &Viewer) -> usize {
        self.state().live_for(viewer, None).count()
    }

    pub fn live_match(&self, id: u64) -> Option<Arc<LiveMatch>> {
        self.state()
            .running
            .get(&id)
            .map(|running| running.live.clone())
    }

    /// The newest first.
    pub fn live_matches(
        &self,
        filter: &Filter,
        viewer: &Viewer,
        limit: usize,
    ) -> Vec<Arc<LiveMatch>> {
        self.state()
            .live_for(viewer, filter.before)
            .rev()
            .filter(|live| passes(filter, live))
            .take(limit)
            .cloned()
            .collect()
    }
}

impl CoordinatorState {
    /// The live matches that are not hidden from the viewer, the oldest first.
    fn live_for(
        &self,
        viewer: &Viewer,
        before: Option<u64>,
    ) -> impl DoubleEndedIterator<Item = &Arc<LiveMatch>> {
        let earlier = self.running.range(..before.unwrap_or(u64::MAX));
        earlier
            .map(|(_, running)| &running.live)
            .filter(|live| live.access_for(viewer) != MatchAccess::Hidden)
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
