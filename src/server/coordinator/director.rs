//! Owns one tournament while it is in memory. It works off the network threads, because pairing a
//! large round takes a while, and must hold up no match and no other tournament.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use futures::future::OptionFuture;
use tokio::sync::{mpsc, watch};

use super::mailbox::Message;
use super::state::Coordinator;
use super::tournament_handle::{Conclusion, HeldAnswer, Published, Responder, TournamentRequest};
use super::tournament_loader::LoadedTournament;
use crate::games::Game;
use crate::hosting::Priority;
use crate::lobby::Ticket;
use crate::server::hosting::slots::{Claim, Grant, Slot};
use crate::store::{Change, RestingTournament};
use crate::tournament::{Action, Snapshot, Tournament};

const TICK: Duration = Duration::from_millis(200);

/// A deadline that passes in a longer gap between ticks is missed. The server was then frozen,
/// stopping, or unable to store a hand-in.
const LONGEST_GAP_MS: i64 = 10_000;

/// A tournament up to this size is copied and ranked in about a millisecond, so its reports are
/// never behind. A larger one's may lack the results of the last [`SNAPSHOT_LIFETIME`].
const MOST_SIZE_ALWAYS_FRESH: usize = 5000;
const SNAPSHOT_LIFETIME: Duration = Duration::from_secs(1);

pub(super) struct Director {
    coordinator: Arc<Coordinator>,
    tournament: Tournament,
    published: watch::Sender<Published>,
    /// Whether the store has been given a summary since the latest event.
    has_summary: bool,
    /// Whether it has been told to unload, and has had no use since.
    should_unload: bool,
    /// With the time at which it was taken. Any event but a match's result ends it.
    snapshot: Option<(Instant, Arc<Snapshot>)>,
    last_tick: Instant,
    /// The last Unix time at which the server was seen to take hand-ins, while ticks are needed.
    last_open_ms: Option<i64>,
    /// Held while a hosted tournament has a match that could start.
    claim: Option<Claim>,
    grant: Option<Grant>,
    /// The slots that have been granted for the next match.
    slots: Vec<Slot>,
}

impl Director {
    pub fn new(
        coordinator: Arc<Coordinator>,
        loaded: LoadedTournament,
        published: watch::Sender<Published>,
    ) -> Self {
        Self {
            last_tick: coordinator.uptime.now(),
            coordinator,
            tournament: *loaded.tournament,
            published,
            has_summary: loaded.has_summary,
            should_unload: false,
            snapshot: None,
            last_open_ms: None,
            claim: None,
            grant: None,
            slots: Vec::new(),
        }
    }

    /// Returns once the tournament is unloaded, or `None` if the runtime is shutting down.
    pub async fn run(
        mut self,
        first_request: Option<TournamentRequest>,
        requests: &mut mpsc::UnboundedReceiver<TournamentRequest>,
    ) -> Option<()> {
        self.carry_out();
        let mut batch = Vec::from_iter(first_request);
        loop {
            tokio::select! {
                () = async {}, if !batch.is_empty() => {}
                _ = requests.recv_many(&mut batch, usize::MAX) => {}
                () = tokio::time::sleep(TICK), if self.tournament.needs_ticks() => {}
                Some(slots) = OptionFuture::from(self.grant.as_mut()) => {
                    self.grant = None;
                    self.slots = slots.unwrap_or_default();
                }
            }
            let taken = std::mem::take(&mut batch);
            let working = tokio::task::spawn_blocking(move || {
                self.work(taken);
                self
            });
            self = working.await.ok()?;
            if std::mem::take(&mut self.should_unload) && self.tournament.is_at_rest() {
                // Its next replay must find every event. While the store is held up, it stays.
                let mut barrier = self.coordinator.store.submit(Change::Barrier);
                if barrier.stored_or_stuck().await.is_ok() {
                    return Some(());
                }
            }
        }
    }

    /// A panic is logged, and costs only the request that caused it.
    fn work(&mut self, mut batch: Vec<TournamentRequest>) {
        // A player who arrived during the previous batch is in this one, and must not count as
        // absent. So the organiser's changes, which may settle absences, are handled last.
        let batch_taken = self.coordinator.uptime.now();
        let unix_ms = jiff::Timestamp::now().as_millisecond();
        self.notice_gap(unix_ms, batch_taken);
        self.should_unload =
            (batch.iter()).all(|it| matches!(it, TournamentRequest::Unload)) && !batch.is_empty();
        // A use counts before it is answered, so that uses count in the order of their callers.
        let was_at_rest = self.tournament.is_at_rest();
        if was_at_rest && !self.should_unload {
            self.note_use();
        }
        batch.sort_by_key(|request| matches!(request, TournamentRequest::Change(_)));
        let mut answers = Vec::new();
        for request in batch {
            let _ = catch_unwind(AssertUnwindSafe(|| self.handle(request, &mut answers)));
        }
        let _ = catch_unwind(AssertUnwindSafe(|| self.use_slots()));
        let _ = catch_unwind(AssertUnwindSafe(|| self.tick(unix_ms, batch_taken)));
        // Who may see a tournament follows from its headline, so changes are answered after that.
        let _ = catch_unwind(AssertUnwindSafe(|| self.publish_headline(&mut answers)));
        send_all(&mut answers);
        if !self.should_unload && self.tournament.is_at_rest() {
            self.store_summary();
            if !was_at_rest {
                self.note_use();
            }
        }
    }

    fn store_summary(&mut self) {
        if !std::mem::replace(&mut self.has_summary, true) {
            let resting = Box::new(RestingTournament::of(&self.tournament));
            self.coordinator
                .store
                .submit(Change::TournamentAtRest(resting));
        }
    }

    /// Takes its place among the few at rest that stay loaded.
    fn note_use(&self) {
        let coordinator = &self.coordinator;
        let (name, size) = (&self.tournament.plan.name, self.tournament.size());
        for unused in coordinator.tournament_loader.note_use(name, size) {
            if let Ok(unused) = coordinator.tournament(&unused) {
                unused.unload();
            }
        }
    }

    fn snapshot(&mut self, now: Instant) -> Arc<Snapshot> {
        if self.tournament.size() <= MOST_SIZE_ALWAYS_FRESH {
            return Arc::new(Snapshot::of(&self.tournament));
        }
        let is_current = |(taken, snapshot): &(Instant, Arc<Snapshot>)| {
            snapshot.tournament.is_at_rest() || now < *taken + SNAPSHOT_LIFETIME
        };
        let kept = self.snapshot.take().filter(is_current);
        let kept = kept.unwrap_or_else(|| (now, Arc::new(copy_on_new_thread(&self.tournament))));
        self.snapshot.insert(kept).1.clone()
    }

    /// Starts a hosted match in the slots that have come, and asks for those of the next.
    fn use_slots(&mut self) {
        let may_start = self.tournament.plan.hosted && !self.is_turning_players_away();
        if may_start && !self.slots.is_empty() {
            self.tournament.begin_hosted(self.slots.len());
            self.carry_out();
        }
        self.slots.clear();
        let Some(wanted) = self.tournament.slots_wanted().filter(|_| may_start) else {
            self.claim = None;
            self.grant = None;
            return;
        };
        let pool = &self.coordinator.slot_pool;
        let claim = self
            .claim
            .get_or_insert_with(|| pool.claim(Priority::TournamentOrBuild));
        if self.grant.is_some() {
            claim.set_backlog(wanted.in_all);
        } else {
            self.grant = Some(claim.ask(wanted.for_next_match, wanted.in_all));
        }
    }

    fn handle(&mut self, request: TournamentRequest, answers: &mut Vec<HeldAnswer>) {
        let now = self.coordinator.uptime.now();
        match request {
            TournamentRequest::Arrive {
                ticket,
                game,
                answer,
            } => {
                let arrival = self.arrive(ticket, game, now);
                self.answer(answer, arrival);
            }
            TournamentRequest::Depart { name, ticket } => {
                self.tournament.depart(&name, ticket, now)
            }
            TournamentRequest::Conclude {
                fixture,
                conclusion,
            } => self.conclude(fixture, conclusion, now),
            TournamentRequest::Change(change) => {
                if self.is_turning_players_away() {
                    self.tournament.restart_waits(now);
                }
                answers.push(change(&mut self.tournament, now));
            }
            TournamentRequest::Read(question) => question(&self.tournament),
            TournamentRequest::Snapshot(answer) => {
                let snapshot = self.snapshot(now);
                self.answer(answer, Ok(snapshot));
            }
            TournamentRequest::Unload => {}
        }
        self.carry_out();
    }

    fn answer<T>(&mut self, answer: Responder<T>, result: anyhow::Result<T>) {
        self.carry_out();
        // The caller may have stopped waiting.
        let _ = answer.send(result);
    }

    fn tick(&mut self, unix_ms: i64, now: Instant) {
        if now >= self.last_tick + TICK {
            self.last_tick = now;
            if self.is_turning_players_away() {
                self.tournament.restart_waits(now);
            } else {
                self.coordinator
                    .keep_dates(&mut self.tournament, unix_ms, now);
                self.tournament.tick(now);
            }
            self.carry_out();
        }
        if !self.tournament.needs_ticks() {
            self.last_open_ms = None;
        } else if !self.is_turning_players_away() {
            self.last_open_ms = Some(unix_ms);
        }
    }

    /// Sends the `answers` first if it must wait for a store that is in trouble.
    fn publish_headline(&self, answers: &mut Vec<HeldAnswer>) {
        let headline = Arc::new(self.tournament.headline());
        if self.published.borrow().headline.sealed && !headline.sealed {
            // Otherwise a crash could seal deals again that have been shown.
            let mut barrier = self.coordinator.store.submit(Change::Barrier);
            let runtime = tokio::runtime::Handle::current();
            if runtime.block_on(barrier.stored_or_stuck()).is_err() {
                send_all(answers);
                if runtime.block_on(barrier.stored_or_lost()).is_err() {
                    return;
                }
            }
        }
        self.published.send_modify(|it| it.headline = headline);
    }

    fn notice_gap(&mut self, unix_ms: i64, now: Instant) {
        if self
            .last_open_ms
            .is_some_and(|last_ms| unix_ms - last_ms > LONGEST_GAP_MS)
        {
            self.tournament.miss_deadlines(unix_ms, now);
        }
    }

    /// While this holds, no entrant counts as absent.
    fn is_turning_players_away(&self) -> bool {
        self.coordinator.is_closing() || self.coordinator.store.trouble().is_some()
    }

    fn arrive(&mut self, ticket: Ticket, game: &'static Game, now: Instant) -> anyhow::Result<()> {
        let plan = &self.tournament.plan;
        ensure!(
            plan.game == game.name,
            "{} is a {} tournament",
            plan.name,
            plan.game
        );
        let id = ticket.id;
        let waiting = match self.tournament.dismissal_on_arrival(&ticket.name) {
            Some(_) => 0,
            None => self.tournament.waiting_count() + 1,
        };
        let seats = self.tournament.seats();
        self.tournament.arrive(ticket, now)?;
        let queued = Message::Queued {
            ticket: id,
            game: game.name,
            waiting,
            seats,
        };
        self.coordinator.state().roster.send(id.connection, queued);
        Ok(())
    }

    fn conclude(&mut self, fixture: usize, conclusion: Conclusion, now: Instant) {
        self.has_summary = false;
        match conclusion {
            Conclusion::Counted(event) => self.tournament.match_ended(fixture, Some(*event), now),
            Conclusion::Unplayed => self.tournament.match_ended(fixture, None, now),
            Conclusion::Failed(why) => self.tournament.match_failed(fixture, why, now),
            Conclusion::LostWorker(why) => self.tournament.match_lost_its_worker(fixture, why, now),
            Conclusion::CalledOff { present } => {
                self.tournament.match_ended(fixture, None, now);
                for ticket in present {
                    // Only a newcomer can be refused, and these have entered.
                    let _ = self.tournament.arrive(ticket, now);
                }
            }
        }
    }

    fn carry_out(&mut self) {
        let coordinator = &self.coordinator;
        while let Some(action) = self.tournament.poll_action() {
            match action {
                Action::Log(event) => {
                    self.has_summary = false;
                    self.snapshot = None;
                    let name = self.tournament.plan.name.clone();
                    coordinator.store.submit(Change::Tournament(name, event));
                }
                Action::Play(pairing) => {
                    let slots = std::mem::take(&mut self.slots);
                    coordinator.call_players(&coordinator.state(), pairing, slots);
                }
                Action::Dismiss { ticket, reason } => {
                    // A dismissed adapter exits. The reason is stored first, so that a restarted
                    // server does not wait for that adapter.
                    let stored = coordinator.store.submit(Change::Barrier).stored_or_lost();
                    let coordinator = coordinator.clone();
                    tokio::spawn(async move {
                        if stored.await.is_ok() {
                            coordinator.state().roster.dismiss(ticket, reason);
                        }
                    });
                }
            }
        }
    }
}

fn send_all(answers: &mut Vec<HeldAnswer>) {
    for answer in answers.drain(..) {
        answer();
    }
}

/// The allocator keeps freed memory for the thread that took it, until that thread ends. A director
/// moves among the blocking threads, so each of them would come to hold a whole copy's worth.
fn copy_on_new_thread(tournament: &Tournament) -> Snapshot {
    let copied = std::thread::scope(|scope| scope.spawn(|| Snapshot::of(tournament)).join());
    copied.unwrap_or_else(|panic| resume_unwind(panic))
}
