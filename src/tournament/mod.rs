//! Tournaments, as pure state machines. `docs/tournaments.md` states their rules and invariants.
//!
//! All that must survive a restart is an [`Event`], and a tournament is the sum of its events.
//! Pairings are events too, so a later release may pair differently and still read an old
//! tournament.

mod absence;
mod apply;
mod attendance;
mod deadlines;
mod deals;
mod decisions;
mod entrant;
mod entry;
mod erasure;
mod event;
mod first_rules;
mod fixture;
mod game_rules;
mod gauntlet;
mod hand_ins;
mod hosted;
mod knockout;
mod orders;
mod own_report;
mod plan;
mod plan_changes;
mod plan_checks;
mod preview;
mod progress;
mod reopening;
mod report;
mod report_query;
mod results;
mod round_robin;
mod scheduling;
mod scoreboard;
mod snapshot;
mod standings;
mod state;
mod summary;
mod swiss;
mod swiss_tables;
mod tables;
#[cfg(test)]
mod tests;
mod tie_breaks;
mod variation;

pub use deals::Dealer;
pub use event::{Event, Extension, ExtensionState, SetAside, Stall};
pub use first_rules::carry_over_from_first_rules;
pub use hand_ins::{HandIn, HandInEffect, Prospect};
pub use hosted::{EligibleBots, HostedEntry};
pub use plan::{Format, Plan, house_level};
pub use plan_changes::{PlanChanges, TimeSetting};
pub use preview::{Reopening, StruckMatch};
pub use progress::{Attendance, Headline};
pub use reopening::Reinstatement;
pub use report_query::ReportQuery;
pub use results::Standing;
pub use snapshot::Snapshot;
pub use state::{Action, Phase, Tournament};
pub use summary::Summary;
pub use variation::Variation;
