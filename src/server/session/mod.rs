//! One client: its commands outside a match, and its lines as a seat in one.

mod between_matches;
mod booking;
mod client;
mod command;
mod destination;
mod hosting;
mod inbox;
mod input_limits;
mod keep_alive;
mod lists;
mod login;
mod person;
mod play_commands;
mod play_request;
mod resume;
mod seat;
mod task;
mod waiting_notes;
mod watch;

pub use resume::{RESUME_TIME, refuse, resume_or_refuse};
pub use task::open;
#[cfg(fuzzing)]
pub use {
    command::Command,
    destination::Destination,
    play_request::{PlayRequest, Verb},
};
