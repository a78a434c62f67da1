//! The SQL statements that store each change.

use std::collections::VecDeque;

use matchline_protocol::Name;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, OptionalExtension, params};

use super::change::{Change, Finished};
use super::hosted::ResultChange;
use super::retention::{Retention, Usage};
use super::sql::execute;
use super::{accounts, erasure, hosted, people, ratings, staff_orders};
use crate::rating::Rating;
use crate::runner::{Record, VenueKind};
use crate::tournament::Event;

/// Shorter journals gain too little from compression to pay for it.
const COMPRESS_FROM: usize = 512;
const COMPRESSION_LEVEL: i32 = 1;
const RECENT_MATCHES: usize = 12;

/// Writes the changes of one transaction, and keeps the running totals that they affect.
pub struct Batch<'a> {
    db: &'a Connection,
    /// How many commits the database has had.
    pub commits: u64,
    last_match: u64,
    /// The numbers of the matches that ended last, the latest first.
    recently_ended: VecDeque<u64>,
    usage: Usage,
}

impl<'a> Batch<'a> {
    pub fn begin(db: &'a Connection) -> anyhow::Result<Self> {
        let sql = "SELECT commits, last_match, recently_ended FROM server";
        let (commits, last_match, recently_ended): (u64, u64, String) = db
            .prepare_cached(sql)?
            .query_row([], |row| row.try_into())?;
        Ok(Self {
            db,
            commits,
            last_match,
            recently_ended: serde_json::from_str(&recently_ended)?,
            usage: Usage::load(db)?,
        })
    }

    pub fn write(&mut self, change: &Change) -> anyhow::Result<Vec<Rating>> {
        match change {
            Change::MatchNumbers(highest) => self.last_match = *highest,
            Change::Match(finished) => return self.add_match(finished),
            Change::Account(account) => accounts::write(self.db, account)?,
            Change::SignIns(name, sign_ins) => accounts::write_sign_ins(self.db, name, sign_ins)?,
            Change::Class { accounts, details } => {
                for account in accounts {
                    accounts::write(self.db, account)?;
                }
                for (player, details) in details {
                    people::write(self.db, player, details)?;
                }
            }
            Change::Erasure { name, neutral } => {
                erasure::erase(self.db, name, &neutral.name, &mut self.usage)?;
                accounts::write(self.db, neutral)?;
            }
            Change::DisplayNames { are_published } => {
                let sql = "UPDATE server SET publishes_display_names = ?";
                execute(self.db, sql, [are_published])?;
            }
            Change::StaffOrder(order) => staff_orders::write(self.db, order)?,
            Change::Game(name) => {
                execute(self.db, "INSERT OR IGNORE INTO games VALUES (?)", [name])?;
            }
            Change::Hosted(change) => hosted::write(self.db, change)?,
            Change::Registration { open } => {
                execute(self.db, "UPDATE server SET registration_open = ?", [open])?;
            }
            Change::Season { now_ms } => ratings::start_season(self.db, *now_ms)?,
            Change::Suspect(name, acts) => {
                let values = [name.as_str(), &serde_json::to_string(acts)?];
                execute(self.db, "REPLACE INTO suspects VALUES (?, ?)", values)?;
            }
            Change::Tournament(name, event) => self.add_event(name, event)?,
            Change::TournamentAtRest(resting) => super::tournaments::write(self.db, resting)?,
            Change::Barrier => {}
        }
        Ok(Vec::new())
    }

    pub fn end(mut self, retention: Retention) -> anyhow::Result<()> {
        let recently_ended = serde_json::to_string(&self.recently_ended)?;
        let sql = "UPDATE server SET commits = ?, last_match = ?, recently_ended = ?";
        let values = params![self.commits, self.last_match, recently_ended];
        execute(self.db, sql, values)?;
        Ok(self.usage.trim_and_save(self.db, retention)?)
    }

    fn add_match(&mut self, finished: &Finished) -> anyhow::Result<Vec<Rating>> {
        let Finished {
            record,
            journal,
            registered,
            event,
        } = finished;
        let json = serde_json::to_string(record)?;
        let packed;
        let journal = if journal.len() >= COMPRESS_FROM {
            packed = zstd::bulk::compress(journal.as_bytes(), COMPRESSION_LEVEL)?;
            ValueRef::Blob(&packed)
        } else {
            ValueRef::Text(journal.as_bytes())
        };
        let journal_bytes = journal.as_bytes()?.len() as u64;
        let journal = ToSqlOutput::Borrowed(journal);
        let tournament = record.tournament.as_ref().map(Name::as_str);
        let is_expendable = !record.rated && tournament.is_none();
        let expendable_bytes = is_expendable.then_some(json.len() as u64 + journal_bytes);
        // Retention may drop a rated match's journal and keep its result. Such a journal goes into
        // `rated_journals`, and the match's own column holds 0.
        let has_rated_journal = record.rated && tournament.is_none();
        let placeholder = ToSqlOutput::from(0);
        let journal_column = if has_rated_journal {
            &placeholder
        } else {
            &journal
        };
        let has_fault = record.outcome.placings.iter().any(|it| it.fault.is_some());
        let sql = "INSERT OR IGNORE INTO matches
                   (id, game, tournament, expendable, has_fault, record, journal)
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        let values = params![
            record.id,
            record.game,
            tournament,
            expendable_bytes,
            has_fault,
            json,
            journal_column
        ];
        let added = execute(self.db, sql, values)?;
        // A match counts once, however often it is submitted.
        if added == 0 {
            return Ok(Vec::new());
        }
        self.last_match = self.last_match.max(record.id);
        self.recently_ended.push_front(record.id);
        self.recently_ended.truncate(RECENT_MATCHES);
        if has_rated_journal {
            let sql = "INSERT INTO rated_journals VALUES (?, ?, ?)";
            execute(self.db, sql, params![record.id, journal_bytes, journal])?;
            self.usage.rated_journal_bytes += journal_bytes;
        }
        if let Some(bytes) = expendable_bytes {
            self.usage.expendable_matches += 1;
            self.usage.expendable_bytes += bytes;
        }
        for (seat, &is_registered) in registered.iter().enumerate() {
            if is_registered {
                self.add_seat(record, seat)?;
            }
        }
        if let Some(tournament) = &record.tournament
            && let Some(event) = event
        {
            self.add_event(tournament, event)?;
        }
        if record.rated || event.is_some() {
            hosted::count_results(self.db, record, ResultChange::Add)?;
        }
        if !record.rated {
            return Ok(Vec::new());
        }
        Ok(ratings::update(self.db, record)?)
    }

    fn add_seat(&self, record: &Record, seat: usize) -> rusqlite::Result<()> {
        let player = record.players[seat].as_str();
        let tournament = record.tournament.as_ref().map(Name::as_str);
        let sql = "INSERT OR IGNORE INTO seats VALUES (?, ?, ?, ?)";
        let values = params![player, record.id, record.game, tournament];
        execute(self.db, sql, values)?;
        // A hosted bot's faults in a challenge are not counted, because the challenger chooses the
        // clock and could make the bot fail.
        let is_challenged =
            record.venue == VenueKind::Challenge && record.version_at(seat).is_some();
        if !is_challenged && let Some(fault) = record.outcome.placings[seat].fault {
            let sql = "INSERT INTO faults VALUES (?, ?, ?, 1)
                       ON CONFLICT DO UPDATE SET count = count + 1";
            execute(self.db, sql, [player, &record.game, fault.word()])?;
            if let Some(tournament) = tournament {
                let sql = "INSERT INTO tournament_faults VALUES (?, ?, ?, ?, 1)
                           ON CONFLICT DO UPDATE SET count = count + 1";
                execute(
                    self.db,
                    sql,
                    [player, &record.game, tournament, fault.word()],
                )?;
            }
        }
        Ok(())
    }

    fn add_event(&self, tournament: &Name, event: &Event) -> anyhow::Result<()> {
        let json = serde_json::to_string(event)?;
        let sql = "INSERT INTO tournament_events (tournament, event) VALUES (?, ?)";
        execute(self.db, sql, [tournament.as_str(), &json])?;
        if let Event::Voided { matches, .. } = event {
            for &id in matches {
                self.void_match(id)?;
            }
        }
        Ok(())
    }

    fn void_match(&self, id: u64) -> anyhow::Result<()> {
        let sql = "UPDATE matches SET void = 1 WHERE id = ? AND NOT void RETURNING record";
        let mut update = self.db.prepare_cached(sql)?;
        let json: Option<String> = update.query_row([id], |row| row.get(0)).optional()?;
        if let Some(json) = json {
            let record = serde_json::from_str(&json)?;
            hosted::count_results(self.db, &record, ResultChange::Remove)?;
        }
        Ok(())
    }
}
