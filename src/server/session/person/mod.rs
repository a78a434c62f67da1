//! What a person at a terminal or in a browser needs, and a bot does not.

pub mod by_hand;
pub mod challenges;
pub mod help;
pub mod last_match;
pub mod plain_view;
pub mod talk;
