//! Updates the ratings after a match, inside that match's transaction, and starts new seasons.

use matchline_protocol::Name;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::sql::execute;
use crate::games::Verdict;
use crate::rating::{DaysMeetings, Rating, rate};
use crate::runner::Record;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// Returns the players' new ratings, in seat order.
pub fn update(db: &Connection, record: &Record) -> rusqlite::Result<Vec<Rating>> {
    let game = &record.game;
    let seats = record.players.len();
    let mut before = Vec::with_capacity(seats);
    let mut played_before = Vec::with_capacity(seats);
    let mut has_superseded_version = false;
    for (seat, player) in record.players.iter().enumerate() {
        let mut first_rating = Rating::default();
        if let Some(number) = record.version_at(seat) {
            first_rating = Rating::NEW_VERSION;
            has_superseded_version |= is_superseded(db, game, player, number)?;
        }
        let (rating, played) = rating_and_count(db, game, player)?.unwrap_or((first_rating, 0));
        before.push(rating);
        played_before.push(played);
    }
    let mut edge = stored_edge(db, record)?.unwrap_or(Rating::INITIAL_SIDE_ADVANTAGE);

    let mut stored_days = Vec::new();
    for seat in 0..seats {
        stored_days.push(days_so_far(db, record, seat)?);
    }
    let mut days: Vec<Vec<_>> = stored_days
        .iter()
        .map(|row| row.iter().map(|day| day.meetings).collect())
        .collect();

    let edge_before = edge;
    // The rating now belongs to a later version, about which this match says nothing.
    let after = if has_superseded_version {
        before
    } else {
        rate(&before, &record.outcome, &mut edge, &mut days)
    };

    if edge != edge_before {
        let values = params![game, seats, edge.rating, edge.uncertainty];
        execute(db, "REPLACE INTO edges VALUES (?, ?, ?, ?)", values)?;
    }
    for (seat, rating) in after.iter().enumerate() {
        store_rating(db, record, seat, rating, played_before[seat] + 1)?;
        for opponent in opponents(record, seat) {
            let day = Day {
                began_ms: stored_days[seat][opponent].began_ms,
                meetings: days[seat][opponent],
            };
            count_meeting(db, record, seat, opponent, day)?;
        }
    }
    Ok(after)
}

/// Whether a later version of the player's hosted bot is ready.
pub fn is_superseded(
    db: &Connection,
    game: &str,
    player: &Name,
    number: u32,
) -> rusqlite::Result<bool> {
    let mut query = db.prepare_cached(
        "SELECT 1 FROM versions
         WHERE player = ? AND game = ? AND number > ? AND details ->> 'status' = 'ready'",
    )?;
    query.exists(params![player.as_str(), game, number])
}

/// Starts a player's rating again, for a new version. Its own count of the day's meetings starts
/// again too. Its opponents' counts do not, or handing in again and again would feed them points.
pub fn restart(db: &Connection, game: &str, player: &Name) -> rusqlite::Result<()> {
    let Rating {
        rating,
        uncertainty,
    } = Rating::NEW_VERSION;
    let sql = "UPDATE ratings SET rating = ?, uncertainty = ? WHERE game = ? AND player = ?";
    execute(db, sql, params![rating, uncertainty, game, player.as_str()])?;
    let sql = "UPDATE meetings SET day_began_ms = NULL WHERE player = ? AND game = ?";
    execute(db, sql, [player.as_str(), game])?;
    Ok(())
}

/// The meetings of two players in a period that begins when they meet, and lasts 24 hours.
#[derive(Clone, Copy)]
struct Day {
    began_ms: i64,
    meetings: DaysMeetings,
}

fn opponents(record: &Record, seat: usize) -> impl Iterator<Item = usize> {
    let placings = &record.outcome.placings;
    (0..placings.len())
        .filter(move |&other| other != seat && !placings[seat].is_ally_of(&placings[other]))
}

/// For each seat, the current [`Day`] of its player and the player in `seat`.
fn days_so_far(db: &Connection, record: &Record, seat: usize) -> rusqlite::Result<Vec<Day>> {
    let mut query = db.prepare_cached(
        "SELECT day_began_ms, day_meetings, day_surplus FROM meetings
         WHERE player = ? AND game = ? AND opponent = ? AND day_began_ms > ?",
    )?;
    let new_day = Day {
        began_ms: record.started_ms,
        meetings: DaysMeetings::default(),
    };
    let mut days = vec![new_day; record.players.len()];
    for opponent in opponents(record, seat) {
        let key = params![
            record.players[seat].as_str(),
            record.game,
            record.players[opponent].as_str(),
            record.started_ms - DAY_MS
        ];
        if let Some((began_ms, count, surplus_movement)) =
            query.query_row(key, |row| row.try_into()).optional()?
        {
            days[opponent] = Day {
                began_ms,
                meetings: DaysMeetings {
                    count,
                    surplus_movement,
                },
            };
        }
    }
    Ok(days)
}

/// A player's rating, and the number of matches that it rests on.
fn rating_and_count(
    db: &Connection,
    game: &str,
    player: &Name,
) -> rusqlite::Result<Option<(Rating, u64)>> {
    let sql = "SELECT rating, uncertainty, wins + draws + losses FROM ratings
               WHERE game = ? AND player = ?";
    let read = |row: &Row<'_>| Ok((rating_in(row)?, row.get(2)?));
    let mut query = db.prepare_cached(sql)?;
    query.query_row([game, player.as_str()], read).optional()
}

/// How far the rules favour one side, if the match had sides.
fn stored_edge(db: &Connection, record: &Record) -> rusqlite::Result<Option<Rating>> {
    if record.outcome.placings.iter().all(|it| it.side.is_none()) {
        return Ok(None);
    }
    let sql = "SELECT rating, uncertainty FROM edges WHERE game = ? AND seats = ?";
    let key = params![record.game, record.players.len()];
    db.prepare_cached(sql)?.query_row(key, rating_in).optional()
}

fn rating_in(row: &Row<'_>) -> rusqlite::Result<Rating> {
    Ok(Rating {
        rating: row.get(0)?,
        uncertainty: row.get(1)?,
    })
}

fn store_rating(
    db: &Connection,
    record: &Record,
    seat: usize,
    rating: &Rating,
    played: u64,
) -> rusqlite::Result<()> {
    let player = record.players[seat].as_str();
    let result = record.outcome.placings[seat].result;
    let won = result == Verdict::Win;
    let drew = result == Verdict::Draw;
    let lost = result == Verdict::Loss;
    execute(
        db,
        "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
         SET rating = ?3, uncertainty = ?4,
             wins = wins + ?5, draws = draws + ?6, losses = losses + ?7",
        params![
            record.game,
            player,
            rating.rating,
            rating.uncertainty,
            won,
            drew,
            lost
        ],
    )?;
    execute(
        db,
        "INSERT INTO rating_history VALUES (?, ?, ?, ?, ?)",
        params![
            record.game,
            player,
            played,
            rating.rating,
            rating.uncertainty
        ],
    )?;
    Ok(())
}

fn count_meeting(
    db: &Connection,
    record: &Record,
    seat: usize,
    opponent: usize,
    day: Day,
) -> rusqlite::Result<()> {
    let verdict = record.outcome.placings[seat].verdict_against(&record.outcome.placings[opponent]);
    let [won, drew, lost] =
        [Verdict::Win, Verdict::Draw, Verdict::Loss].map(|each| each == verdict);
    let [player, opponent] = [seat, opponent].map(|seat| record.players[seat].as_str());
    let DaysMeetings {
        count,
        surplus_movement,
    } = day.meetings;
    execute(
        db,
        "INSERT INTO meetings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
         SET wins = wins + ?4, draws = draws + ?5, losses = losses + ?6,
             day_began_ms = ?7, day_meetings = ?8, day_surplus = ?9",
        params![
            player,
            record.game,
            opponent,
            won,
            drew,
            lost,
            day.began_ms,
            count,
            surplus_movement
        ],
    )?;
    Ok(())
}

/// Keeps every game's ladder as it stands, and starts them all afresh.
pub fn start_season(db: &Connection, now_ms: i64) -> rusqlite::Result<()> {
    db.execute("INSERT INTO past_seasons (ended_ms) VALUES (?)", [now_ms])?;
    db.execute_batch(
        "INSERT INTO past_ratings SELECT (SELECT max(season) FROM past_seasons), * FROM ratings;
         DELETE FROM ratings;
         DELETE FROM rating_history;
         UPDATE meetings SET day_began_ms = NULL",
    )
}
