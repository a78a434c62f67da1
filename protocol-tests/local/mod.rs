//! The commands that need no server.

mod check;
mod game_authors;
mod play;
mod pools;
mod reply_shapes;
