//! The processes that one job keeps from a game for the next, where the game has `reuse`.

use std::collections::HashMap;

use matchline_bot_process::Bot;
use matchline_protocol::Name;

use crate::runner::IdleReferees;

#[derive(Default)]
pub struct LoadedPrograms {
    pub referee: IdleReferees,
    /// Only the bots of the latest game, so that a large pool holds no more processes than a table.
    pub bots: HashMap<Name, Bot>,
}
