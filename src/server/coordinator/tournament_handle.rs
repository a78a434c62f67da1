//! How the rest of the server reaches a tournament, which its director owns.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use matchline_protocol::Name;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use crate::games::Game;
use crate::lobby::{Ticket, TicketId};
use crate::tournament::{Event, Headline, Tournament};

#[derive(Clone)]
pub struct TournamentHandle {
    pub name: Name,
    requests: mpsc::UnboundedSender<TournamentRequest>,
    headline: watch::Receiver<Arc<Headline>>,
    /// Spectators take turns, so that the players' requests never queue behind many of theirs.
    spectators_turn: Arc<Mutex<()>>,
}

/// The director responds only when all that the request caused is on its way to the store and the
/// players.
pub type Responder<T> = oneshot::Sender<anyhow::Result<T>>;

/// Changes a tournament. The function that it returns sends the response.
pub type TournamentChange = Box<dyn FnOnce(&mut Tournament, Instant) -> Box<dyn FnOnce()> + Send>;

pub enum TournamentRequest {
    Arrive {
        ticket: Ticket,
        game: &'static Game,
        answer: Responder<()>,
    },
    Depart {
        name: Name,
        ticket: TicketId,
    },
    Conclude {
        fixture: usize,
        conclusion: Conclusion,
    },
    Change(TournamentChange),
    Read(Box<dyn FnOnce(&Tournament) + Send>),
}

/// What became of a pairing.
pub enum Conclusion {
    /// The match is in its tournament as this event, which is already stored.
    Counted(Box<Event>),
    /// The match has no result for a tournament.
    Unplayed,
    /// The match was aborted by a fault that may come again. The text describes the fault.
    Failed(String),
    /// As `Failed`, where the fault was a worker's.
    LostWorker(String),
    /// A player left before the start. The `present` players still wait.
    CalledOff { present: Vec<Ticket> },
}

impl TournamentHandle {
    pub(super) fn new(
        name: Name,
        headline: watch::Receiver<Arc<Headline>>,
    ) -> (Self, mpsc::UnboundedReceiver<TournamentRequest>) {
        let (requests, receiver) = mpsc::unbounded_channel();
        let handle = Self {
            name,
            requests,
            headline,
            spectators_turn: Arc::default(),
        };
        (handle, receiver)
    }

    /// The latest published headline. It may be a moment old, since this never waits for the
    /// director.
    pub fn headline(&self) -> Arc<Headline> {
        self.headline.borrow().clone()
    }

    /// Has the director run `change`, off the network threads, with the present time.
    pub async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Tournament, Instant) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        self.ask(|answer| {
            TournamentRequest::Change(Box::new(|tournament, now| {
                let result = change(tournament, now);
                Box::new(|| drop(answer.send(result)))
            }))
        })
        .await
    }

    /// Has the director answer a spectator's question, off the network threads.
    pub async fn read<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Tournament) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let _turn = self.spectators_turn.lock().await;
        self.ask(|answer| {
            TournamentRequest::Read(Box::new(|tournament| {
                drop(answer.send(question(tournament)))
            }))
        })
        .await
    }

    /// Ready when all earlier requests have been dealt with.
    pub async fn caught_up(&self) {
        let _ = self.change(|_, _| Ok(())).await;
    }

    pub(super) async fn arrive(&self, ticket: Ticket, game: &'static Game) -> anyhow::Result<()> {
        self.ask(|answer| TournamentRequest::Arrive {
            ticket,
            game,
            answer,
        })
        .await
    }

    pub(super) fn depart(&self, name: Name, ticket: TicketId) {
        self.send(TournamentRequest::Depart { name, ticket });
    }

    pub(super) fn conclude(&self, fixture: usize, conclusion: Conclusion) {
        self.send(TournamentRequest::Conclude {
            fixture,
            conclusion,
        });
    }

    async fn ask<T>(
        &self,
        request: impl FnOnce(Responder<T>) -> TournamentRequest,
    ) -> anyhow::Result<T> {
        let (answer, answered) = oneshot::channel();
        self.send(request(answer));
        answered.await.context("the server failed; see its log")?
    }

    /// Sending fails only when the runtime is shutting down.
    fn send(&self, request: TournamentRequest) {
        let _ = self.requests.send(request);
    }
}
