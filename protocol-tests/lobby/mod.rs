//! Logging in, and meeting other players.

mod accounts;
mod called_off;
mod friends;
mod tables;
mod terminal;
