//! For the store's migration: carries a tournament over from version 1 of the rules, by adding
//! events to it. Nothing else knows those rules. They differed from version 2 in these ways:
//!
//! - A bye was granted as it was paired, and not stored. In a knockout it was not even a fixture.
//! - It was not stored who had appeared.
//! - A double forfeit left a tie level, so that in the end its higher seed went through.
//! - The tie-breaks did not adjust for unplayed games, and having played did not affect the rank.

use std::time::Instant;

use super::event::{Event, FrozenResult, Mark, Matchup};
use super::fixture::{Fixture, FixtureState};
use super::knockout::{self, EXTRA_GAMES};
use super::plan::Format;
use super::results::{BracketPlace, Standing};
use super::state::Tournament;
use super::tie_breaks;

/// The events to append to `stored`. A tournament that is over is frozen, and any other keeps what
/// has been decided and goes on under version 2.
pub fn carry_over_from_first_rules(stored: Vec<Event>) -> anyhow::Result<Vec<Event>> {
    let now = Instant::now();
    let mut tournament = Tournament::restore(stored, now)?;
    let mut added = unstored_byes(&tournament);
    added.push(appearances(&tournament));
    for event in &added {
        tournament.apply(event.clone(), now);
    }

    // The rows are tallied before the bracket gets more fixtures, which would add points.
    let mut rows = tally_with_plain_tie_breaks(&tournament);
    let (bracket, walkovers) = settle_bracket(&mut tournament, now);
    if !tournament.is_over() {
        added.extend(walkovers);
        return Ok(added);
    }
    for tie in &bracket {
        if let Some(winner) = tie.winner {
            rows[winner].rounds_won = tie.round;
        }
    }
    let format = tournament.plan.format;
    added.push(Event::Frozen(FrozenResult {
        rules_version: 1,
        ranking: ranking(format).into(),
        standings: tournament.ranked(&rows, |row| rank_key(row, format)),
        bracket,
        on_reopening: walkovers,
    }));
    Ok(added)
}

fn unstored_byes(tournament: &Tournament) -> Vec<Event> {
    let open = tournament.open_fixtures.iter().copied();
    open.filter(|&fixture| tournament.is_bye(&tournament.fixtures[fixture].matchup))
        .map(|fixture| Event::Forfeited {
            fixture,
            absent: Vec::new(),
        })
        .collect()
}

/// Counts every entrant who has played a match as having appeared. Those who are known to be
/// missing stay so until they connect.
fn appearances(tournament: &Tournament) -> Event {
    let marks = tournament.fixtures.iter().flat_map(Fixture::marks);
    let mut entrants: Vec<_> = marks
        .filter(|(_, mark)| matches!(mark, Mark::Played { .. }))
        .map(|(entrant, _)| entrant)
        .filter(|&entrant| !tournament.entrants[entrant].is_missing)
        .collect();
    entrants.sort_unstable();
    entrants.dedup();
    Event::Appeared { entrants }
}

/// A row for each entrant, in order of entry.
fn tally_with_plain_tie_breaks(tournament: &Tournament) -> Vec<Standing> {
    let mut rows = tournament.tally(tournament.view());
    let points: Vec<_> = rows.iter().map(|row| row.points).collect();
    let tie_breaks = tie_breaks::of(tournament.view(), &points, 1);
    for (row, tie_breaks) in rows.iter_mut().zip(tie_breaks) {
        row.buchholz = tie_breaks.buchholz;
        row.sonneborn_berger = tie_breaks.sonneborn_berger;
    }
    rows
}

/// Gives a walkover to each entrant whom version 1 sent through a tie, and version 2 would not.
/// Returns the bracket as version 1 had it, and the events of those walkovers.
fn settle_bracket(tournament: &mut Tournament, now: Instant) -> (Vec<BracketPlace>, Vec<Event>) {
    let mut bracket = Vec::new();
    let mut walkovers = Vec::new();
    if tournament.plan.format != Format::Knockout {
        return (bracket, walkovers);
    }
    for round in 1..=tournament.plan.rounds_for(tournament.starter_count) {
        let mut ties = knockout::places(tournament.view());
        ties.retain(|tie| tie.round == round);
        for mut tie in ties {
            if let Some(players) = unplayed_advance(tournament, &tie) {
                tie.is_decided = true;
                tie.winner = Some(players[0]);
                for event in walkover(tournament, &tie, players) {
                    tournament.apply(event.clone(), now);
                    walkovers.push(event);
                }
            }
            bracket.push(tie);
        }
    }
    (bracket, walkovers)
}

/// The players of a tie that was won by a bye or by seed after double forfeits, the winner first.
fn unplayed_advance(tournament: &Tournament, tie: &BracketPlace) -> Option<Vec<usize>> {
    let mut players: Vec<_> = tie.players.into_iter().flatten().collect();
    players.sort_by_key(|player| tournament.seeding.iter().position(|seed| seed == player));
    let games = tournament.fixtures.iter().filter(|fixture| {
        let Matchup { round, table, .. } = fixture.matchup;
        (round, table) == (tie.round, tie.table) && fixture.state != FixtureState::Cancelled
    });
    let had_all_games = games.count() >= tournament.plan.games as usize + EXTRA_GAMES;
    let is_bye = tie.round == 1 && tie.is_bye;
    let went_by_seed = tie.is_decided && tie.winner.is_none() && had_all_games;
    (is_bye || went_by_seed).then_some(players)
}

/// Schedules the games of a bye, or one more game of a tie, and awards them to the first player.
fn walkover(tournament: &Tournament, tie: &BracketPlace, players: Vec<usize>) -> Vec<Event> {
    let mut matchups = tournament.view().duel(tie.round, tie.table, &players);
    if !tie.is_bye {
        matchups.truncate(1);
    }
    let absent = tournament.names_of(&players[1..]);
    let first = tournament.fixtures.len();
    let fixtures = first..first + matchups.len();
    let mut events = vec![Event::Scheduled { matchups }];
    events.extend(fixtures.map(|fixture| Event::Forfeited {
        fixture,
        absent: absent.clone(),
    }));
    events
}

fn ranking(format: Format) -> &'static str {
    match format {
        Format::RoundRobin => "points, Sonneborn-Berger, wins",
        Format::Swiss | Format::SwissTables => "points, Buchholz, Sonneborn-Berger, wins",
        Format::Knockout => "rounds won, points, Sonneborn-Berger, wins",
        Format::Tables | Format::Gauntlet => "points, wins",
    }
}

fn rank_key(row: &Standing, format: Format) -> [i64; 5] {
    let buchholz = if format == Format::Swiss {
        row.buchholz
    } else {
        0.0
    };
    let criteria = [
        row.rounds_won.into(),
        row.points,
        buchholz,
        row.sonneborn_berger,
        row.wins.into(),
    ];
    criteria.map(|value: f64| (value * 1000.0).round() as i64)
}
