//! What is written down about a match: its listing while it is live, and its record afterwards.

use std::time::{Duration, Instant};

use matchline_protocol::{Name, VerbPhrase};

use crate::lobby::{Participant, Venue};
use crate::runner::{Journal, Played, Record, VenueKind};
use crate::server::coordinator::{Reservation, RunningMatch};
use crate::server::services::Services;
use crate::spectate::LiveMatch;
use crate::store::Finished;
use crate::tournament::{Event, SetAside};

/// `round_trips` has an entry for each seat.
pub fn live_match(
    services: &Services,
    id: u64,
    reservation: &Reservation,
    round_trips: Vec<Option<Duration>>,
) -> LiveMatch {
    let pairing = &reservation.pairing;
    // Every seat gets the longest round trip free, so that distance costs nobody time. This is
    // capped, because a client can lengthen its round trip on purpose.
    let longest = round_trips.iter().flatten().max().copied();
    let lag = longest.unwrap_or_default().min(services.config.limits.lag);
    let (venue, tournament) = match &pairing.venue {
        Venue::Public | Venue::HostedLadder => (VenueKind::Public, None),
        Venue::Challenge => (VenueKind::Challenge, None),
        Venue::Room(_) => (VenueKind::Room, None),
        Venue::House => (VenueKind::House, None),
        Venue::Tournament { name, .. } => (VenueKind::Tournament, Some(name.clone())),
    };
    LiveMatch {
        id,
        rules: pairing.rules.clone(),
        venue,
        is_sealed: services.coordinator.is_sealed(tournament.as_ref()),
        tournament,
        players: pairing.names(),
        clock: pairing.rules.clock.with_lag(lag.as_millis() as u64),
        versions: pairing.versions(),
        round_trips,
        seed: reservation.seed,
        started: jiff::Timestamp::now(),
        began: services.uptime.now(),
        journal: Journal::default(),
        outcome_text: Default::default(),
        followers: Default::default(),
    }
}

/// `last_acts` is empty unless the referee failed after a player's act.
pub fn make_record(
    running: &RunningMatch,
    played: Played,
    last_acts: &[(Name, VerbPhrase)],
    now: Instant,
) -> Finished {
    let live = &running.live;
    let pairing = &running.reservation.pairing;
    let registered = pairing
        .seats
        .iter()
        .map(Participant::is_registered)
        .collect();
    let event = match pairing.venue {
        Venue::Tournament { fixture, .. } if !last_acts.is_empty() => {
            Some(Event::SetAside(SetAside {
                fixture,
                id: live.id,
                players: live.players.clone(),
                last_acts: last_acts.to_vec(),
            }))
        }
        Venue::Tournament { fixture, .. } => {
            Event::played(fixture, live.id, &live.players, &played.outcome)
        }
        _ => None,
    };
    let is_rated = pairing.is_rated() && !played.outcome.is_aborted();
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
        diagnosis: played.diagnosis.or(played.warning),
        replay_extension: played.replay_extension,
        is_erased: false,
        void: false,
    };
    Finished {
        record,
        journal: live.journal.text().clone(),
        registered,
        event,
    }
}
