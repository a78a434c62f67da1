//! What one player may know of a private tournament: its plan, its progress and her own results.

use matchline_protocol::Name;

use super::progress::Headline;
use super::report::TournamentReport;
use super::report_query::ReportQuery;
use super::scoreboard::Scoreboard;
use super::state::Tournament;

impl Headline {
    /// Without what it says of other players.
    pub fn own_part(&self, name: &Name) -> Self {
        let mut own = self.clone();
        own.stalled.take_if(|stall| !stall.players.contains(name));
        own.awaited_builds.retain(|awaited| awaited == name);
        own.missed_start = None;
        own
    }
}

impl Tournament {
    /// `board` must hold nothing back, or its counts would show the others' matches one at a time.
    pub(super) fn own_report(
        &self,
        board: &Scoreboard,
        name: &Name,
        query: ReportQuery,
    ) -> TournamentReport<'_> {
        let asks_for_another = query.player.as_ref().is_some_and(|asked| asked != name);
        let asks_for_own = query.player.as_ref() == Some(name);
        let query = ReportQuery {
            player: Some(name.clone()),
            standings_from: 0,
            standings_limit: Some(0),
            ..query
        };
        let mut report = self.report_from(board, &query);
        report.headline = report.headline.own_part(name);
        report.standings.extend(report.entrant.take());
        for row in &mut report.standings {
            // Each of these tells how the others did.
            row.standing.rank = 0;
            row.standing.tied = false;
            row.standing.buchholz = 0.0;
            row.standing.sonneborn_berger = 0.0;
            row.shares_points = false;
        }
        report.totals = self.totals_of(&report.standings);
        report.entrant = report.standings.first().filter(|_| asks_for_own).cloned();
        let names = report.standings.iter().map(|row| row.standing.name.clone());
        report.entrant_names = Some(names.collect());
        report.champion = None;
        report.champion_withdrawn = false;
        report.champion_level_with = None;
        report.voided = &[];
        report
            .decided_by_organiser
            .retain(|&id| self.has_decided_for(id, name));
        if asks_for_another {
            report.fixtures.clear();
            report.next = None;
        }
        report
    }

    fn has_decided_for(&self, id: u64, name: &Name) -> bool {
        let mut decisions = self.decisions().into_iter();
        decisions.any(|(decided, scores)| decided == id && scores.iter().any(|(it, _)| it == name))
    }
}
