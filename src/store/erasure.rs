//! Takes a player out of the database, and leaves its results under a neutral name.

use matchline_protocol::Name;
use rusqlite::types::{FromSql, Value};
use rusqlite::{Connection, Params, params};

use super::people::Person;
use super::retention::Usage;
use super::schema;
use crate::report::mentions;
use crate::runner::Record;
use crate::tournament::Event;

/// The columns in which a name is replaced.
const RENAMED: [(&str, &str); 9] = [
    ("seats", "player"),
    ("ratings", "player"),
    ("past_ratings", "player"),
    ("rating_history", "player"),
    ("meetings", "player"),
    ("meetings", "opponent"),
    ("faults", "player"),
    ("tournament_faults", "player"),
    ("staff_orders", "author"),
];
/// The tables in which a player's rows are deleted.
const DELETED: [&str; 7] = [
    "display_names",
    "people",
    "sign_ins",
    "versions",
    "hosted_bots",
    "bot_logs",
    "suspects",
];

/// The neutral name's account, and the archives, are other changes.
pub fn erase(
    db: &Connection,
    name: &Name,
    neutral: &Name,
    usage: &mut Usage,
) -> anyhow::Result<()> {
    for (table, column) in RENAMED {
        let sql = format!("UPDATE {table} SET {column} = ? WHERE {column} = ?");
        db.execute(&sql, [neutral.as_str(), name.as_str()])?;
    }
    for table in DELETED {
        db.execute(
            &format!("DELETE FROM {table} WHERE player = ?"),
            [name.as_str()],
        )?;
    }
    db.execute("DELETE FROM accounts WHERE name = ?", [name.as_str()])?;
    rewrite_json(
        db,
        ("people", "player"),
        "people",
        name,
        |people: &mut Vec<Person>| {
            for person in people {
                person.earlier_names.retain(|earlier| earlier.name != *name);
            }
        },
    )?;
    erase_matches(db, name, neutral, usage)?;
    rewrite_json(
        db,
        ("tournament_events", "id"),
        "event",
        name,
        |event: &mut Event| {
            event.rename(name, neutral);
        },
    )?;
    rewrite_json(
        db,
        ("staff_orders", "id"),
        "words",
        name,
        |words: &mut Vec<String>| {
            // The first two words are the command's own.
            let arguments = words.iter_mut().skip(2);
            for word in arguments.filter(|word| word.eq_ignore_ascii_case(name.as_str())) {
                *word = neutral.to_string();
            }
        },
    )?;
    db.execute("UPDATE server SET holds_erased_data = 1", [])?;
    Ok(())
}

/// Rewrites the file if a player has been erased since that was last done. Until then, what was
/// deleted may linger in its free pages and in its log.
pub fn scrub(db: &Connection) -> anyhow::Result<()> {
    if db.query_row("SELECT holds_erased_data FROM server", [], |row| row.get(0))? {
        db.execute_batch("VACUUM")?;
        schema::empty_log(db)?;
        db.execute("UPDATE server SET holds_erased_data = 0", [])?;
    }
    Ok(())
}

/// Every record is searched, since the player may have had its name as a guest too.
fn erase_matches(
    db: &Connection,
    name: &Name,
    neutral: &Name,
    usage: &mut Usage,
) -> anyhow::Result<()> {
    for id in rows_that_hold::<u64>(db, ("matches", "id"), "record", &format!("\"{name}\""))? {
        let sql = "SELECT record, expendable FROM matches WHERE id = ?";
        let (json, bytes): (String, Option<u64>) = db.query_row(sql, [id], |row| row.try_into())?;
        let mut record: Record = serde_json::from_str(&json)?;
        if !record.players.contains(name) {
            continue;
        }
        record.erase(name, neutral);
        let json = serde_json::to_string(&record)?;
        let new_bytes = bytes.map(|_| json.len() as u64);
        let sql = "UPDATE matches SET record = ?, expendable = ?, journal = 0 WHERE id = ?";
        db.execute(sql, params![json, new_bytes, id])?;
        usage.expendable_bytes -= bytes.unwrap_or(0);
        usage.expendable_bytes += new_bytes.unwrap_or(0);
        let sql = "DELETE FROM rated_journals WHERE match = ? RETURNING bytes";
        usage.rated_journal_bytes -= first_column::<u64>(db, sql, [id])?.iter().sum::<u64>();
        for opponent in &record.players {
            delete_log_that_mentions(db, opponent, id, name)?;
        }
    }
    Ok(())
}

fn delete_log_that_mentions(
    db: &Connection,
    player: &Name,
    id: u64,
    name: &Name,
) -> anyhow::Result<()> {
    let key = params![player.as_str(), id];
    let mut query =
        db.prepare_cached("SELECT stderr FROM bot_logs WHERE player = ? AND match = ?")?;
    let packed = query.query_map(key, |row| row.get::<_, Vec<u8>>(0))?.next();
    let Some(packed) = packed.transpose()? else {
        return Ok(());
    };
    if mentions(
        &String::from_utf8_lossy(&zstd::decode_all(&packed[..])?),
        name,
    ) {
        db.execute("DELETE FROM bot_logs WHERE player = ? AND match = ?", key)?;
    }
    Ok(())
}

/// Changes each value of a column of JSON that may hold the name.
fn rewrite_json<T: serde::Serialize + serde::de::DeserializeOwned>(
    db: &Connection,
    (table, key): (&str, &str),
    column: &str,
    name: &Name,
    change: impl Fn(&mut T),
) -> anyhow::Result<()> {
    let mut read = db.prepare(&format!("SELECT {column} FROM {table} WHERE {key} = ?"))?;
    let mut write = db.prepare(&format!("UPDATE {table} SET {column} = ? WHERE {key} = ?"))?;
    for id in rows_that_hold::<Value>(db, (table, key), column, name.as_str())? {
        let json: String = read.query_row([&id], |row| row.get(0))?;
        let mut value = serde_json::from_str(&json)?;
        change(&mut value);
        write.execute(params![serde_json::to_string(&value)?, id])?;
    }
    Ok(())
}

fn rows_that_hold<Key: FromSql>(
    db: &Connection,
    (table, key): (&str, &str),
    column: &str,
    text: &str,
) -> rusqlite::Result<Vec<Key>> {
    let sql = format!("SELECT {key} FROM {table} WHERE instr(lower({column}), lower(?))");
    first_column(db, &sql, [text])
}

fn first_column<T: FromSql>(
    db: &Connection,
    sql: &str,
    values: impl Params,
) -> rusqlite::Result<Vec<T>> {
    let mut query = db.prepare_cached(sql)?;
    query.query_map(values, |row| row.get(0))?.collect()
}
