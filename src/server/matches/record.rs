//! What is written down about a match: its listing while it is live, and its record afterwards.

use std::time::{Duration, Instant};

use crate::lobby::{Pairing, Participant, Venue};
use crate::runner::{Journal, Played, Record, VenueKind};
use crate::secret::fresh_seed;
use crate::server::coordinator::RunningMatch;
use crate::server::services::Services;
use crate::spectate::LiveMatch;
use crate::store::Finished;
use crate::tournament::Event;

/// `round_trips` has an entry for each seat. The coordinator gives the match its id afterwards.
pub fn live_match(
    services: &Services,
    pairing: &Pairing,
    round_trips: Vec<Option<Duration>>,
) -> LiveMatch {
    // Every seat gets the longest round trip free, so that distance costs nobody time. This is
    // capped, because a client could delay its pongs to get thinking time that other bots do not
    // know they have.
    let longest = round_trips.iter().flatten().max().copied();
    let lag = longest.unwrap_or_default().min(services.config.limits.lag);
    let (venue, tournament) = match &pairing.venue {
        Venue::Public | Venue::HostedLadder => (VenueKind::Public, None),
        Venue::Challenge => (VenueKind::Challenge, None),
        Venue::Room(_) => (VenueKind::Room, None),
        Venue::House => (VenueKind::House, None),
        Venue::Tournament { name, .. } => (VenueKind::Tournament, Some(name.clone())),
    };
    let fixed_seed = pairing.seed.or(pairing.rules.seed);
    LiveMatch {
        id: 0,
        rules: pairing.rules.clone(),
        venue,
        tournament,
        players: pairing.names(),
        clock: pairing.rules.clock.with_more_delay(lag.as_millis() as u64),
        versions: pairing.versions(),
        round_trips,
        seed: fixed_seed.unwrap_or_else(fresh_seed),
        started: jiff::Timestamp::now(),
        began: services.uptime.now(),
        journal: Journal::default(),
        outcome_text: Default::default(),
        followers: Default::default(),
    }
}

pub fn make_record(running: &RunningMatch, played: Played, now: Instant) -> Finished {
    let live = &running.live;
    let pairing = &running.reservation.pairing;
    let is_registered = |participant: &Participant| match participant {
        Participant::Player(ticket) => ticket.is_registered,
        Participant::Hosted { .. } => true,
        Participant::House(_) => false,
    };
    let registered: Vec<_> = pairing.seats.iter().map(is_registered).collect();
    let event = match pairing.venue {
        Venue::Tournament { fixture, .. } => {
            Event::played(fixture, live.id, &live.players, &played.outcome)
        }
        _ => None,
    };
    let is_rated = live.venue == VenueKind::Public
        && !registered.contains(&false)
        && !played.outcome.is_aborted();
    let milliseconds = |duration: Duration| duration.as_millis() as u64;
    let round_trips_ms = if live.round_trips.iter().any(Option::is_some) {
        let round_trips = live.round_trips.iter();
        round_trips.map(|time| time.map(milliseconds)).collect()
    } else {
        Vec::new()
    };
    let program = live.rules.setup.program();
    let record = Record {
        id: live.id,
        game: live.rules.game.name.into(),
        rules_version: live.rules.version,
        venue: live.venue,
        tournament: live.tournament.clone(),
        rated: is_rated,
        started_ms: live.started.as_millisecond(),
        duration_ms: milliseconds(now - live.began),
        settings: live.public_settings().overlaid(&live.rules.secret),
        seed: live.seed,
        players: live.players.clone(),
        outcome: played.outcome,
        used_ms: played.used.iter().copied().map(milliseconds).collect(),
        round_trips_ms,
        versions: live.versions.clone(),
        provenance: program.map(|program| program.provenance.clone()),
        diagnosis: played.diagnosis,
        void: false,
    };
    Finished {
        record,
        journal: live.journal.text().clone(),
        registered,
        event,
    }
}
