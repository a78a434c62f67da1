//! The commands that need no server.

mod game_authors;
mod play_and_check;
mod pools;
