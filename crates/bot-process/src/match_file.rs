//! The file from which a bot may learn its opponents, the settings and the result.

use std::io;
use std::path::PathBuf;

use matchline_protocol::Control;
use serde_json::{Map, Value, json};

/// The environment variable that names the file.
pub const MATCH_FILE_VARIABLE: &str = "MATCHLINE_MATCH";

/// Replaces the file's text, wherever the bot runs.
pub type MatchFileWriter = Box<dyn Fn(String) + Send + Sync>;

/// An empty file, which is deleted with its writer.
pub(crate) fn create() -> io::Result<(PathBuf, MatchFileWriter)> {
    let file = tempfile::Builder::new()
        .prefix("matchline-")
        .suffix(".json")
        .tempfile()?
        .into_temp_path();
    let path = file.to_path_buf();
    // Few bots read it, so a full disk is no reason to stop a match.
    Ok((
        path,
        Box::new(move |text| drop(std::fs::write(&file, text))),
    ))
}

/// The file's text, from a match's `@start` and `@end`.
pub fn describe_match(start: &Control, end: Option<&Control>) -> String {
    let mut description = Map::new();
    let mut settings = Map::new();
    for (key, value) in start.pairs() {
        match key {
            "match" | "seat" => description.insert(key.into(), json!(value.parse::<u64>().ok())),
            "game" => description.insert(key.into(), value.into()),
            "players" => description.insert(key.into(), value.split(',').collect()),
            _ => settings.insert(key.into(), value.into()),
        };
    }
    description.insert("settings".into(), settings.into());
    for key in ["result", "reason", "fault", "seed", "text"] {
        description.insert(key.into(), json!(end.and_then(|end| end.field(key))));
    }
    format!("{}\n", Value::Object(description))
}
