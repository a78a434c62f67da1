//! What one player may know of a private tournament: its plan, its progress and her own results.

use matchline_protocol::Name;

use super::progress::Headline;
use super::report::{ReportQuery, TournamentReport};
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
    pub fn own_report(&self, name: &Name, query: ReportQuery) -> TournamentReport<'_> {
        let asks_for_another = query.player.as_ref().is_some_and(|asked| asked != name);
        // With `before`, the counts would show the others' matches one at a time.
        let mut report = self.report(&ReportQuery {
            player: Some(name.clone()),
            before: None,
            ..query
        });
        let is_own = |other: &str| other.eq_ignore_ascii_case(name.as_str());
        report.headline = report.headline.own_part(name);
        report.standings.retain(|row| row.standing.name == *name);
        for row in &mut report.standings {
            // Each of these tells how the others did.
            row.standing.rank = 0;
            row.standing.tied = false;
            row.standing.buchholz = 0.0;
            row.standing.sonneborn_berger = 0.0;
        }
        report.champion = None;
        report.voided = &[];
        report
            .decided_by_organiser
            .retain(|&id| self.has_decided_for(id, name));
        report.presence.retain(|other, _| is_own(other));
        report.versions.retain(|other, _| is_own(other));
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
