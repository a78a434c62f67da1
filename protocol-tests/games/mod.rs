//! Whole matches of the built-in games, and of games from folders.

mod broken_referees;
mod duel;
mod folder_games;
mod mafia;
mod referee_limits;
mod tankode;
