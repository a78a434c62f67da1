//! Tries a bot or a game's folder before it plays for real: `matchline check`, `matchline game
//! check`, and the trial of each version that is handed in.

mod advice;
mod check;
mod examiner;
mod first_prompt;
mod game_check;
mod saboteur;

pub use check::check;
pub use game_check::{GameCheck, check_game};
