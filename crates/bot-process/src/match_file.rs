//! The file from which a bot may learn its opponents, the settings and the result.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use matchline_protocol::Control;
use serde_json::json;

/// The environment variable that names the file.
pub const MATCH_FILE_VARIABLE: &str = "MATCHLINE_MATCH";

/// Replaces the file's text, wherever the bot runs.
pub type MatchFileWriter = Box<dyn Fn(String) + Send + Sync>;

/// Creates an empty match file, which is deleted when its writer is dropped.
pub(crate) fn create() -> io::Result<(PathBuf, MatchFileWriter)> {
    let file = tempfile::Builder::new()
        .prefix("matchline-")
        .suffix(".json")
        .tempfile()?
        .into_temp_path();
    let path = file.to_path_buf();
    let writer = move |text: String| {
        // Few bots read the file, so a full disk is no reason to stop a match.
        let _ = std::fs::write(&file, text);
    };
    Ok((path, Box::new(writer)))
}

/// What a bot may know of its match from the start.
pub struct MatchDetails {
    /// 0 in a local game.
    pub id: u64,
    pub game: String,
    pub seat: usize,
    pub players: Vec<String>,
    /// The public settings, and `preset` if any secret one was fixed.
    pub settings: BTreeMap<String, String>,
    /// For a local house bot. Its environment can hold only the seed of its first match.
    pub house_seed: Option<String>,
}

impl MatchDetails {
    /// For a client, which learns of its match from `@start`.
    pub fn from_start_line(start: &Control) -> Self {
        let mut fields: BTreeMap<String, String> = start
            .pairs()
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        let mut take = |key| fields.remove(key).unwrap_or_default();
        Self {
            id: take("match").parse().unwrap_or_default(),
            game: take("game"),
            seat: take("seat").parse().unwrap_or_default(),
            players: take("players").split(',').map(Into::into).collect(),
            settings: fields,
            house_seed: None,
        }
    }

    /// The text of the match file. The result's fields are null without an `@end`.
    pub fn file_text(&self, end: Option<&Control>) -> String {
        let mut file = json!({
            "match": self.id,
            "game": self.game,
            "seat": self.seat,
            "players": self.players,
            "settings": self.settings,
        });
        if let Some(seed) = &self.house_seed {
            file["house_seed"] = json!(seed);
        }
        for key in ["result", "reason", "fault", "seed", "text"] {
            file[key] = json!(end.and_then(|end| end.field(key)));
        }
        format!("{file}\n")
    }
}
