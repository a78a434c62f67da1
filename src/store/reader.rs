//! Queries. A reader works beside a running server, in its process or another, and each query uses an index.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, bail};
use matchline_protocol::Name;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Params, Row, params};
use serde::Serialize;

use super::{Account, schema};
use crate::runner::Record;
use crate::tournament::Tournament;

pub struct Reader(Connection);

/// Which matches to list, the newest first.
#[derive(Default)]
pub struct Filter {
    pub game: Option<&'static str>,
    /// A registered one.
    pub player: Option<Name>,
    pub tournament: Option<Name>,
    pub before: Option<u64>,
}

/// A place on a ladder.
#[derive(Debug, Serialize)]
pub struct Rung {
    pub rank: u64,
    pub name: String,
    pub rating: f64,
    pub uncertainty: f64,
    pub played: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

impl Reader {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        schema::open_for_reading(folder).map(Self)
    }

    pub fn matches(&self, filter: &Filter, limit: u64) -> anyhow::Result<Vec<Record>> {
        let [player, tournament] = [&filter.player, &filter.tournament].map(|name| name.as_ref().map(Name::as_str));
        let condition = match (filter.game, tournament) {
            (Some(game), Some(tournament)) if !self.has_game(tournament, game)? => return Ok(Vec::new()),
            (_, Some(_)) => "own.tournament = ?3",
            (Some(_), None) => "own.game = ?1",
            (None, None) => "true",
        };
        let (source, id) = match filter.player {
            Some(_) => ("seats AS own CROSS JOIN matches ON id = match WHERE player = ?2", "match"),
            None => ("matches AS own WHERE true", "id"),
        };
        let sql =
            format!("SELECT record, void FROM {source} AND {condition} AND {id} < ?4 ORDER BY {id} DESC LIMIT ?5");
        self.rows(
            &sql,
            params![filter.game, player, tournament, signed(filter.before.unwrap_or(u64::MAX)), signed(limit)],
            record,
        )
    }

    /// A tournament has one game, so any one of its matches settles this.
    fn has_game(&self, tournament: &str, game: &str) -> anyhow::Result<bool> {
        let sql = "SELECT game = ? FROM matches WHERE tournament = ? LIMIT 1";
        Ok(self.rows(sql, [game, tournament], |row| Ok(row.get(0)?))?.pop().unwrap_or(false))
    }

    pub fn record(&self, id: u64) -> anyhow::Result<Option<Record>> {
        Ok(self.rows("SELECT record, void FROM matches WHERE id = ?", [signed(id)], record)?.pop())
    }

    pub fn journal(&self, id: u64) -> anyhow::Result<String> {
        let unpack = |row: &Row<'_>| match row.get_ref(0)? {
            ValueRef::Blob(packed) => Ok(String::from_utf8(zstd::decode_all(packed)?)?),
            text => Ok(text.as_str()?.into()),
        };
        self.rows("SELECT journal FROM matches WHERE id = ?", [signed(id)], unpack)?
            .pop()
            .context("the match is no longer kept")
    }

    /// In order of what each player has proved: its rating less twice its uncertainty.
    pub fn ladder(&self, game: &str, skip: u64, limit: u64) -> anyhow::Result<Vec<Rung>> {
        let sql = "SELECT player, rating, uncertainty, wins, draws, losses FROM ratings WHERE game = ?
                   ORDER BY rating - 2 * uncertainty DESC LIMIT ? OFFSET ?";
        let mut rank = skip;
        self.rows(sql, params![game, signed(limit), signed(skip)], |row| {
            let (name, rating, uncertainty, wins, draws, losses) = row.try_into()?;
            rank += 1;
            Ok(Rung { rank, name, rating, uncertainty, played: wins + draws + losses, wins, draws, losses })
        })
    }

    pub fn accounts(&self) -> anyhow::Result<Vec<Account>> {
        self.rows("SELECT name, token_hash, banned FROM accounts", [], |row| {
            Ok(Account { name: row.get_ref(0)?.as_str()?.parse()?, token_hash: row.get(1)?, banned: row.get(2)? })
        })
    }

    pub fn last_match(&self) -> anyhow::Result<u64> {
        Ok(self.0.query_row("SELECT last_match FROM server", [], |row| row.get(0))?)
    }

    pub fn registration_open(&self) -> anyhow::Result<bool> {
        Ok(self.0.query_row("SELECT registration_open FROM server", [], |row| row.get(0))?)
    }

    pub fn tournament_names(&self) -> anyhow::Result<Vec<Name>> {
        self.rows("SELECT tournament FROM tournament_events GROUP BY 1 ORDER BY min(id)", [], |row| {
            Ok(row.get_ref(0)?.as_str()?.parse()?)
        })
    }

    pub fn tournament(&self, name: &Name) -> anyhow::Result<Tournament> {
        let sql = "SELECT event FROM tournament_events WHERE tournament = ? ORDER BY id";
        let events = self.rows(sql, [name.as_str()], |row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?))?;
        if events.is_empty() {
            bail!("there is no tournament {name}; `matchline tournament list` shows them");
        }
        Tournament::restore(events, Instant::now()).with_context(|| format!("cannot read the tournament {name}"))
    }

    /// Writes a consistent copy into an empty file.
    pub fn copy_into(&self, file: &Path) -> anyhow::Result<()> {
        let file = file.to_str().context("its path is not UTF-8")?;
        self.0.execute("VACUUM INTO ?", [file]).map(drop).map_err(|error| schema::advise(error.into()))
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let query = || self.0.prepare_cached(sql)?.query_and_then(values, read)?.collect::<anyhow::Result<_>>();
        query().map_err(schema::advise).context("cannot read the database")
    }
}

fn record(row: &Row<'_>) -> anyhow::Result<Record> {
    Ok(Record { void: row.get(1)?, ..serde_json::from_str(row.get_ref(0)?.as_str()?)? })
}

fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
