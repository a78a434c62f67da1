//! Who is here and who meets whom: the roster, the accounts, the lobby and the tournaments.
//!
//! The state is behind one lock, which nothing outside this module can take. It is held between
//! matches, never for a move, and never for slow work.

mod accounts;
mod director;
mod hosted_play;
mod listings;
mod mailbox;
mod moderation;
mod presence;
mod reservation;
mod roster;
mod social;
mod state;
mod tournament_handle;
mod tournament_orders;
mod versions;

use std::sync::Arc;

use crate::config::Config;
use crate::store::{Reader, Writer};
use crate::uptime::Uptime;
pub use director::create_tournament;
pub use hosted_play::start_hosted_play;
pub use listings::{Counts, WaitingPlayer};
pub use mailbox::{Channel, Handover, Mailbox, Message};
pub use presence::{NameRefusal, Presence};
pub use reservation::{Reservation, Reservations, RunningMatch};
pub use roster::Availability;
pub use state::Coordinator;
pub use tournament_handle::Conclusion;

/// Takes up where the store left off. Each match that is to be played comes out of the
/// [`Reservations`].
pub fn open(
    config: &Config,
    reader: &Reader,
    store: Arc<Writer>,
    uptime: Uptime,
) -> anyhow::Result<(Arc<Coordinator>, Reservations)> {
    let (coordinator, calls) = Coordinator::new(config, reader, store, uptime)?;
    for name in reader.tournament_names()? {
        let mut tournament = reader.tournament(&name)?;
        tournament.take_up(&config.catalogue);
        director::start(&coordinator, tournament)?;
    }
    Ok((coordinator.clone(), Reservations::new(coordinator, calls)))
}
