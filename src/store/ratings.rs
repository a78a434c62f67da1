//! Moves the ladder by one match, inside that match's transaction.

use rusqlite::{Connection, OptionalExtension, Params, params};

use super::writes::execute;
use crate::games::Verdict;
use crate::rating::{Rating, rate};
use crate::runner::Record;

pub fn update(db: &Connection, record: &Record) -> rusqlite::Result<Vec<Rating>> {
    let (game, seats, placings) = (&record.game, record.players.len(), &record.outcome.placings);
    let own = "SELECT rating, uncertainty FROM ratings WHERE game = ? AND player = ?";
    let before = record
        .players
        .iter()
        .map(|player| current(db, own, [game, player.as_str()]).map(Option::unwrap_or_default))
        .collect::<Result<Vec<_>, _>>()?;
    let mut edge =
        current(db, "SELECT rating, uncertainty FROM edges WHERE game = ? AND seats = ?", params![game, seats])?
            .unwrap_or(Rating::FIRST_EDGE);
    let after = rate(&before, &record.outcome, &mut edge);
    if placings[0].side.is_some() {
        execute(db, "REPLACE INTO edges VALUES (?, ?, ?, ?)", params![game, seats, edge.rating, edge.uncertainty])?;
    }
    for ((player, placing), Rating { rating, uncertainty }) in record.players.iter().zip(placings).zip(&after) {
        let (player, [win, draw, loss]) =
            (player.as_str(), [Verdict::Win, Verdict::Draw, Verdict::Loss].map(|result| placing.result == result));
        execute(
            db,
            "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
             SET rating = ?3, uncertainty = ?4, wins = wins + ?5, draws = draws + ?6, losses = losses + ?7",
            params![game, player, rating, uncertainty, win, draw, loss],
        )?;
        execute(
            db,
            "INSERT INTO rating_history
             SELECT game, player, wins + draws + losses, rating, uncertainty FROM ratings WHERE game = ? AND player = ?",
            [game, player],
        )?;
        let others = record.players.iter().zip(placings).filter(|(other, _)| other.as_str() != player);
        for (opponent, theirs) in others.filter(|(_, theirs)| theirs.side.is_none() || theirs.side != placing.side) {
            execute(
                db,
                "INSERT INTO meetings VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
                 SET wins = wins + ?4, draws = draws + ?5, losses = losses + ?6",
                params![
                    player,
                    game,
                    opponent.as_str(),
                    placing.rank < theirs.rank,
                    placing.rank == theirs.rank,
                    placing.rank > theirs.rank
                ],
            )?;
        }
    }
    Ok(after)
}

fn current(db: &Connection, sql: &str, key: impl Params) -> rusqlite::Result<Option<Rating>> {
    let found =
        db.prepare_cached(sql)?.query_row(key, |row| Ok(Rating { rating: row.get(0)?, uncertainty: row.get(1)? }));
    found.optional()
}
