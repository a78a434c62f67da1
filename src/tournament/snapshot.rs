//! A copy of a tournament, from which reports are made while the tournament itself goes on.

use std::sync::OnceLock;

use matchline_protocol::Name;

use super::report::TournamentReport;
use super::report_query::ReportQuery;
use super::scoreboard::Scoreboard;
use super::state::Tournament;

/// Its reports share one ranking of the field, unless they hold results back.
pub struct Snapshot {
    pub tournament: Tournament,
    scoreboard: OnceLock<Scoreboard>,
}

impl Snapshot {
    pub fn of(tournament: &Tournament) -> Self {
        Self {
            tournament: tournament.clone(),
            scoreboard: OnceLock::new(),
        }
    }

    pub fn report(&self, query: &ReportQuery) -> TournamentReport<'_> {
        if query.before.is_some() && self.tournament.held_back(query.before).next().is_some() {
            return self.tournament.report(query);
        }
        self.tournament.report_from(self.scoreboard(), query)
    }

    /// What one player may know of a private tournament.
    pub fn own_report(&self, name: &Name, query: ReportQuery) -> TournamentReport<'_> {
        self.tournament.own_report(self.scoreboard(), name, query)
    }

    fn scoreboard(&self) -> &Scoreboard {
        self.scoreboard
            .get_or_init(|| self.tournament.scoreboard(None))
    }
}
