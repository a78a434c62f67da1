//! What each format must have decided before it may call itself finished.

use std::collections::HashSet;

use crate::tournament::fixture::Fixture;
use crate::tournament::*;

pub fn check_complete(tournament: &Tournament) {
    assert!(
        !tournament.fixtures.iter().any(Fixture::is_open),
        "it finished with a fixture open"
    );
    let decided = || {
        tournament
            .fixtures
            .iter()
            .filter(|fixture| fixture.is_decided())
            .map(|fixture| &fixture.matchup)
    };
    let shared = |players: &[usize]| {
        decided()
            .filter(|matchup| {
                players
                    .iter()
                    .all(|player| matchup.players.contains(player))
            })
            .count() as u32
    };
    let seeding = &tournament.seeding;
    let games = tournament.plan.games;
    let rounds = tournament.plan.rounds_for(tournament.starters);
    match tournament.plan.format {
        Format::RoundRobin => {
            for (place, &entrant) in seeding.iter().enumerate() {
                assert!(
                    seeding[..place]
                        .iter()
                        .all(|&other| shared(&[entrant, other]) == games)
                );
            }
        }
        Format::Gauntlet => {
            for baseline in tournament.baselines() {
                assert!(
                    seeding
                        .iter()
                        .all(|&entrant| shared(&[entrant, baseline]) == games)
                );
            }
        }
        Format::Tables => assert!(seeding.iter().all(|&entrant| shared(&[entrant]) == rounds)),
        Format::Knockout => {
            let standings = tournament.standings();
            assert!(
                standings
                    .iter()
                    .filter(|row| row.rounds_won == rounds)
                    .count()
                    <= 1
            );
            for row in standings.iter().filter(|row| row.rounds_won < rounds) {
                let entrant = tournament.by_name[&row.name];
                let went_out = decided().any(|matchup| {
                    matchup.round == row.rounds_won + 1 && matchup.players.contains(&entrant)
                });
                assert!(went_out, "{row:?} was never put out");
            }
        }
        Format::Swiss => {
            let played = tournament.last_round;
            assert!(
                seeding
                    .iter()
                    .all(|&entrant| shared(&[entrant]) == played * games)
            );
            let left: Vec<_> = seeding
                .iter()
                .copied()
                .filter(|&entrant| !tournament.entrants[entrant].withdrawn)
                .collect();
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
        let others: Vec<_> = rest
            .iter()
            .copied()
            .filter(|&other| other != mate)
            .collect();
        !met.contains(&(first, mate)) && !met.contains(&(mate, first)) && has_matching(&others, met)
    })
}
