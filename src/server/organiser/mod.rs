//! All that an organiser can do to a running server: typed orders in, and typed replies out.
//!
//! [`Organiser`] carries the orders out, and words nothing but errors. The site can call it
//! directly. The command line reaches it through `channel`, and puts the replies into words.

mod channel;
mod class;
mod erasure;
mod forecast;
mod listener;
mod order_log;
mod orders;
mod replies;
mod rights;
mod service;
mod tournaments;

pub use channel::send;
pub use forecast::Forecast;
pub(super) use listener::listen;
pub use orders::{Order, PlayerOrder, TournamentOrder};
pub use replies::{EntryPoint, Reply, SlotShortage, TournamentDetails, TournamentEffect};
pub use rights::Author;
pub use service::Organiser;

pub use super::coordinator::Suspension;
