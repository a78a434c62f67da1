//! How absences and withdrawals affect the standings.

use std::time::Duration;

use super::mock_server::*;
use crate::tournament::state::Phase;
use crate::tournament::*;

const WAIT: Duration = Duration::from_secs(60);

fn row(standings: &[Standing], seed: usize) -> &Standing {
    standings.iter().find(|row| row.name == name(seed)).unwrap()
}

#[test]
fn a_double_forfeit_advances_nobody_and_ranks_below_all_who_played() {
    for is_withdrawn in [false, true] {
        let mut server =
            MockServer::start(plan("pentago", Format::Knockout, 1, None), 8, &[0, 3, 4, 7]);
        for seed in [0, 3, 4, 7].into_iter().filter(|_| is_withdrawn) {
            server.tournament.withdraw(&name(seed), server.now).unwrap();
        }
        server.now += WAIT;
        let standings = server.finish(by_seed);
        let order: Vec<_> = standings
            .iter()
            .map(|row| (row.name.as_str(), row.rounds_won, row.forfeits))
            .collect();
        assert_eq!(order[..2], [("1", 3, 0), ("2", 1, 0)]);
        assert_eq!(
            order[4..],
            [("0", 0, 1), ("3", 0, 1), ("4", 0, 1), ("7", 0, 1)]
        );
        assert_eq!(server.tables.len(), 3);
    }
}

#[test]
fn a_knockout_bye_needs_its_player_and_does_not_outrank_playing() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 3, &[0]);
    server.now += WAIT;
    assert_eq!(
        points(&server.finish(by_seed)),
        [("1", 2.0), ("2", 0.0), ("0", 0.0)]
    );

    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 3, &[]);
    server.depart(0);
    server.now += WAIT;
    assert_eq!(
        points(&server.finish(by_seed)),
        [("1", 2.0), ("2", 0.0), ("0", 1.0)]
    );
}

#[test]
fn the_absent_get_no_swiss_bye_and_give_only_one_walkover() {
    for absentee in 0..9 {
        let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, None), 9, &[absentee]);
        server.now += WAIT;
        let standings = server.finish(at_random);
        let last = standings.last().unwrap();
        assert_eq!(
            (&last.name, last.points, last.walkovers, last.forfeits),
            (&name(absentee), 0.0, 0, 4)
        );
        assert!(
            standings[..8].iter().all(|row| row.played >= 3),
            "{standings:?}"
        );
    }
}

#[test]
fn a_swiss_bye_counts_as_a_win_over_an_equal() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(1)), 3, &[]);
    let standings = server.finish(by_seed);
    let holder = row(&standings, 2);
    assert_eq!(
        (holder.points, holder.buchholz, holder.sonneborn_berger),
        (1.0, 1.0, 1.0)
    );
}

#[test]
fn rounds_that_an_opponent_sat_out_count_as_its_draws_and_are_not_given_back() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(2)), 4, &[]);
    server.tournament.pause(server.now).unwrap();
    server.play(2, by_seed);
    server.tournament.withdraw(&name(2), server.now).unwrap();
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
    let standings = server.finish(by_seed);
    // Seed 0 beat seed 2, who then had no points and sat out one round, and seed 1, who has one
    // point.
    assert_eq!(row(&standings, 0).buchholz, 1.5);
    let reinstatement = server.tournament.reinstate(&name(2), server.now).unwrap();
    assert_eq!(
        (reinstatement.reopened, reinstatement.lost_rounds),
        (0, [2].into())
    );
}

#[test]
fn a_withdrawal_gives_walkovers_at_once_though_nobody_is_connected() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 3, &[2]);
    server.play(1, by_seed);
    server.depart(0);
    server.depart(1);
    server.tournament.withdraw(&name(2), server.now).unwrap();
    assert_eq!(server.tournament.phase, Phase::Finished);
    assert_eq!(
        points(&server.tournament.standings()),
        [("0", 2.0), ("1", 1.0), ("2", 0.0)]
    );
}

#[test]
fn one_who_never_came_gains_nothing_from_a_withdrawal() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 3, &[1, 2]);
    server.tournament.withdraw(&name(2), server.now).unwrap();
    server.now += WAIT;
    assert_eq!(
        points(&server.finish(by_seed)),
        [("0", 2.0), ("1", 0.0), ("2", 0.0)]
    );
}

/// A Swiss of four in which seeds 1 and 3 have been away for the wait, and seeds 0 and 2 have just
/// met.
fn swiss_with_two_present() -> MockServer {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(3)), 4, &[1, 3]);
    server.now += WAIT;
    server.play(9, by_seed);
    assert_eq!(server.tables, [[0, 2]]);
    server
}

#[test]
fn a_swiss_that_cannot_be_paired_without_the_absent_waits_for_them_again() {
    let mut server = swiss_with_two_present();
    server.now += WAIT / 2;
    server.play(9, by_seed);
    assert_eq!(server.tournament.phase, Phase::Running);
    server.arrive(1);
    server.arrive(3);
    let standings = server.finish(by_seed);
    assert_eq!(
        [0, 1, 2, 3].map(|seed| row(&standings, seed).played),
        [3, 2, 3, 2]
    );
}

#[test]
fn a_swiss_ends_with_all_its_rounds_though_the_absent_never_return() {
    let mut server = swiss_with_two_present();
    for _round in [2, 3] {
        server.now += WAIT;
        server.play(9, by_seed);
    }
    assert_eq!(
        points(&server.finish(by_seed)),
        [("0", 3.0), ("2", 2.0), ("1", 0.0), ("3", 0.0)]
    );
}

#[test]
fn reinstating_revives_a_swiss_that_withdrawals_cut_short() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(3)), 4, &[]);
    for seed in [1, 3] {
        server.tournament.withdraw(&name(seed), server.now).unwrap();
    }
    server.finish(by_seed);
    for seed in [1, 3] {
        server
            .tournament
            .reinstate(&name(seed), server.now)
            .unwrap();
    }
    server.play(0, by_seed);
    server.crash();
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
    assert!(server.finish(by_seed).iter().all(|row| row.played == 3));
}

#[test]
fn an_absentee_sits_out_a_swiss_until_it_reconnects_whatever_restarts_the_wait() {
    for trouble in ["restart", "pause", "next"] {
        let swiss = Plan {
            round_at_a_time: trouble == "next",
            ..plan("pentago", Format::Swiss, 1, Some(5))
        };
        let mut server = MockServer::start(swiss, 10, &[0]);
        server.now += WAIT;
        // Seed 0 forfeits round 1 while the others play. Each of the rounds has four matches.
        for round in 1..=4 {
            server.play(0, by_seed);
            match trouble {
                "restart" => server.crash_without(&[0]),
                "pause" => {
                    server.tournament.pause(server.now).unwrap();
                    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
                }
                _ if round > 1 => server.tournament.release_round(server.now).unwrap(),
                _ => {}
            }
            if round == 4 {
                server.arrive(0);
            }
            server.play(4, by_seed);
        }
        let own = server.tournament.by_name[&name(0)];
        let matchups = server
            .tournament
            .fixtures
            .iter()
            .map(|fixture| &fixture.matchup);
        let sat_out: Vec<_> = matchups
            .filter(|matchup| matchup.players.contains(&own))
            .map(|matchup| matchup.sits_out)
            .collect();
        assert_eq!(sat_out, [false, true, true, true, false], "{trouble}");
    }
}

#[test]
fn a_restart_remembers_that_an_absentee_came_back() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(2)), 6, &[0, 3]);
    // Seed 0 looks in and leaves before its opponent comes, so that its return is not its first
    // appearance.
    server.arrive(0);
    server.depart(0);
    server.arrive(3);
    server.now += WAIT;
    server.play(0, by_seed);
    server.arrive(0);
    server.play(0, by_seed);
    server.crash_without(&[0]);
    server.play(9, by_seed);
    server.arrive(0);
    let standings = server.finish(by_seed);
    assert_eq!(
        (row(&standings, 0).forfeits, row(&standings, 0).played),
        (1, 1)
    );
}

#[test]
fn a_withdrawal_gives_its_walkovers_in_held_rounds_too() {
    let held = |format| Plan {
        round_at_a_time: true,
        ..plan("pentago", format, 1, None)
    };
    let mut server = MockServer::start(held(Format::RoundRobin), 3, &[]);
    server.play(9, by_seed);
    let sat_out = (0..3)
        .find(|seed| !server.tables[0].contains(seed))
        .unwrap();
    server
        .tournament
        .withdraw(&name(sat_out), server.now)
        .unwrap();
    assert_eq!(server.tournament.phase, Phase::Finished);

    // One half of the bracket withdraws, which leaves a final that is only a bye.
    let mut server = MockServer::start(held(Format::Knockout), 4, &[0, 3]);
    for seed in [0, 3] {
        server.tournament.withdraw(&name(seed), server.now).unwrap();
    }
    assert_eq!(points(&server.finish(by_seed))[0], ("1", 2.0));
}

#[test]
fn nobody_is_withdrawn_from_a_cancelled_tournament() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[]);
    server.tournament.cancel(server.now).unwrap();
    let refusal = server
        .tournament
        .withdraw(&name(0), server.now)
        .unwrap_err();
    assert!(refusal.to_string().contains("it was cancelled"));
}
