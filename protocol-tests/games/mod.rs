//! Whole matches of the built-in games, and of games from folders.

mod folder_games;
mod mafia;
mod tankode;
