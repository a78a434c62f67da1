//! What Matchline's server and adapter must agree on: how bytes become lines, how control lines are spelled,
//! and what a name is. Bots need none of this; `docs/protocol.md` is their interface.

mod codec;
mod control;
mod name;
mod pipe;
mod text;
mod unconfirmed;

pub use codec::{MAX_LINE, Unreadable};
pub use control::{Control, escape_game_line, unescape_game_line};
pub use name::Name;
pub use pipe::{LineReader, LineWriter};
pub use text::{printable, quote};
pub use unconfirmed::Unconfirmed;
