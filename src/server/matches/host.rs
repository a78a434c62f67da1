//! Sees one match through: seats its players, has it played, stores it, and only then tells them
//! the result.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;

use crate::games::{Outcome, Table};
use crate::lobby::{Pairing, Participant, Venue};
use crate::rating::Rating;
use crate::runner::{
    Abort, Journal, MatchStart, Pace, Played, Record, RefereeProcess, Runner, Seat, StartOptions,
    VenueKind, comma_list, end_line, house_seat,
};
use crate::secret::fresh_seed;
use crate::server::coordinator::{Conclusion, Reservation, Reservations, RunningMatch};
use crate::server::player::Player;
use crate::server::services::Services;
use crate::spectate::LiveMatch;
use crate::store::{Change, Finished};
use crate::tournament::Event;

struct Host {
    services: Arc<Services>,
    running: RunningMatch,
    players: Vec<Box<dyn Player>>,
    /// The seat of each player. House bots have the rest.
    player_seats: Vec<usize>,
    /// What those who played by hand are shown at the end.
    epilogue: String,
}

/// Gives each match a task of its own.
pub async fn host_all(services: Arc<Services>, mut reservations: Reservations) {
    while let Some(reservation) = reservations.next().await {
        tokio::spawn(host(services.clone(), reservation));
    }
}

async fn host(services: Arc<Services>, reservation: Reservation) {
    let Some((reservation, players)) = reservation.gather().await else {
        return;
    };
    let mut host = Host::begin(services, reservation, players);
    // A panic aborts this match, and no other.
    let played = AssertUnwindSafe(host.play())
        .catch_unwind()
        .await
        .unwrap_or_else(|_| {
            let seats = host.running.live.players.len();
            Played {
                outcome: Abort::Panic.outcome(seats),
                abort: Some(Abort::Panic),
                used: vec![Duration::ZERO; seats],
                diagnosis: None,
            }
        });
    host.log_result(&played);
    let outcome = played.outcome.clone();
    let abort = played.abort;
    let finished = host.make_record(played);
    let why = || {
        format!(
            "{}: {}; see `matchline replay {}`",
            outcome.reason, outcome.text, host.running.live.id
        )
    };
    let conclusion = match finished.event.clone() {
        Some(event) => Conclusion::Counted(event),
        None if abort == Some(Abort::Worker) => Conclusion::LostWorker(why()),
        None if outcome.is_aborted() && abort != Some(Abort::Shutdown) => Conclusion::Failed(why()),
        None => Conclusion::Unplayed,
    };
    match host.store(finished).await {
        Ok(ratings) => host.announce_result(&outcome, conclusion, &ratings),
        Err(_) => host.announce_result(
            &Abort::NotStored.outcome(outcome.placings.len()),
            Conclusion::Unplayed,
            &[],
        ),
    }
}

impl Host {
    fn begin(
        services: Arc<Services>,
        reservation: Reservation,
        mut players: Vec<Box<dyn Player>>,
    ) -> Self {
        let pairing = &reservation.pairing;
        let player_seats = pairing.player_seats();
        let mut round_trips = vec![None; pairing.seats.len()];
        for (player, &seat) in players.iter_mut().zip(&player_seats) {
            round_trips[seat] = player.round_trip();
        }
        // Every seat gets the longest round trip free, so that distance costs nobody time. A client
        // can feign distance with late pongs, and then has thinking time that other bots do not
        // know they have. Hence the cap.
        let longest = round_trips
            .iter()
            .flatten()
            .max()
            .copied()
            .unwrap_or_default();
        let lag = longest.min(services.config.limits.lag);
        let (venue, tournament) = match &pairing.venue {
            Venue::Public | Venue::HostedLadder => (VenueKind::Public, None),
            Venue::Challenge => (VenueKind::Challenge, None),
            Venue::Room(_) => (VenueKind::Room, None),
            Venue::House => (VenueKind::House, None),
            Venue::Tournament { name, .. } => (VenueKind::Tournament, Some(name.clone())),
        };
        let live = LiveMatch {
            id: 0,
            rules: pairing.rules.clone(),
            venue,
            tournament,
            players: pairing.names(),
            clock: pairing.rules.clock.with_more_delay(lag.as_millis() as u64),
            versions: pairing.versions(),
            round_trips,
            seed: pairing
                .seed
                .or(pairing.rules.seed)
                .unwrap_or_else(fresh_seed),
            started: jiff::Timestamp::now(),
            began: services.uptime.now(),
            journal: Journal::default(),
            ending: Default::default(),
            followers: Default::default(),
        };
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
            player.start(&start);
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

    /// All of a game's own code runs in here.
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
                house_bots.push(house_seat(live.rules.game, level, name, live.seed, pool));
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
        let permit = live
            .rules
            .setup
            .program()
            .map(|_| self.services.referee_permits.wait(live.venue));
        let options = StartOptions {
            permit,
            ..Default::default()
        };
        let referee =
            RefereeProcess::new(&live.rules, live.clock, &live.players, live.seed, options);
        let mut runner = Runner::new(
            &mut table,
            live.clock,
            seats,
            &live.journal,
            &self.services.uptime,
        )
        .with_referee(referee);
        if live.venue == VenueKind::Challenge
            || (live.tournament.is_none() && self.running.reservation.pairing.has_house())
        {
            runner.stop_when_abandoned();
        }
        let played = runner.play_unless(self.running.aborted()).await;
        if has_people {
            self.epilogue = table.epilogue();
        }
        played
    }

    /// Also counts it in the metrics.
    fn log_result(
        &mut self,
        Played {
            outcome, diagnosis, ..
        }: &Played,
    ) {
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
        for line in diagnosis.iter().flat_map(|diagnosis| diagnosis.lines()) {
            tracing::warn!(id = live.id, game, "{line}");
        }
        let now = self.services.uptime.now();
        for (player, &seat) in self.players.iter_mut().zip(&self.player_seats) {
            let ms = player.excused(now).as_millis();
            if ms > 0 {
                tracing::info!(
                    id = live.id,
                    name = live.players[seat].as_str(),
                    ms,
                    "outages were not charged"
                );
            }
        }
        self.services.metrics.count(game, outcome);
    }

    fn make_record(&self, played: Played) -> Finished {
        let Played {
            outcome,
            used,
            diagnosis,
            ..
        } = played;
        let live = &self.running.live;
        let is_registered = |participant: &Participant| match participant {
            Participant::Player(ticket) => ticket.is_registered,
            Participant::Hosted { .. } => true,
            Participant::House(_) => false,
        };
        let registered: Vec<_> = self.pairing().seats.iter().map(is_registered).collect();
        let event = match self.pairing().venue {
            Venue::Tournament { fixture, .. } => {
                Event::played(fixture, live.id, &live.players, &outcome)
            }
            _ => None,
        };
        let round_trips_ms = live
            .round_trips
            .iter()
            .map(|round_trip| round_trip.map(|it| it.as_millis() as u64));
        let record = Record {
            id: live.id,
            game: live.rules.game.name.into(),
            rules_version: live.rules.version,
            venue: live.venue,
            tournament: live.tournament.clone(),
            rated: live.venue == VenueKind::Public
                && !registered.contains(&false)
                && !outcome.is_aborted(),
            started_ms: live.started.as_millisecond(),
            duration_ms: (self.services.uptime.now() - live.began).as_millis() as u64,
            settings: live.public_settings().overlaid(&live.rules.secret),
            seed: live.seed,
            players: live.players.clone(),
            outcome,
            used_ms: used.iter().map(|used| used.as_millis() as u64).collect(),
            round_trips_ms: if live.round_trips.iter().any(Option::is_some) {
                round_trips_ms.collect()
            } else {
                Vec::new()
            },
            versions: live.versions.clone(),
            provenance: live
                .rules
                .setup
                .program()
                .map(|program| program.provenance.clone()),
            diagnosis,
            void: false,
        };
        Finished {
            record,
            journal: live.journal.text().clone(),
            registered,
            event,
        }
    }

    /// Returns the players' new ratings, if the match is rated, or why it will never be stored.
    async fn store(&mut self, finished: Finished) -> Result<Vec<Rating>, String> {
        let mut receipt = self
            .services
            .store
            .submit(Change::Match(Box::new(finished)));
        let why = match self.attend_players_during(receipt.stored_or_stuck()).await {
            Ok(ratings) => return Ok(ratings),
            Err(why) => why,
        };
        for player in &mut self.players {
            player.explain(&format!(
                "The match is over, but its result must wait: {why}"
            ));
        }
        self.attend_players_during(receipt.stored_or_lost()).await
    }

    /// Pings go on however long the store takes, or adapters would give the server up.
    async fn attend_players_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        let mut wait = pin!(wait);
        poll_fn(|cx| {
            let now = self.services.uptime.now();
            for player in &mut self.players {
                player.keep_alive(cx, now);
            }
            wait.as_mut().poll(cx)
        })
        .await
    }

    fn announce_result(self, outcome: &Outcome, conclusion: Conclusion, ratings: &[Rating]) {
        let live = self.running.live.clone();
        live.ending.get_or_init(|| outcome.text.clone());
        self.running.finish(conclusion, ratings);
        for (player, seat) in self.players.into_iter().zip(self.player_seats) {
            player.dismiss(&end_line(live.id, live.seed, outcome, seat), &self.epilogue);
        }
    }
}
