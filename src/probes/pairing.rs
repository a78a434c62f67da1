//! Times the public queue and tournaments.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::catalogue::Catalogue;
use crate::games::{Outcome, Random, Rules, Settings};
use crate::lobby::{self, Lobby, Policy, Request, Ticket, TicketId, Venue};
use crate::tournament::{Action, Event, Format, Plan, Tournament};

pub(super) fn ticket(number: usize, now: Instant) -> Ticket {
    Ticket {
        id: TicketId {
            connection: number as u64,
            number: 0,
        },
        name: Name::resembling("p", number + 1),
        is_registered: true,
        since: now,
    }
}

/// A pairing, when this many players  come to the public queue at once.
pub fn queue_pairing(players: usize) -> anyhow::Result<f64> {
    let game = Catalogue::default().find("pentago")?;
    let rules = Arc::new(Rules::new(game, Settings::default())?);
    let policy = Policy {
        house_after: Some(Duration::from_secs(30)),
        most_rooms: 0,
        most_house_matches: 256,
    };
    let mut lobby = Lobby::new([rules.clone()], policy);
    let now = Instant::now();
    for number in 0..players {
        lobby.join(ticket(number, now), Request::Public(rules.game), now)?;
    }
    lobby.tick(now + Duration::from_secs(10));
    let pairings = std::iter::from_fn(|| lobby.poll_decision())
        .filter(|event| matches!(event, lobby::LobbyDecision::Paired(_)));
    anyhow::ensure!(pairings.count() == players / 2);
    Ok(now.elapsed().as_secs_f64() / (players / 2) as f64)
}

/// The slowest round of a whole Swiss.
pub fn swiss_round(entrants: usize) -> anyhow::Result<f64> {
    let now = Instant::now();
    let mut random = Random::new(1, "results");
    let mut slowest = 0f64;
    let plan = Plan::new("cup".parse()?, "pentago", Format::Swiss);
    let mut tournament = Tournament::create(plan, &Default::default(), now)?;
    for number in 0..entrants {
        tournament.arrive(ticket(number, now), now)?;
    }
    let mut start = Instant::now();
    tournament.start(|_| 0.0, 1, now)?;
    while let Some(action) = tournament.poll_action() {
        slowest = slowest.max(start.elapsed().as_secs_f64());
        start = Instant::now();
        if let Action::Play(pairing) = action
            && let Venue::Tournament { fixture, .. } = pairing.venue
        {
            let outcome = Outcome::ranked("", String::new(), &[random.below(5), random.below(5)]);
            let event = Event::played(fixture, 0, &pairing.names(), &outcome);
            tournament.match_ended(fixture, event, now);
            for ticket in pairing.tickets() {
                tournament.arrive(ticket.clone(), now)?;
            }
        }
    }
    Ok(slowest)
}

/// A whole knockout with ten games to a tie, and for each event the calls that its director makes.
/// Every match that can start does, and lasts from one to two seconds of a virtual time in which
/// the director ticks.
pub fn knockout_directing(entrants: usize) -> anyhow::Result<f64> {
    const TICK: Duration = Duration::from_millis(200);
    let start = Instant::now();
    let mut now = start;
    let mut next_tick = now + TICK;
    let mut random = Random::new(1, "results");
    let plan = Plan {
        games: 10,
        ..Plan::new("cup".parse()?, "pentago", Format::Knockout)
    };
    let mut tournament = Tournament::create(plan, &Default::default(), now)?;
    let publish = |tournament: &Tournament| drop(black_box(Arc::new(tournament.headline())));
    let arrive = |tournament: &mut Tournament, ticket, now| {
        black_box(tournament.waiting_count());
        tournament.arrive(ticket, now).map(|()| publish(tournament))
    };
    for number in 0..entrants {
        arrive(&mut tournament, ticket(number, now), now)?;
    }
    tournament.start(|_| 0.0, 1, now)?;
    // The running matches, keyed by the time of their end and their fixture.
    let mut matches = BTreeMap::new();
    while tournament.needs_ticks() {
        while let Some(action) = tournament.poll_action() {
            if let Action::Play(pairing) = action
                && let Venue::Tournament { fixture, .. } = pairing.venue
            {
                let length = Duration::from_millis(1000 + random.below(1000) as u64);
                matches.insert((now + length, fixture), pairing);
            }
        }
        if let Some(first) = matches
            .first_entry()
            .filter(|first| first.key().0 < next_tick)
        {
            let ((end, fixture), pairing) = first.remove_entry();
            now = end;
            let outcome = Outcome::ranked("", String::new(), &[random.below(5), random.below(5)]);
            let event = Event::played(fixture, 0, &pairing.names(), &outcome);
            tournament.match_ended(fixture, event, now);
            publish(&tournament);
            for ticket in pairing.tickets() {
                arrive(&mut tournament, ticket.clone(), now)?;
            }
        } else {
            now = next_tick;
            next_tick += TICK;
            tournament.tick(now);
            publish(&tournament);
        }
    }
    anyhow::ensure!(tournament.headline().decided >= 10 * (entrants - 1));
    Ok(start.elapsed().as_secs_f64())
}
