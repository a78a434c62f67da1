//! Tournaments of bots that were handed in.

use std::collections::BTreeSet;

use matchline_protocol::Name;

use super::mock_server::*;
use crate::games::Outcome;
use crate::lobby::Participant;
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
fn eligible_bots(bots: usize) -> EligibleBots {
    let entry = |bot| HostedEntry {
        name: name(bot),
        version: bot as u32 + 1,
        submitted_ms: 0,
        is_baseline: bot == 0,
    };
    EligibleBots {
        as_of_ms: 1000,
        bots: (0..bots).map(entry).collect(),
    }
}

/// `luck` stands for the ratings, and for the seed that the server draws.
fn start(plan: Plan, entered: &[usize], bots: usize, luck: u64) -> MockServer {
    let now = std::time::Instant::now();
    let mut tournament = Tournament::create(plan, &Default::default(), now).unwrap();
    let entered: Vec<_> = entered.iter().copied().map(name).collect();
    tournament.enter(&entered, now).unwrap();
    let eligible = eligible_bots(bots);
    tournament.enter_hosted_bots(&eligible, now).unwrap();
    let mut dealer = Dealer::new(0);
    let seed = dealer.disguise(tournament.plan.seed.unwrap_or(luck));
    tournament.deal(&mut dealer, seed, &eligible, 1000, now);
    let rating = |name: &Name| (name.as_str().parse::<u64>().unwrap() * luck % 7) as f64;
    tournament.start(rating, seed, now).unwrap();
    MockServer::new(tournament, now)
}

fn fill_slots(server: &mut MockServer, at_once: usize) {
    server.tournament.tick(server.now);
    while server.playing.len() < at_once
        && let Some(wanted) = server.tournament.slots_wanted()
    {
        server.tournament.begin_hosted(wanted.for_next_match);
        server.play(0, by_seed);
    }
}

/// The match that began last ends first, and its seed decides it. Returns each match's players and
/// seed.
fn play_out(server: &mut MockServer, at_once: usize) -> BTreeSet<(String, u64)> {
    let mut played = BTreeSet::new();
    loop {
        fill_slots(server, at_once);
        let Some(pairing) = server.playing.pop_back() else {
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
        let fixture = fixture_of(&pairing);
        let event = Event::played(fixture, played.len() as u64, &pairing.names(), &outcome);
        server.tournament.match_ended(fixture, event, server.now);
    }
}

#[test]
fn a_seed_gives_the_same_matches_in_every_format_whatever_the_ratings_and_the_slots() {
    for format in FORMATS {
        let mut original = start(hosted(format), &[], 8, 1);
        let matches = play_out(&mut original, 1);
        assert_eq!(original.tournament.phase, Phase::Finished, "{format:?}");
        let standings = original.tournament.standings();
        assert_eq!(standings.len(), 7, "{format:?} ranks all but the baseline");

        let same_plan = original.tournament.plan_for_clone(name(99));
        let mut clone = start(same_plan, &[7, 6, 5, 4, 3, 2, 1], 9, 3);
        assert_eq!(play_out(&mut clone, 5), matches, "{format:?}");
        assert_eq!(
            points(&clone.tournament.standings()),
            points(&standings),
            "{format:?}"
        );

        let other_seed = Plan {
            seed: Some(8),
            ..hosted(format)
        };
        let mut other = start(other_seed, &[], 8, 1);
        assert!(play_out(&mut other, 1).is_disjoint(&matches), "{format:?}");
    }
}

#[test]
fn a_clone_plays_the_same_matches_with_no_seed_given() {
    for format in FORMATS {
        let unseeded = Plan {
            seed: None,
            games: 1,
            ..hosted(format)
        };
        let mut original = start(unseeded, &[], 8, 1);
        let matches = play_out(&mut original, 1);
        let same_plan = original.tournament.plan_for_clone(name(99));
        let mut clone = start(same_plan, &[], 8, 3);
        assert_eq!(play_out(&mut clone, 5), matches, "{format:?}");
        assert_eq!(
            clone.tournament.standings(),
            original.tournament.standings()
        );
    }
}

#[test]
fn every_format_ends_without_an_entrant_that_has_no_version_and_one_that_is_withdrawn() {
    for format in FORMATS {
        let mut server = start(hosted(format), &[1, 2, 3, 4, 9], 5, 1);
        server.tournament.withdraw(&name(4), server.now).unwrap();
        let matches = play_out(&mut server, 3);
        assert_eq!(server.tournament.phase, Phase::Finished, "{format:?}");
        assert!(!matches.is_empty());
        assert!(
            matches
                .iter()
                .all(|(players, _)| !players.contains(['4', '9'])),
            "{format:?}: {matches:?}"
        );
        let kept = server.tournament.plan_for_clone(name(99)).kept_versions;
        assert!(kept.contains(&(name(9), None)) && kept.contains(&(name(1), Some(2))));
    }
}

#[test]
fn a_pause_gives_up_the_slots_and_a_restart_keeps_the_versions() {
    let mut server = start(hosted(Format::RoundRobin), &[], 4, 1);
    let wanted = server.tournament.slots_wanted().unwrap();
    assert_eq!((wanted.for_next_match, wanted.in_all), (2, 12));
    fill_slots(&mut server, 2);
    server.tournament.pause(server.now).unwrap();
    assert_eq!(server.tournament.slots_wanted(), None);
    server.play(0, by_seed);
    server.crash_without(&[0, 1, 2]);
    assert!(play_out(&mut server, 2).is_empty());
    server.tournament.start(|_| 0.0, 1, server.now).unwrap();
    assert_eq!(play_out(&mut server, 2).len(), 6);
}

#[test]
fn no_connection_takes_an_entrants_place() {
    let mut server = start(hosted(Format::RoundRobin), &[1, 2, 9], 3, 1);
    for entrant in [1, 9] {
        let ticket = ticket(entrant, server.now);
        assert!(server.tournament.arrive(ticket, server.now).is_err());
    }
}

#[test]
fn lost_workers_pause_it_only_when_one_fixture_has_lost_twenty() {
    let mut server = start(hosted(Format::RoundRobin), &[], 3, 1);
    for _ in 0..20 {
        assert_eq!(server.tournament.phase, Phase::Running);
        fill_slots(&mut server, 1);
        let fixture = fixture_of(&server.playing.pop_back().unwrap());
        server
            .tournament
            .match_lost_its_worker(fixture, "worker-error".into(), server.now);
    }
    assert_eq!(server.tournament.phase, Phase::Paused);
}
