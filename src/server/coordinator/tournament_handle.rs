//! How the rest of the server reaches a tournament, which its director owns.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use anyhow::Context;
use matchline_protocol::Name;
use tokio::sync::{Mutex, mpsc, oneshot, watch};

use crate::games::Game;
use crate::lobby::{Ticket, TicketId};
use crate::tournament::{Event, Headline, Snapshot, Tournament};

#[derive(Clone)]
pub struct TournamentHandle {
    pub name: Name,
    requests: Arc<LazyLock<RequestSender, TaskStarter>>,
    published: watch::Receiver<Published>,
    /// Spectators take turns, so that the players' requests never queue behind many of theirs.
    spectators_turn: Arc<Mutex<()>>,
}

pub(super) type RequestSender = mpsc::UnboundedSender<TournamentRequest>;
/// Starts the task that takes the requests. Most finished tournaments never get one.
pub(super) type TaskStarter = Box<dyn FnOnce() -> RequestSender + Send>;

/// What is known of a tournament without asking its director.
pub(super) struct Published {
    pub headline: Arc<Headline>,
    pub is_loaded: bool,
}

/// The director responds only when all that the request caused is on its way to the store and the
/// players.
pub type Responder<T> = oneshot::Sender<anyhow::Result<T>>;

/// Changes a tournament. The function that it returns sends the response.
pub type TournamentChange = Box<dyn FnOnce(&mut Tournament, Instant) -> HeldAnswer + Send>;

/// Tells the caller what came of a change.
pub type HeldAnswer = Box<dyn FnOnce()>;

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
    Snapshot(Responder<Arc<Snapshot>>),
    /// The tournament is to leave memory, if it is still at rest.
    Unload,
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

/// Of a game's finished hosted tournaments, only this many count as current. Each must be loaded to
/// tell an author of it.
pub(super) const MOST_FINISHED: usize = 5;

/// The hosted tournaments of one game, as its authors are told of them.
#[derive(Default)]
pub struct HostedTournaments {
    pub current: Vec<TournamentHandle>,
    pub earlier: Vec<Name>,
}

impl TournamentHandle {
    pub(super) fn new(
        name: Name,
        published: watch::Receiver<Published>,
        start_task: TaskStarter,
    ) -> Self {
        Self {
            name,
            requests: Arc::new(LazyLock::new(start_task)),
            published,
            spectators_turn: Arc::default(),
        }
    }

    /// Starts its task now, and not with the first request.
    pub(super) fn start_task(&self) {
        LazyLock::force(&self.requests);
    }

    /// The latest published headline. It may be a moment old, since this never waits for the
    /// director.
    pub fn headline(&self) -> Arc<Headline> {
        self.published.borrow().headline.clone()
    }

    /// One that is not in memory is at rest, and wholly stored. Any request has it replayed.
    pub fn is_loaded(&self) -> bool {
        self.published.borrow().is_loaded
    }

    /// Has the director run `change`, off the network threads, with the present time. Ready once
    /// the headline shows it, unless the store is in trouble.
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

    /// As [`Self::read`], for a question that takes long. It is answered from a copy, so the
    /// director goes on meanwhile. A large tournament's latest results may be missing from it.
    pub async fn read_snapshot<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Snapshot) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let turn = self.spectators_turn.clone().lock_owned().await;
        let snapshot = self.ask(TournamentRequest::Snapshot).await?;
        let answering = tokio::task::spawn_blocking(move || {
            // The turn goes with the work, which runs on even if its caller stops waiting.
            let _turn = turn;
            question(&snapshot)
        });
        answering.await.context("the server failed; see its log")?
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

    #[cfg(test)]
    pub(super) async fn until_unloaded(&self) {
        let mut published = self.published.clone();
        published.wait_for(|it| !it.is_loaded).await.unwrap();
    }

    pub(super) fn unload(&self) {
        self.send(TournamentRequest::Unload);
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
