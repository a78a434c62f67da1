//! One match: its seats, clocks, journal and record.

mod abort;
mod announcements;
mod clock;
mod clocked_seat;
mod conversation;
mod engine;
mod folder_process;
mod game_process;
mod house;
mod idle_referees;
mod journal;
mod last_acts;
mod play;
mod playback;
mod process_seat;
mod record;
mod referee_permits;
mod referee_process;
mod replay_file;
mod rerun;
mod seat;
#[cfg(test)]
mod tests;

pub use abort::Abort;
pub use announcements::{MatchStart, comma_list, end_line};
pub use conversation::{Conversation, Exchange, ExchangeKind, LastExchanges, Move, moves};
#[cfg(unix)]
pub use engine::run_if_helper;
pub use folder_process::{StartOptions, launch_of};
pub use game_process::GameProcess;
pub use house::{Occupant, house_seat};
pub use idle_referees::IdleReferees;
pub use journal::{Entry, EntryKind, Journal};
pub use play::{Played, Runner};
pub use playback::play_back;
pub use process_seat::{ProcessSeat, Warning};
pub use record::{MatchSummary, NoSuchSeat, Record, Recording, VenueKind};
pub use referee_permits::RefereePermits;
pub use referee_process::RefereeError;
pub use replay_file::replay_file;
pub use rerun::rerun;
pub use seat::{Freezes, Input, Notice, Pace, Seat, skipping_blank_lines};
