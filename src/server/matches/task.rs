//! The task of one match: it seats the players, runs the match, stores it, and only then tells them
//! the result.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use matchline_protocol::{Name, VerbPhrase};

use super::record::{live_match, make_record};
use crate::access::MatchAccess;
use crate::games::{Fault, Outcome, Table};
use crate::lobby::{Pairing, Participant};
use crate::rating::Rating;
use crate::runner::{
    Abort, GameProcess, MatchStart, Pace, Played, Runner, Seat, StartOptions, VenueKind,
    comma_list, end_line, house_seat,
};
use crate::server::coordinator::{Conclusion, Reservation, Reservations, RunningMatch};
use crate::server::player::Player;
use crate::server::services::Services;
use crate::store::{Change, Finished};

/// A signal that is sent to a server and its programs reaches them all within this time. Every
/// match in which a program dies waits so long for its result.
const SIGNAL_WAIT: Duration = Duration::from_millis(250);
/// Nearly every hosted bot is refunded a few ms.
const LEAST_REFUND_LOGGED: Duration = Duration::from_millis(100);

struct MatchTask {
    services: Arc<Services>,
    running: RunningMatch,
    players: Vec<Box<dyn Player>>,
    /// The seat of each player. House bots have the rest.
    player_seats: Vec<usize>,
    /// The text that players who played by hand are shown at the end.
    epilogue: String,
}

/// Gives each match a task of its own.
pub async fn run_all(services: Arc<Services>, mut reservations: Reservations) {
    while let Some(reservation) = reservations.next().await {
        let gathering = MatchTask::gather(services.clone(), reservation);
        tokio::spawn(run_match(Box::pin(gathering)));
    }
}

/// The brief stretches before and after the play are boxed, so that the task is small while the
/// match runs, and while it waits for the store.
async fn run_match(gathering: Pin<Box<impl Future<Output = Option<MatchTask>>>>) {
    let Some(mut task) = gathering.await else {
        return;
    };
    // A panic aborts this match, and no other.
    let played = AssertUnwindSafe(task.play()).catch_unwind().await;
    let played = played.unwrap_or_else(|_| aborted_by_panic(task.running.live.players.len()));
    let (finished, conclusion) = Box::pin(task.conclude(played)).await;
    let outcome = finished.record.outcome.clone();
    match task.store(finished).await {
        Ok(ratings) => task.announce_result(&outcome, conclusion, &ratings),
        Err(_) => {
            let outcome = Abort::NotStored.outcome(outcome.placings.len());
            task.announce_result(&outcome, Conclusion::Unplayed, &[]);
        }
    }
}

/// Pings the players until `wait` is ready. Otherwise their adapters would give up on a server
/// whose store is slow.
async fn ping_during<T>(
    services: &Services,
    players: &mut [Box<dyn Player>],
    wait: impl Future<Output = T>,
) -> T {
    let mut wait = pin!(wait);
    poll_fn(|cx| {
        let now = services.uptime.now();
        for player in players.iter_mut() {
            player.keep_alive(cx, now);
        }
        wait.as_mut().poll(cx)
    })
    .await
}

fn aborted_by_panic(seats: usize) -> Played {
    let outcome = Abort::Panic.outcome(seats);
    Played::new(outcome, Some(Abort::Panic), vec![Duration::ZERO; seats])
}

/// What the match comes to for its tournament, once it is stored.
fn conclusion(finished: &Finished, abort: Option<Abort>) -> Conclusion {
    if let Some(event) = &finished.event {
        return Conclusion::Counted(Box::new(event.clone()));
    }
    let id = finished.record.id;
    let outcome = &finished.record.outcome;
    let why = || {
        let Outcome { reason, text, .. } = outcome;
        format!("{reason}: {text}; see `matchline replay {id}`")
    };
    match abort {
        Some(Abort::Worker) => Conclusion::LostWorker(why()),
        Some(Abort::Shutdown) => Conclusion::Unplayed,
        _ if outcome.is_aborted() => Conclusion::Failed(why()),
        _ => Conclusion::Unplayed,
    }
}

impl MatchTask {
    async fn gather(services: Arc<Services>, reservation: Reservation) -> Option<Self> {
        let (reservation, mut players) = reservation.gather().await?;
        let numbering = services.coordinator.match_numbers.next();
        // Without a store the server is stopping, and says so to all who are connected.
        let id = ping_during(&services, &mut players, numbering).await.ok()?;
        Some(Self::begin(services, id, reservation, players))
    }

    fn begin(
        services: Arc<Services>,
        id: u64,
        reservation: Reservation,
        mut players: Vec<Box<dyn Player>>,
    ) -> Self {
        let pairing = &reservation.pairing;
        let player_seats = pairing.player_seats();
        let mut round_trips = vec![None; pairing.seats.len()];
        for (player, &seat) in players.iter_mut().zip(&player_seats) {
            round_trips[seat] = player.round_trip();
        }
        let live = live_match(&services, id, &reservation, round_trips);
        let running = reservation.begin(live);
        let live = &running.live;
        let settings = live.public_settings();
        for (player, &seat) in players.iter_mut().zip(&player_seats) {
            let start = MatchStart {
                id: live.id,
                rules: &live.rules,
                settings: &settings,
                players: &live.players,
                seat,
            };
            player.start(&start, running.reservation.pairing.counts());
        }
        Self {
            services,
            running,
            players,
            player_seats,
            epilogue: String::new(),
        }
    }

    fn pairing(&self) -> &Pairing {
        &self.running.reservation.pairing
    }

    /// All of a game's own code runs in here, where a panic is caught.
    async fn play(&mut self) -> Played {
        let live = self.running.live.clone();
        let mut has_people = false;
        for player in &mut self.players {
            if player.pace() == Pace::ByHand {
                player.set_guide(live.rules.setup.guide());
                has_people = true;
            }
        }
        let mut house_bots = Vec::new();
        for (participant, name) in self.pairing().seats.iter().zip(&live.players) {
            if let Participant::House(level) = *participant {
                let pool = self.services.search_pool.clone();
                let game = live.rules.game;
                house_bots.push(house_seat(
                    game,
                    level,
                    name,
                    live.seed,
                    pool,
                    Some(live.id),
                ));
            }
        }
        let mut seats: Vec<_> = house_bots
            .iter_mut()
            .map(|bot| bot.as_mut() as &mut dyn Seat)
            .collect();
        for (player, &seat) in self.players.iter_mut().zip(&self.player_seats) {
            seats.insert(seat, player.as_mut());
        }

        let mut table = Table::new(&live.rules, &live.players, live.seed);
        let process = live.rules.setup.program().and_then(|_| {
            let options = StartOptions {
                permit: Some(self.services.referee_permits.wait(live.venue)),
                idle: Some(self.services.idle_referees.clone()),
                ..Default::default()
            };
            GameProcess::new(&live.rules, live.clock, &live.players, live.seed, options)
        });
        let uptime = &self.services.uptime;
        let mut runner =
            Runner::new(&mut table, live.clock, seats, &live.journal, uptime).with_process(process);
        let has_house = self.running.reservation.pairing.has_house();
        if live.venue == VenueKind::Challenge || (live.tournament.is_none() && has_house) {
            runner.stop_when_abandoned();
        }
        let played = runner.play_unless(self.running.aborted()).await;
        if has_people {
            self.epilogue = table.epilogue();
        }
        played
    }

    /// Logs the result, and makes the record.
    async fn conclude(&mut self, mut played: Played) -> (Box<Finished>, Conclusion) {
        if self.was_lost_to_a_signal(&played).await {
            played.abort = Some(Abort::Shutdown);
            played.outcome = Abort::Shutdown.outcome(played.used.len());
            played.diagnosis = None;
        }
        let last_acts = self.note_suspects(&mut played);
        self.log_result(&played);
        let abort = played.abort;
        let now = self.services.uptime.now();
        let finished = make_record(&self.running, played, &last_acts, now);
        let conclusion = conclusion(&finished, abort);
        (Box::new(finished), conclusion)
    }

    /// Whether a program that the server or a worker ran may have failed only because it got the
    /// signal that stops them. That signal can reach the program first, so this may wait for it.
    async fn was_lost_to_a_signal(&mut self, played: &Played) -> bool {
        let placings = &played.outcome.placings;
        let mut has_own_program_died = played.diagnosis.is_some();
        let has_turns = self.running.live.rules.game.has_turns();
        let has_crashed_unseen = |player: &dyn Player| !has_turns && player.has_crashed();
        let mut has_hosted_bot_died = self.players.iter().any(|it| has_crashed_unseen(&**it));
        for (seat, placing) in self.pairing().seats.iter().zip(placings) {
            if placing.fault == Some(Fault::Disconnect) {
                has_own_program_died |= matches!(seat, Participant::House(_));
                has_hosted_bot_died |= matches!(seat, Participant::Hosted { .. });
            }
        }
        if has_own_program_died || has_hosted_bot_died {
            let services = self.services.clone();
            let signal = services
                .uptime
                .timeout(SIGNAL_WAIT, services.signalled_at.wait());
            ping_during(&self.services, &mut self.players, signal).await;
        }
        let signalled_at = self.services.signalled_at.get().copied();
        let mut players = self.players.iter().zip(&self.player_seats);
        (has_own_program_died && signalled_at.is_some())
            || players.any(|(player, &seat)| {
                (placings[seat].fault.is_some() || has_crashed_unseen(&**player))
                    && player.may_have_been_signalled(signalled_at)
            })
    }

    /// If the referee failed after someone's act, returns who acted last and how. That is added to
    /// the diagnosis, and in a rated match it is held against them.
    fn note_suspects(&self, played: &mut Played) -> Vec<(Name, VerbPhrase)> {
        let live = &self.running.live;
        let Some(diagnosis) = &mut played.diagnosis else {
            return Vec::new();
        };
        let mut suspects = Vec::new();
        for (seat, act) in std::mem::take(&mut played.last_acts) {
            *diagnosis += &format!("\n  before that, {} {act}", live.players[seat]);
            suspects.push((live.players[seat].clone(), act));
        }
        if self.pairing().is_rated() {
            self.services
                .coordinator
                .note_suspects(live.rules.game.name, live.id, &suspects);
        }
        suspects
    }

    /// Logs the result, and counts it in the metrics.
    fn log_result(&mut self, played: &Played) {
        let outcome = &played.outcome;
        let live = &self.running.live;
        let game = live.rules.game.name;
        let players = comma_list(&live.players);
        tracing::info!(
            id = live.id,
            game,
            players,
            reason = outcome.reason,
            "{}",
            outcome.story()
        );
        let troubles = played.diagnosis.iter().chain(&played.warning);
        for line in troubles.flat_map(|text| text.lines()) {
            tracing::warn!(id = live.id, game, "{line}");
        }
        let now = self.services.uptime.now();
        for (player, &seat) in self.players.iter_mut().zip(&self.player_seats) {
            let excused = player.excused(now);
            if excused >= LEAST_REFUND_LOGGED {
                tracing::info!(
                    id = live.id,
                    name = live.players[seat].as_str(),
                    ms = excused.as_millis(),
                    "outages, or a core's other work, were not charged"
                );
            }
        }
        let access = match live.tournament {
            Some(_) => live.access_for(&self.services.coordinator.viewer(None)),
            None => MatchAccess::Whole,
        };
        self.services.metrics.count(game, outcome, access);
    }

    /// Returns the players' new ratings, if the match is rated, or why it will never be stored.
    async fn store(&mut self, finished: Box<Finished>) -> Result<Vec<Rating>, String> {
        let mut receipt = self.services.store.submit(Change::Match(finished));
        let why =
            match ping_during(&self.services, &mut self.players, receipt.stored_or_stuck()).await {
                Ok(ratings) => return Ok(ratings),
                Err(why) => why,
            };
        for player in &mut self.players {
            player.explain(&format!(
                "The match is over, but its result must wait: {why}"
            ));
        }
        ping_during(&self.services, &mut self.players, receipt.stored_or_lost()).await
    }

    fn announce_result(self, outcome: &Outcome, conclusion: Conclusion, ratings: &[Rating]) {
        let live = self.running.live.clone();
        live.outcome_text.get_or_init(|| outcome.text.clone());
        self.running.finish(conclusion, ratings);
        for (player, seat) in self.players.into_iter().zip(self.player_seats) {
            player.dismiss(&end_line(live.id, live.seed, outcome, seat), &self.epilogue);
        }
    }
}
