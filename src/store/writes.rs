//! The statements behind each change.

use matchline_protocol::Name;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Params, params};

use super::{Account, Change, Finished, Retention, ratings};
use crate::rating::Rating;
use crate::tournament::Event;

/// Shorter journals gain too little from compression to pay for it.
const COMPRESS_FROM: usize = 512;
const COMPRESSION_LEVEL: i32 = 1;

/// The changes of one transaction, with the totals that they move.
pub struct Batch<'a> {
    db: &'a Connection,
    last_match: u64,
    expendable_matches: u64,
    expendable_bytes: u64,
}

pub fn execute(db: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<usize> {
    db.prepare_cached(sql)?.execute(values)
}

impl<'a> Batch<'a> {
    pub fn begin(db: &'a Connection) -> rusqlite::Result<Self> {
        let mut totals = db.prepare_cached("SELECT last_match, expendable_matches, expendable_bytes FROM server")?;
        let (last_match, expendable_matches, expendable_bytes) = totals.query_row([], |row| row.try_into())?;
        Ok(Self { db, last_match, expendable_matches, expendable_bytes })
    }

    pub fn write(&mut self, change: &Change) -> anyhow::Result<Vec<Rating>> {
        match change {
            Change::Begun(id) => self.last_match = self.last_match.max(*id),
            Change::Match(finished) => return self.add_match(finished),
            Change::Account(Account { name, token_hash, banned }) => {
                execute(self.db, "REPLACE INTO accounts VALUES (?, ?, ?)", params![name.as_str(), token_hash, banned])?;
            }
            Change::Registration { open } => _ = execute(self.db, "UPDATE server SET registration_open = ?", [open])?,
            Change::Tournament(name, event) => self.add_event(name, event)?,
            Change::Barrier => {}
        }
        Ok(Vec::new())
    }

    pub fn end(mut self, retention: Retention) -> rusqlite::Result<()> {
        while self.expendable_matches > retention.unrated_matches
            || self.expendable_bytes >> 20 >= retention.unrated_megabytes.max(1)
        {
            let oldest = "DELETE FROM matches WHERE id = (SELECT min(id) FROM matches WHERE expendable IS NOT NULL) RETURNING expendable";
            let bytes: u64 = self.db.prepare_cached(oldest)?.query_row([], |row| row.get(0))?;
            (self.expendable_matches, self.expendable_bytes) =
                (self.expendable_matches - 1, self.expendable_bytes - bytes);
        }
        let totals = [self.last_match, self.expendable_matches, self.expendable_bytes];
        execute(self.db, "UPDATE server SET last_match = ?, expendable_matches = ?, expendable_bytes = ?", totals)
            .map(drop)
    }

    fn add_match(&mut self, Finished { record, journal, registered, event }: &Finished) -> anyhow::Result<Vec<Rating>> {
        let json = serde_json::to_string(record)?;
        let packed = (journal.len() >= COMPRESS_FROM)
            .then(|| zstd::bulk::compress(journal.as_bytes(), COMPRESSION_LEVEL))
            .transpose()?;
        let bytes = (json.len() + packed.as_ref().map_or(journal.len(), Vec::len)) as u64;
        let journal =
            ToSqlOutput::Borrowed(packed.as_deref().map_or(ValueRef::Text(journal.as_bytes()), ValueRef::Blob));
        let tournament = record.tournament.as_ref().map(Name::as_str);
        let expendable = (!record.rated && record.tournament.is_none()).then_some(bytes);
        let added = execute(
            self.db,
            "INSERT OR IGNORE INTO matches (id, game, tournament, expendable, record, journal) VALUES (?, ?, ?, ?, ?, ?)",
            params![record.id, record.game, tournament, expendable, json, journal],
        )?;
        // A commit that reported an error may have reached the disk all the same.
        if added == 0 {
            return Ok(Vec::new());
        }
        self.last_match = self.last_match.max(record.id);
        self.expendable_matches += u64::from(expendable.is_some());
        self.expendable_bytes += expendable.unwrap_or(0);
        let seats = record.players.iter().zip(&record.outcome.placings).zip(registered);
        for ((player, placing), _) in seats.filter(|(_, registered)| **registered) {
            execute(
                self.db,
                "INSERT INTO seats VALUES (?, ?, ?, ?)",
                params![player.as_str(), record.id, record.game, tournament],
            )?;
            if let Some(fault) = placing.fault {
                let count = "INSERT INTO faults VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1";
                execute(self.db, count, [player.as_str(), &record.game, fault.word()])?;
            }
        }
        if let Some((tournament, event)) = record.tournament.as_ref().zip(event.as_ref()) {
            self.add_event(tournament, event)?;
        }
        Ok(if record.rated { ratings::update(self.db, record)? } else { Vec::new() })
    }

    fn add_event(&self, tournament: &Name, event: &Event) -> anyhow::Result<()> {
        let json = serde_json::to_string(event)?;
        execute(
            self.db,
            "INSERT INTO tournament_events (tournament, event) VALUES (?, ?)",
            [tournament.as_str(), &json],
        )?;
        if let Event::Voided { matches, .. } = event {
            matches
                .iter()
                .try_for_each(|id| execute(self.db, "UPDATE matches SET void = 1 WHERE id = ?", [id]).map(drop))?;
        }
        Ok(())
    }
}
