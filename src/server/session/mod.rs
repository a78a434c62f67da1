//! One client: its commands outside a match, and its lines as a seat in one.

mod between_matches;
mod by_hand;
mod challenges;
mod client;
mod command;
mod help;
mod hosting;
mod inbox;
mod input_limits;
mod keep_alive;
mod life;
mod lists;
mod login;
mod play;
mod play_request;
mod resume;
mod seat;
mod talk;
mod watch;

pub use life::open;
pub use resume::{RESUME_TIME, resume_or_refuse};
#[cfg(fuzzing)]
pub use {
    command::Command,
    play_request::{PlayRequest, Verb},
};
