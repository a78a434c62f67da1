//! Stored matches, and what spectators see of them.

mod disputes;
mod faults_shown;
mod finding_matches;
mod restoring;
mod spectators;
mod storage;
mod stored_matches;
