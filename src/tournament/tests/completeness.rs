//! What each format must have decided before it may call itself finished.

use std::collections::HashSet;

use crate::tournament::event::Matchup;
use crate::tournament::fixture::Fixture;
use crate::tournament::*;

pub fn check_complete(tournament: &Tournament) {
    assert!(
        !tournament.fixtures.iter().any(Fixture::is_open) && tournament.set_aside.is_empty(),
        "it finished with a fixture open or set aside"
    );
    let decided = || {
        tournament
            .fixtures
            .iter()
            .filter(|fixture| fixture.is_decided())
            .map(|fixture| &fixture.matchup)
    };
    // How many decided fixtures have all of these players.
    let shared = |players: &[usize]| {
        let has_all = |matchup: &&Matchup| {
            players
                .iter()
                .all(|player| matchup.players.contains(player))
        };
        decided().filter(has_all).count() as u32
    };
    let seeding = &tournament.seeding;
    let games = tournament.plan.games;
    let rounds = tournament.plan.rounds_for(tournament.starter_count);
    match tournament.plan.format {
        Format::RoundRobin => {
            for (place, &entrant) in seeding.iter().enumerate() {
                for &other in &seeding[..place] {
                    assert_eq!(shared(&[entrant, other]), games);
                }
            }
        }
        Format::Gauntlet => {
            for baseline in tournament.baselines() {
                for &entrant in seeding {
                    assert_eq!(shared(&[entrant, baseline]), games);
                }
            }
        }
        Format::Tables => assert!(seeding.iter().all(|&entrant| shared(&[entrant]) == rounds)),
        Format::Knockout => {
            let standings = tournament.standings();
            let champions = standings.iter().filter(|row| row.rounds_won == rounds);
            assert!(champions.count() <= 1);
            for row in standings.iter().filter(|row| row.rounds_won < rounds) {
                let entrant = tournament.by_name[&row.name];
                let went_out = decided().any(|matchup| {
                    matchup.round == row.rounds_won + 1 && matchup.players.contains(&entrant)
                });
                assert!(went_out, "{row:?} was never put out");
            }
        }
        Format::SwissTables => {
            let played = tournament.last_round;
            assert!(
                seeding
                    .iter()
                    .all(|&entrant| shared(&[entrant]) == played * games)
            );
            let left = seeding
                .iter()
                .filter(|&&entrant| !tournament.entrants[entrant].withdrawn);
            assert!(
                played == rounds || left.count() < 2,
                "{played} of {rounds} rounds"
            );
        }
        Format::Swiss => {
            let played = tournament.last_round;
            for &entrant in seeding {
                assert_eq!(shared(&[entrant]), played * games);
            }
            let mut left = seeding.clone();
            left.retain(|&entrant| !tournament.entrants[entrant].withdrawn);
            assert!(
                played == rounds || !can_pair(tournament, &left, played + 1),
                "{played} of {rounds} rounds"
            );
        }
    }
}

/// Whether a Swiss `round` of these players can be made with no rematch and no second bye, by
/// trying every way.
pub fn can_pair(tournament: &Tournament, players: &[usize], round: u32) -> bool {
    let matchups = tournament.fixtures.iter().map(|fixture| &fixture.matchup);
    let earlier = matchups.filter(|matchup| matchup.round < round && !matchup.sits_out);
    let met = earlier
        .map(|matchup| (Some(matchup.players[0]), matchup.players.get(1).copied()))
        .collect();
    let mut places: Vec<_> = players.iter().copied().map(Some).collect();
    places.resize(players.len().next_multiple_of(2), None);
    players.len() >= 2 && has_matching(&places, &met)
}

fn has_matching(places: &[Option<usize>], met: &HashSet<(Option<usize>, Option<usize>)>) -> bool {
    let Some((&first, rest)) = places.split_first() else {
        return true;
    };
    rest.iter().any(|&mate| {
        let mut others = rest.to_vec();
        others.retain(|&other| other != mate);
        !met.contains(&(first, mate)) && !met.contains(&(mate, first)) && has_matching(&others, met)
    })
}
