//! Tries a bot or a game's folder before it plays for real: `matchline check`, `matchline game
//! check`, and the trial of each version that is handed in.

mod advice;
mod bot_under_test;
mod check;
mod engine_check;
mod engine_trial;
mod examiner;
mod exchange;
mod finding;
mod first_prompt;
mod first_reply;
mod freezes;
mod game_check;
mod game_trial;
mod pace;
mod saboteur;
mod series_check;
mod unprompted_match;

pub use bot_under_test::{BotUnderTest, RefereeFailed};
pub use check::check;
pub use finding::Finding;
pub use game_check::{GameCheck, check_game};
