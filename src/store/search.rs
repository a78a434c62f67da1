//! Finding stored matches.

use std::ops::ControlFlow;

use matchline_protocol::Name;
use rusqlite::params;

use super::filter::Filter;
use super::reader::{Reader, record, signed};
use crate::access::Viewer;
use crate::runner::{MatchSummary, Record, VenueKind};

const PAGE_RECORDS: u64 = 1000;
/// How many records one search of the API reads at most, since other visitors wait for it.
const MOST_EXAMINED: u64 = 20_000;

pub struct RecordPage {
    pub records: Vec<Record>,
    /// The `before` of the following page. It is also present when the search stopped at its limit
    /// of records to examine, however few it found.
    pub next: Option<u64>,
}

impl Reader {
    pub fn page_of_matches(
        &self,
        filter: &Filter,
        viewer: &Viewer,
        limit: u64,
    ) -> anyhow::Result<RecordPage> {
        let (mut records, mut next) = (Vec::<Record>::new(), None);
        let last_examined = self.scan_to_limit(filter, limit + 1, |record| {
            if filter.admits(&record, viewer) {
                if records.len() as u64 == limit {
                    next = records.last().map(|last| last.id);
                    return ControlFlow::Break(());
                }
                records.push(record);
            }
            ControlFlow::Continue(())
        })?;
        Ok(RecordPage {
            records,
            next: next.or(last_examined),
        })
    }

    /// Visits up to `left` matches. It reads a page at a time, so it takes the same memory for any
    /// number of them.
    pub fn for_each_match(
        &self,
        filter: &Filter,
        viewer: &Viewer,
        mut left: u64,
        mut visit: impl FnMut(&Record) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.scan(filter, left.clamp(1, PAGE_RECORDS), |record| {
            if left > 0 && filter.admits(&record, viewer) {
                visit(&record)?;
                left -= 1;
            }
            Ok(if left == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })
    }

    /// The player's latest challenge, if it is among the matches that one search examines.
    pub fn latest_challenge(
        &self,
        game: &str,
        player: &Name,
        viewer: &Viewer,
    ) -> anyhow::Result<Option<MatchSummary>> {
        let filter = Filter {
            game: Some(game.into()),
            player: Some(player.clone()),
            ..Filter::default()
        };
        let mut latest = None;
        self.scan_to_limit(&filter, 1, |record| {
            if record.venue == VenueKind::Challenge {
                latest = record.summary_for(viewer);
            }
            match latest {
                Some(_) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        })?;
        Ok(latest)
    }

    /// The matches that ended last, the latest first.
    pub fn recently_ended(&self, viewer: &Viewer) -> anyhow::Result<Vec<MatchSummary>> {
        let sql = "SELECT record, void FROM server, json_each(recently_ended) AS recent
                   CROSS JOIN matches ON matches.id = recent.value ORDER BY recent.key";
        self.match_summaries(&self.rows(sql, [], record)?, viewer)
    }

    /// What the viewer may know of these matches, with who in them was registered.
    pub fn match_summaries(
        &self,
        records: &[Record],
        viewer: &Viewer,
    ) -> anyhow::Result<Vec<MatchSummary>> {
        let mut summaries = Vec::new();
        for record in records {
            let Some(mut summary) = record.summary_for(viewer) else {
                continue;
            };
            let sql = "SELECT player FROM seats WHERE match = ?";
            let registered: Vec<Name> = self.rows(sql, [signed(record.id)], |row| {
                Ok(row.get_ref(0)?.as_str()?.parse()?)
            })?;
            let players = summary.players.iter();
            summary.registered = Some(players.map(|name| registered.contains(name)).collect());
            summaries.push(summary);
        }
        Ok(summaries)
    }

    /// A [`Self::scan`] of at most [`MOST_EXAMINED`] matches. If that limit ends it, returns the
    /// number of the last one.
    fn scan_to_limit(
        &self,
        filter: &Filter,
        expected: u64,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> anyhow::Result<Option<u64>> {
        let (mut examined, mut last_examined) = (0, None);
        self.scan(filter, expected, |record| {
            let id = record.id;
            let flow = visit(record);
            examined += 1;
            if flow.is_continue() && examined == MOST_EXAMINED {
                last_examined = Some(id);
                return Ok(ControlFlow::Break(()));
            }
            Ok(flow)
        })?;
        Ok(last_examined)
    }

    /// Visits the matches that the indexes let through, the newest first. The first query reads
    /// `expected` of them, and each later one a whole page.
    fn scan(
        &self,
        filter: &Filter,
        expected: u64,
        mut visit: impl FnMut(Record) -> anyhow::Result<ControlFlow<()>>,
    ) -> anyhow::Result<()> {
        let mut before = filter.before.unwrap_or(u64::MAX);
        let mut size = expected;
        loop {
            let candidates = self.candidates(filter, before, size)?;
            let is_last_page = (candidates.len() as u64) < size;
            for record in candidates {
                before = record.id;
                if filter.is_too_early(&record) || visit(record)?.is_break() {
                    return Ok(());
                }
            }
            if is_last_page {
                return Ok(());
            }
            size = PAGE_RECORDS;
        }
    }

    fn candidates(&self, filter: &Filter, before: u64, limit: u64) -> anyhow::Result<Vec<Record>> {
        let player = filter.player.as_ref().map(Name::as_str);
        let tournament = filter.tournament.as_ref().map(Name::as_str);
        let condition = match (&filter.game, tournament) {
            (Some(game), Some(tournament)) if !self.has_game(tournament, game)? => {
                return Ok(Vec::new());
            }
            (_, Some(_)) => "own.tournament = ?3",
            (Some(_), None) => "own.game = ?1",
            (None, None) => "true",
        };
        let (source, id) = match filter.player {
            Some(_) => (
                "seats AS own CROSS JOIN matches ON id = match WHERE player = ?2",
                "match",
            ),
            None => ("matches AS own WHERE true", "id"),
        };
        // A player's matches come by another index than `faulty_matches`, and are all examined.
        let wants_faulty = !filter.on_record.faults.is_empty() && player.is_none();
        let faulty = if wants_faulty { "has_fault" } else { "true" };
        let sql = format!(
            "SELECT record, void FROM {source} AND {condition} AND {faulty} AND {id} < ?4
             ORDER BY {id} DESC LIMIT ?5"
        );
        let (before, limit) = (signed(before), signed(limit));
        let values = params![filter.game, player, tournament, before, limit];
        self.rows(&sql, values, record)
    }

    /// A tournament has one game, so any one of its matches settles this.
    fn has_game(&self, tournament: &str, game: &str) -> anyhow::Result<bool> {
        let sql = "SELECT game = ? FROM matches WHERE tournament = ? LIMIT 1";
        let has_game = self.row(sql, [game, tournament], |row| Ok(row.get(0)?))?;
        Ok(has_game.unwrap_or(false))
    }
}
