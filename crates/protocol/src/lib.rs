//! What Matchline's server and its clients must agree on: how bytes become lines, how control lines
//! are spelled, what a name or a time is, and how a server is dialled. Bots need none of this;
//! `docs/protocol.md` is their interface.

mod codec;
mod control;
mod dialling;
mod duration;
mod line;
mod line_buffers;
mod name;
pub mod running_time;
mod text;
mod unconfirmed;
mod verb_phrase;
mod websocket;

pub use codec::{LONGEST_LINE, MAX_LINE, Unreadable};
pub use control::Control;
pub use dialling::{
    Dialler, Fingerprint, JoinLink, JoinPort, ServerFailure, ServerOptions, Stream, TrustOptions,
    WEB_PORT, config_folder, replace_file,
};
pub use duration::{BadDuration, parse_duration, parse_positive_duration};
pub use line::{ClientLine, ServerLine, escape_game_line};
pub use line_buffers::{LineReader, LineWriter};
pub use name::Name;
pub use text::{printable, quote};
pub use unconfirmed::Unconfirmed;
pub use verb_phrase::VerbPhrase;
pub use websocket::{WebSocket, WebSocketError, accept_key};
