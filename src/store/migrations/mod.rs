//! The steps from an empty database to the present layout. No other code knows an earlier layout.
//!
//! A released step never changes. A new layout is a new step, and `fixtures/` gets a database of
//! the release before it.

use anyhow::Context;
use matchline_bot_process::bundle;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};
use rusqlite_migration::{HookError, M, Migrations};

use super::archive_reader::ArchiveReader;
use crate::hosting::VersionContents;
use crate::tournament::carry_over_from_first_rules;

pub const LAYOUT: usize = 8;

/// Takes all the steps that are left, or none of them.
pub fn migrate(connection: &mut Connection) -> anyhow::Result<()> {
    let steps: [M<'_>; LAYOUT] = [
        M::up(include_str!("v1.sql")),
        M::up(include_str!("v2.sql")),
        M::up_with_hook(include_str!("v3.sql"), |db: &Transaction<'_>| {
            retire_first_tournament_rules(db).map_err(|error| HookError::Hook(format!("{error:#}")))
        }),
        M::up(include_str!("v4.sql")),
        M::up_with_hook(include_str!("v5.sql"), |db: &Transaction<'_>| {
            Ok(cut_archives_into_pieces(db)?)
        }),
        M::up_with_hook(include_str!("v6.sql"), |db: &Transaction<'_>| {
            Ok(list_contents_of_versions(db)?)
        }),
        M::up(include_str!("v7.sql")),
        M::up(include_str!("v8.sql")),
    ];
    Ok(Migrations::from_slice(&steps).to_latest(connection)?)
}

/// A version whose files were deleted gets no list.
fn list_contents_of_versions(db: &Connection) -> rusqlite::Result<()> {
    let versions: Vec<(i64, String)> = db
        .prepare("SELECT rowid, details ->> 'sha256' FROM versions")?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let mut update = db.prepare("UPDATE versions SET contents = ? WHERE rowid = ?")?;
    for (row, digest) in versions {
        if let Ok(contents) = bundle::inspect(ArchiveReader::new(db, &digest), u64::MAX) {
            let contents = serde_json::json!(VersionContents::new(contents, Vec::new()));
            update.execute(params![contents.to_string(), row])?;
        }
    }
    Ok(())
}

/// One archive is moved at a time, so that the next can take its room in the file.
fn cut_archives_into_pieces(db: &Connection) -> rusqlite::Result<()> {
    let take_one = "DELETE FROM bundles WHERE rowid = (SELECT min(rowid) FROM bundles)
                    RETURNING digest, bytes";
    let mut insert = db.prepare("INSERT INTO archive_pieces VALUES (?, ?, ?)")?;
    let read = |row: &Row<'_>| <(String, Vec<u8>)>::try_from(row);
    while let Some((digest, bytes)) = db.query_row(take_one, [], read).optional()? {
        // The size is written out, since a released step never changes.
        for (piece, number) in bytes.chunks(1 << 20).zip(0_u32..) {
            insert.execute(params![digest, number, piece])?;
        }
    }
    db.execute_batch("DROP TABLE bundles")
}

fn retire_first_tournament_rules(db: &Connection) -> anyhow::Result<()> {
    // Layout 1 stored no version.
    let mut mark_as_version_2 = db.prepare(
        "UPDATE tournament_events SET event = json_set(event, '$.rules_version', 2)
         WHERE event ->> 'event' = 'started' AND coalesce(event ->> 'rules_version', 1) = 1
         RETURNING tournament",
    )?;
    let names: Vec<String> = mark_as_version_2
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let mut read =
        db.prepare("SELECT event FROM tournament_events WHERE tournament = ? ORDER BY id")?;
    let mut append =
        db.prepare("INSERT INTO tournament_events (tournament, event) VALUES (?, ?)")?;
    for name in names {
        let stored = read.query_and_then([&name], |row| {
            anyhow::Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?)
        })?;
        let added = stored
            .collect::<Result<_, _>>()
            .and_then(carry_over_from_first_rules)
            .with_context(|| format!("cannot read the tournament {name}"))?;
        for event in added {
            append.execute([&name, &serde_json::to_string(&event)?])?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_of_several_pieces_is_moved_whole() {
        let db = Connection::open_in_memory().unwrap();
        let archive: Vec<u8> = (0..2_500_000).map(|index| (index % 251) as u8).collect();
        db.execute_batch(include_str!("v5.sql")).unwrap();
        db.execute_batch("CREATE TABLE bundles (digest, bytes)")
            .unwrap();
        db.execute("INSERT INTO bundles VALUES ('a', ?)", [&archive])
            .unwrap();
        cut_archives_into_pieces(&db).unwrap();
        let sql = "SELECT bytes FROM archive_pieces WHERE digest = 'a' ORDER BY number";
        let mut query = db.prepare(sql).unwrap();
        let pieces = query.query_map([], |row| row.get(0)).unwrap();
        let pieces: Vec<Vec<u8>> = pieces.map(Result::unwrap).collect();
        assert_eq!(pieces.len(), 3);
        assert!(pieces.concat() == archive);
    }
}
