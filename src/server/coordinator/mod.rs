//! Who is here and who meets whom: the roster, the accounts, the lobby and the tournaments.
//!
//! The state is behind one lock, which nothing outside this module can take. It is held between
//! matches, never for a move, and never for slow work.

mod accounts;
mod director;
#[cfg(test)]
mod director_tests;
mod hosted_bots;
mod identities;
mod listings;
mod mailbox;
mod match_numbers;
mod moderation;
mod presence;
mod reservation;
mod roster;
mod sign_ins;
mod slot_shares;
mod social;
mod state;
mod suspects;
mod suspensions;
mod tournament_dates;
mod tournament_handle;
mod tournament_loader;
mod tournament_task;
#[cfg(test)]
mod tournament_task_tests;

use std::sync::Arc;

use crate::config::Config;
use crate::server::hosting::Versions;
use crate::server::hosting::slots::SlotPool;
use crate::store::{Reader, Writer};
use crate::uptime::Uptime;
pub use hosted_bots::QueueHead;
pub use listings::{ServerCounts, WaitingPlayer};
pub use mailbox::{Channel, Handover, Mailbox, Message};
pub use presence::{NameRefusal, Presence};
pub use reservation::{Reservation, Reservations, RunningMatch};
pub use roster::{Availability, Listening};
pub use sign_ins::{LINK_LIFETIME, SESSION_LIFETIME};
pub use social::Hearers;
pub use state::Coordinator;
pub use suspensions::Suspension;
pub use tournament_dates::StartOutcome;
pub use tournament_handle::{Conclusion, TournamentHandle};
pub use tournament_task::add_tournament;

/// Restores the coordinator and its tournaments from the store. Each match that is to be played
/// comes out of the [`Reservations`].
pub fn open(
    config: &Config,
    reader: &Reader,
    store: Arc<Writer>,
    uptime: Uptime,
    slot_pool: Arc<SlotPool>,
    versions: Arc<Versions>,
) -> anyhow::Result<(Arc<Coordinator>, Reservations)> {
    let (coordinator, calls) =
        Coordinator::new(config, reader, store, uptime, slot_pool, versions)?;
    tournament_task::restore_tournaments(&coordinator, reader, &config.catalogue)?;
    Ok((coordinator.clone(), Reservations::new(coordinator, calls)))
}
