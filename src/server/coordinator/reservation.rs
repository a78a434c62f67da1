//! The places that a match holds, as guards: dropping one gives them back, after a panic too.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use futures::FutureExt;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::roster::Occupation;
use super::state::{Call, Coordinator, RunningEntry, Shutdown};
use super::tournament_handle::Conclusion;
use crate::lobby::{Dismissal, Pairing, Participant, TicketId, Venue};
use crate::rating::Rating;
use crate::runner::Abort;
use crate::server::player::Player;
use crate::spectate::LiveMatch;

/// The matches that are to be played, in the order in which they were paired.
pub struct Reservations {
    coordinator: Arc<Coordinator>,
    calls: mpsc::UnboundedReceiver<Call>,
}

/// A pairing's places in the lobby or in its tournament.
pub struct Reservation {
    coordinator: Arc<Coordinator>,
    pub pairing: Pairing,
    /// The match's seed.
    pub seed: u64,
    arrivals: Vec<oneshot::Receiver<Box<dyn Player>>>,
    /// What became of the pairing, once that is known. A reservation that is dropped without it has
    /// failed.
    conclusion: Option<Conclusion>,
    _counted: TaskTrackerToken,
}

/// A match's number, and its place among the live ones.
pub struct RunningMatch {
    pub reservation: Reservation,
    pub live: Arc<LiveMatch>,
    abort: oneshot::Receiver<Abort>,
}

impl Reservations {
    pub(super) fn new(coordinator: Arc<Coordinator>, calls: mpsc::UnboundedReceiver<Call>) -> Self {
        Self { coordinator, calls }
    }

    pub async fn next(&mut self) -> Option<Reservation> {
        let Call {
            pairing,
            seed,
            arrivals,
            counted,
        } = self.calls.recv().await?;
        Some(Reservation {
            coordinator: self.coordinator.clone(),
            pairing,
            seed,
            arrivals,
            conclusion: None,
            _counted: counted,
        })
    }
}

impl Reservation {
    /// Waits for the players, and returns them in seat order. If one has gone since it was paired,
    /// the others go back to waiting.
    pub async fn gather(mut self) -> Option<(Self, Vec<Box<dyn Player>>)> {
        let called = self.arrivals.len();
        let mut awaited: Vec<_> = std::mem::take(&mut self.arrivals)
            .into_iter()
            .enumerate()
            .collect();
        let mut arrived: Vec<(usize, Box<dyn Player>)> = Vec::with_capacity(called);
        let gathering = poll_fn(|cx| {
            awaited.retain_mut(|(index, arrival)| {
                let Poll::Ready(player) = arrival.poll_unpin(cx) else {
                    return true;
                };
                if let Ok(player) = player {
                    arrived.push((*index, player));
                }
                false
            });
            if awaited.is_empty() {
                return Poll::Ready(());
            }
            // A sandbox or a busy session may take a while, so the players who have arrived are
            // pinged meanwhile.
            for (_, player) in &mut arrived {
                player.keep_alive(cx, self.coordinator.uptime.now());
            }
            Poll::Pending
        });
        gathering.await;
        arrived.sort_by_key(|&(index, _)| index);
        if arrived.len() == called {
            let players = arrived.into_iter().map(|(_, player)| player).collect();
            return Some((self, players));
        }
        let seats = self.pairing.player_seats();
        let mut present = Vec::new();
        for &(index, _) in &arrived {
            if let Participant::Player(ticket) = &self.pairing.seats[seats[index]] {
                present.push(ticket.clone());
            }
        }
        self.conclusion = Some(Conclusion::CalledOff { present });
        // The tickets go back first, so that a player who leaves at once has one to take out.
        drop(self);
        for (_, player) in arrived {
            player.call_off();
        }
        None
    }

    /// Lists the match as live.
    pub fn begin(self, live: LiveMatch) -> RunningMatch {
        let (abort_sender, abort) = oneshot::channel();
        let mut state = self.coordinator.state();
        let live = Arc::new(live);
        let mut running = RunningEntry {
            live: live.clone(),
            abort: Some(abort_sender),
        };
        if state.shutdown == Shutdown::Aborting {
            running.abort(Abort::Shutdown);
        }
        state.running.insert(live.id, running);
        for ticket in self.pairing.tickets() {
            state
                .roster
                .set_occupation(ticket.id.connection, Occupation::Playing);
        }
        drop(state);
        RunningMatch {
            reservation: self,
            live,
            abort,
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let conclusion = self
            .conclusion
            .take()
            .unwrap_or_else(|| Conclusion::Failed("the server failed; its log says how".into()));
        let now = self.coordinator.uptime.now();
        let mut state = self.coordinator.state();
        for ticket in self.pairing.tickets() {
            state.slot_shares.give_back(ticket.id);
        }
        match (&self.pairing.venue, conclusion) {
            (Venue::Tournament { name, fixture }, conclusion) => {
                if let Some(tournament) = state.tournament(name) {
                    tournament.conclude(*fixture, conclusion);
                }
            }
            (_, Conclusion::CalledOff { present }) => {
                let present: Vec<TicketId> = present.iter().map(|ticket| ticket.id).collect();
                let reason = if self.pairing.venue == Venue::Challenge {
                    Dismissal::OpponentLeft
                } else {
                    Dismissal::RoomChanged
                };
                for stranded in state.lobby.fell_through(&self.pairing, &present, now) {
                    state.roster.dismiss(stranded, reason);
                }
            }
            _ => state.lobby.finished(&self.pairing, now),
        }
        self.coordinator.apply_lobby_decisions(&mut state);
    }
}

impl RunningMatch {
    /// Ready when the match is to be aborted.
    pub async fn aborted(&mut self) -> Abort {
        (&mut self.abort).await.unwrap_or(Abort::Shutdown)
    }

    /// Call it once the match is stored. `ratings` are the players' new ratings, or empty if the
    /// match was not rated.
    pub fn finish(mut self, conclusion: Conclusion, ratings: &[Rating]) {
        self.reservation.conclusion = Some(conclusion);
        if ratings.is_empty() {
            return;
        }
        let coordinator = &self.reservation.coordinator;
        let mut state = coordinator.state();
        let game = self.live.rules.game.name;
        for (seat, (name, rating)) in self.live.players.iter().zip(ratings).enumerate() {
            // A new version may have been rated afresh since the match was stored.
            let version = self.live.versions.get(seat).copied().flatten();
            if version.is_none_or(|number| coordinator.versions.is_latest_ready(game, name, number))
            {
                state.accounts.set_rating(name.clone(), game, *rating);
            }
        }
    }
}

impl Drop for RunningMatch {
    fn drop(&mut self) {
        let mut state = self.reservation.coordinator.state();
        state.running.remove(&self.live.id);
        for ticket in self.reservation.pairing.tickets() {
            state
                .roster
                .set_occupation(ticket.id.connection, Occupation::Idle);
        }
    }
}
