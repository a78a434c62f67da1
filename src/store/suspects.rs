//! What is held against the players after whose replies a referee failed.

use matchline_protocol::{Name, VerbPhrase};
use serde::{Deserialize, Serialize};

use super::reader::Reader;

/// What a player last did in a rated match whose referee then failed. Databases hold this as JSON,
/// so fields may be added but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectAct {
    pub game: String,
    pub match_id: u64,
    pub unix_ms: i64,
    pub act: VerbPhrase,
}

impl Reader {
    pub fn suspects(&self) -> anyhow::Result<Vec<(Name, Vec<SuspectAct>)>> {
        self.rows("SELECT player, acts FROM suspects", [], |row| {
            let (player, acts): (String, String) = row.try_into()?;
            Ok((player.parse()?, serde_json::from_str(&acts)?))
        })
    }
}
