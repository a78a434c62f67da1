//! Tournaments of bots that were handed in.

use std::collections::{BTreeSet, VecDeque};

use super::hall::*;
use crate::games::Outcome;
use crate::lobby::{Pairing, Participant, Ticket, TicketId, Venue};
use crate::tournament::state::Phase;
use crate::tournament::*;

fn hosted(format: Format) -> Plan {
    let baselines = if format == Format::Gauntlet {
        vec![name(0), "house-strong".parse().unwrap()]
    } else {
        Vec::new()
    };
    Plan {
        hosted: true,
        seed: Some(7),
        baselines,
        ..plan("pentago", format, 2, None)
    }
}

/// Bot 0 is a baseline, and each bot's version is its number plus one.
fn field(bots: usize) -> HostedField {
    let entry = |bot| HostedEntry {
        name: name(bot),
        version: bot as u32 + 1,
        is_baseline: bot == 0,
    };
    HostedField {
        as_of_ms: 1000,
        bots: (0..bots).map(entry).collect(),
    }
}

/// `luck` stands for the ratings and the server's own seed.
fn start(plan: Plan, entered: &[usize], bots: usize, luck: u64) -> Hall {
    let now = std::time::Instant::now();
    let mut tournament = Tournament::create(plan, &Default::default(), now).unwrap();
    tournament
        .enter(&entered.iter().copied().map(name).collect::<Vec<_>>(), now)
        .unwrap();
    tournament.take_field(&field(bots), now).unwrap();
    tournament
        .start(
            |name| (name.as_str().parse::<u64>().unwrap() * luck % 7) as f64,
            luck,
            now,
        )
        .unwrap();
    Hall {
        tournament,
        now,
        log: Vec::new(),
        playing: VecDeque::new(),
        tables: Vec::new(),
        dismissed: 0,
    }
}

fn fill_slots(hall: &mut Hall, at_once: usize) {
    hall.tournament.tick(hall.now);
    while hall.playing.len() < at_once
        && let Some(wanted) = hall.tournament.slots_wanted()
    {
        hall.tournament.begin_hosted(wanted.for_next_match);
        hall.play(0, by_seed);
    }
}

fn fixture_of(pairing: &Pairing) -> usize {
    let Venue::Tournament { fixture, .. } = pairing.venue else {
        panic!()
    };
    fixture
}

/// The match that began last ends first, and its seed decides it. Returns each match's players and
/// seed.
fn play_out(hall: &mut Hall, at_once: usize) -> BTreeSet<(String, u64)> {
    let mut played = BTreeSet::new();
    loop {
        fill_slots(hall, at_once);
        let Some(pairing) = hall.playing.pop_back() else {
            return played;
        };
        for seat in &pairing.seats {
            if let Participant::Hosted { name, version } = seat {
                assert_eq!(name.as_str(), (version - 1).to_string());
            }
        }
        let seed = pairing.seed.unwrap();
        assert!(played.insert((format!("{:?}", pairing.names()), seed)));
        let outcome = Outcome::ranked("", String::new(), &[seed % 3, 1].map(|score| score as i64));
        let event = Event::played(
            fixture_of(&pairing),
            played.len() as u64,
            &pairing.names(),
            &outcome,
        );
        hall.tournament
            .match_ended(fixture_of(&pairing), event, hall.now);
    }
}

#[test]
fn a_seed_gives_the_same_matches_in_every_format_whatever_the_ratings_and_the_slots() {
    for format in [
        Format::RoundRobin,
        Format::Swiss,
        Format::Knockout,
        Format::Tables,
        Format::Gauntlet,
    ] {
        let mut original = start(hosted(format), &[], 8, 1);
        let matches = play_out(&mut original, 1);
        assert_eq!(original.tournament.phase, Phase::Finished, "{format:?}");
        let standings = original.tournament.standings();
        assert_eq!(standings.len(), 7, "{format:?} ranks all but the baseline");

        let mut clone = start(
            original.tournament.plan_for_clone(name(99)),
            &[7, 6, 5, 4, 3, 2, 1],
            9,
            3,
        );
        assert_eq!(play_out(&mut clone, 5), matches, "{format:?}");
        assert_eq!(
            points(&clone.tournament.standings()),
            points(&standings),
            "{format:?}"
        );

        let mut other = start(
            Plan {
                seed: Some(8),
                ..hosted(format)
            },
            &[],
            8,
            1,
        );
        assert!(play_out(&mut other, 1).is_disjoint(&matches), "{format:?}");
    }
}

#[test]
fn every_format_ends_without_an_entrant_that_has_no_version_and_one_that_is_withdrawn() {
    for format in [
        Format::RoundRobin,
        Format::Swiss,
        Format::Knockout,
        Format::Tables,
        Format::Gauntlet,
    ] {
        let mut hall = start(hosted(format), &[1, 2, 3, 4, 9], 5, 1);
        hall.tournament.withdraw(&name(4), hall.now).unwrap();
        let matches = play_out(&mut hall, 3);
        assert_eq!(hall.tournament.phase, Phase::Finished, "{format:?}");
        assert!(!matches.is_empty());
        assert!(
            matches
                .iter()
                .all(|(players, _)| !players.contains(['4', '9'])),
            "{format:?}: {matches:?}"
        );
        let kept = hall.tournament.plan_for_clone(name(99)).kept_versions;
        assert!(kept.contains(&(name(9), None)) && kept.contains(&(name(1), Some(2))));
    }
}

#[test]
fn a_pause_gives_up_the_slots_and_a_restart_keeps_the_versions() {
    let mut hall = start(hosted(Format::RoundRobin), &[], 4, 1);
    assert_eq!(
        hall.tournament
            .slots_wanted()
            .map(|wanted| (wanted.for_next_match, wanted.in_all)),
        Some((2, 12))
    );
    fill_slots(&mut hall, 2);
    hall.tournament.pause(hall.now).unwrap();
    assert_eq!(hall.tournament.slots_wanted(), None);
    hall.play(0, by_seed);
    hall.crash_without(&[0, 1, 2]);
    assert!(play_out(&mut hall, 2).is_empty());
    hall.tournament.start(|_| 0.0, 1, hall.now).unwrap();
    assert_eq!(play_out(&mut hall, 2).len(), 6);
}

#[test]
fn no_connection_takes_an_entrants_place() {
    let mut hall = start(hosted(Format::RoundRobin), &[1, 2, 9], 3, 1);
    for entrant in [1, 9] {
        let id = TicketId {
            connection: 1,
            number: 0,
        };
        let ticket = Ticket {
            id,
            name: name(entrant),
            is_registered: true,
            rating: 0.0,
            since: hall.now,
        };
        assert!(hall.tournament.arrive(ticket, hall.now).is_err());
    }
}

#[test]
fn lost_workers_pause_it_only_when_one_fixture_has_lost_twenty() {
    let mut hall = start(hosted(Format::RoundRobin), &[], 3, 1);
    for _ in 0..20 {
        assert_eq!(hall.tournament.phase, Phase::Running);
        fill_slots(&mut hall, 1);
        let fixture = fixture_of(&hall.playing.pop_back().unwrap());
        hall.tournament
            .match_lost_its_worker(fixture, "worker-error".into(), hall.now);
    }
    assert_eq!(hall.tournament.phase, Phase::Paused);
}
