//! Whole matches of the built-in games, and of games from folders.

mod broken_referees;
mod duel;
mod folder_games;
mod kept_rules;
mod lenient_asks;
mod long_output;
mod mafia;
mod referee_limits;
mod reuse;
mod set_aside;
mod suspensions;
mod tankode;
mod teams;
