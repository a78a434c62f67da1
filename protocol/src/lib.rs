//! What Matchline's server and adapter must agree on: how bytes become lines, how control lines are
//! spelled, and what a name or a time is. Bots need none of this; `docs/protocol.md` is their
//! interface.

mod codec;
mod control;
mod duration;
mod name;
mod pipe;
mod text;
mod unconfirmed;
mod websocket;

pub use codec::{LONGEST_LINE, MAX_LINE, Unreadable};
pub use control::{Control, escape_game_line, unescape_game_line};
pub use duration::{BadDuration, parse_duration, parse_positive_duration};
pub use name::Name;
pub use pipe::{LineReader, LineWriter};
pub use text::{printable, quote};
pub use unconfirmed::Unconfirmed;
pub use websocket::{WebSocket, WebSocketError, accept_key};
