//! Reads tournaments, and keeps the summaries of those that are at rest.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, bail};
use matchline_protocol::Name;
use rusqlite::Connection;

use super::reader::Reader;
use super::sql::execute;
use crate::hosting::VersionNeeds;
use crate::tournament::{Summary, Tournament};

/// What is stored beside the events of a tournament that is at rest, until they next change.
pub struct RestingTournament {
    summary: Summary,
    /// Present if it is hosted.
    version_needs: Option<VersionNeeds>,
}

impl RestingTournament {
    pub fn of(tournament: &Tournament) -> Self {
        Self {
            summary: tournament.summary(),
            version_needs: tournament.plan.hosted.then(|| version_needs(tournament)),
        }
    }
}

pub fn version_needs(tournament: &Tournament) -> VersionNeeds {
    VersionNeeds {
        game: tournament.plan.game.clone(),
        pinned: tournament.pinned_versions(),
        deadlines_ms: tournament.version_deadlines_ms(),
    }
}

pub fn write(db: &Connection, resting: &RestingTournament) -> anyhow::Result<()> {
    let name = resting.summary.headline.plan.name.as_str();
    let sql = "UPDATE tournaments SET summary = ? WHERE name = ?";
    execute(db, sql, [&serde_json::to_string(&resting.summary)?, name])?;
    if let Some(needs) = &resting.version_needs {
        let sql = "REPLACE INTO version_needs VALUES (?, ?)";
        execute(db, sql, [name, &serde_json::to_string(needs)?])?;
    }
    Ok(())
}

impl Reader {
    /// Every tournament in order of creation, with its summary if one is stored.
    pub fn tournaments(&self) -> anyhow::Result<Vec<(Name, Option<Summary>)>> {
        let sql = "SELECT name, summary FROM tournaments ORDER BY id";
        self.rows(sql, [], |row| {
            let json = row.get_ref(1)?.as_str_or_null()?;
            let summary = json.and_then(|json| serde_json::from_str(json).ok());
            Ok((row.get_ref(0)?.as_str()?.parse()?, summary))
        })
    }

    pub fn has_summary(&self, tournament: &Name) -> anyhow::Result<bool> {
        let sql = "SELECT 1 FROM tournaments WHERE name = ? AND summary IS NOT NULL";
        Ok(self.row(sql, [tournament.as_str()], |_| Ok(()))?.is_some())
    }

    /// Of the hosted tournaments that have a summary.
    pub fn version_needs(&self) -> anyhow::Result<HashMap<Name, VersionNeeds>> {
        let rows = self.rows("SELECT tournament, needs FROM version_needs", [], |row| {
            let needs = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
            Ok((row.get_ref(0)?.as_str()?.parse()?, needs))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// The tournaments whose events hold the name, even as a part of another word. It reads them
    /// all.
    pub fn tournaments_that_may_name(&self, player: &Name) -> anyhow::Result<Vec<Name>> {
        let sql = "SELECT DISTINCT tournament FROM tournament_events NOT INDEXED
                   WHERE instr(lower(event), lower(?))";
        self.rows(sql, [player.as_str()], |row| {
            Ok(row.get_ref(0)?.as_str()?.parse()?)
        })
    }

    pub fn tournament(&self, name: &Name) -> anyhow::Result<Tournament> {
        let sql = "SELECT event FROM tournament_events WHERE tournament = ? ORDER BY id";
        let events = self.rows(sql, [name.as_str()], |row| {
            Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?)
        })?;
        if events.is_empty() {
            bail!("there is no tournament {name}; `matchline tournament list` shows them");
        }
        Tournament::restore(events, Instant::now())
            .with_context(|| format!("cannot read the tournament {name}"))
    }
}
