//! Puts the server's replies to the organiser into words.

mod headline;
mod orders;
mod tournament;

pub use headline::describe_headline;
pub use orders::{describe_reply, unexpected_reply};
pub use tournament::describe_scores;
