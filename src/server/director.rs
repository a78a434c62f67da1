//! The thread that owns the tournaments. Pairing a large round takes a while, and must hold up no match.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use matchline_protocol::Name;
use tokio::sync::oneshot;

use super::hub::Hub;
use super::roster::Message;
use crate::store::Change;
use crate::tournament::{Output, Tournament};

const TICK: Duration = Duration::from_millis(200);

/// Gives back what is to be done once its effects are on their way.
type Errand = Box<dyn FnOnce(&mut Vec<Tournament>) -> Box<dyn FnOnce()> + Send>;

pub struct Director(mpsc::Sender<Errand>);

pub struct Errands(mpsc::Receiver<Errand>);

impl Director {
    pub fn new() -> (Self, Errands) {
        let (sender, errands) = mpsc::channel();
        (Self(sender), Errands(errands))
    }

    /// The errand is sent at once, whether or not its answer is awaited.
    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&mut Vec<Tournament>) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (done, answer) = oneshot::channel();
        let _ = self.0.send(Box::new(|tournaments| {
            let answer = errand(tournaments);
            Box::new(|| drop(done.send(answer)))
        }));
        answer
    }

    /// As [`Self::ask`], for one tournament.
    pub fn with<T, F>(&self, name: Name, errand: F) -> impl Future<Output = anyhow::Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Tournament, Instant) -> anyhow::Result<T> + Send + 'static,
    {
        let answer = self.ask(move |tournaments| {
            let tournament = tournaments.iter_mut().find(|tournament| tournament.plan.name == name);
            errand(
                tournament.with_context(|| format!("there is no tournament {name}; check the name"))?,
                Instant::now(),
            )
        });
        async { answer.await.context("the server failed; see its log")? }
    }

    /// As [`Self::with`], for news that needs no answer.
    pub fn tell(&self, name: Name, news: impl FnOnce(&mut Tournament, Instant) + Send + 'static) {
        drop(self.with(name, |tournament, now| {
            news(tournament, now);
            Ok(())
        }));
    }
}

impl Errands {
    pub fn run(self, hub: Arc<Hub>, mut tournaments: Vec<Tournament>) -> std::io::Result<()> {
        let (runtime, mut last_tick) = (tokio::runtime::Handle::current(), Instant::now());
        let mut step = move || {
            let answer = self.0.recv_timeout(TICK).ok().map(|errand| errand(&mut tournaments));
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
                // Those whom the server turns away are not absent.
                let is_refusing = hub.state().closing || hub.store.trouble().is_some();
                let tick = if is_refusing { Tournament::excuse_everyone } else { Tournament::tick };
                tournaments.iter_mut().for_each(|tournament| tick(tournament, last_tick));
            }
            tournaments.iter_mut().for_each(|tournament| carry_out(&hub, tournament));
            answer.into_iter().for_each(|answer| answer());
        };
        let work = move || {
            let _runtime = runtime.enter();
            loop {
                let _ = catch_unwind(AssertUnwindSafe(&mut step));
            }
        };
        std::thread::Builder::new().name("director".into()).spawn(work).map(drop)
    }
}

fn carry_out(hub: &Arc<Hub>, tournament: &mut Tournament) {
    while let Some(output) = tournament.poll_output() {
        match output {
            Output::Log(event) => drop(hub.store.submit(Change::Tournament(tournament.plan.name.clone(), event))),
            Output::Play(pairing) => hub.call_players(&hub.state(), pairing),
            Output::Dismiss(ticket, reason) => {
                // An adapter that is dismissed exits, so a restart must not find that it is still needed.
                let (stored, hub) = (hub.store.submit(Change::Barrier).stored(), hub.clone());
                tokio::spawn(async move {
                    stored.await;
                    hub.state().roster.send(ticket.connection, Message::Unqueued(ticket, reason));
                });
            }
        }
    }
}
