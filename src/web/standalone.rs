//! A replay as one file, with the site's own viewer.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::assets::SiteFiles;
use crate::catalogue;
use crate::runner::{LastExchanges, Record, replay_file};
use crate::spectate::{Checkpoints, PackedPage, WholeMatch};

/// How many of its last exchanges are kept for each seat that had a fault.
const EXCHANGES_KEPT: usize = 200;

/// The JSON that the page's script reads.
#[derive(Serialize)]
struct ReplayData {
    #[serde(rename = "match")]
    summary: Value,
    viewer: Option<&'static str>,
    /// The game's own replay file, in base64.
    file: Option<String>,
    transcripts: Value,
    packed: Vec<PackedPage>,
    page: Box<RawValue>,
}

pub fn replay_page(record: &Record, journal: &str) -> anyhow::Result<String> {
    let viewer = folder_viewer(record);
    let WholeMatch { page, packed } = WholeMatch::of(&Checkpoints::new(record.clone(), journal)?)?;
    let transcripts = LastExchanges::before_faults(record, journal, EXCHANGES_KEPT)?;
    let data = serde_json::to_string(&ReplayData {
        summary: json!(record.summary()),
        viewer,
        file: replay_file(journal).map(|file| BASE64_STANDARD.encode(file)),
        transcripts: json!(transcripts),
        packed,
        page: RawValue::from_string(page)?,
    })?;
    // In JSON a `<` can only be inside a string, and without one no text can end the element.
    let data = data.replace('<', "\\u003c");
    let script = script();
    let style = style();
    // A viewer's frame inherits this page's policy, which must then let the viewer's own scripts
    // and styles run.
    let [scripts, styles] = [&script, &style].map(|source| match viewer {
        Some(_) => "'unsafe-inline'".into(),
        None => {
            let hash = BASE64_STANDARD.encode(Sha256::digest(source));
            format!("'sha256-{hash}'")
        }
    });
    let policy = format!(
        "default-src 'none'; img-src data:; font-src data:; base-uri 'none'; \
         script-src {scripts}; style-src {styles}"
    );
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Matchline replay</title>
<style>{style}</style>
<main></main>
<script type="application/json" id="replay">{data}</script>
<script type="module">{script}</script>
</html>
"#
    ))
}

/// The `viewer.html` of the match's game, if its folder is still where it was.
fn folder_viewer(record: &Record) -> Option<&'static str> {
    let folder = Path::new(&record.provenance.as_ref()?.folder);
    let game = catalogue::load(folder)
        .ok()
        .filter(|game| game.name == record.game)?;
    game.source.assets().viewer
}

/// The modules joined into one. That works because their imports take one line each, and their
/// names do not clash.
fn script() -> String {
    let mut modules = text("dom.js");
    for path in SiteFiles::iter().filter(|path| path.starts_with("games/")) {
        modules += &text(&path);
    }
    for path in [
        "viewers.js",
        "frame-store.js",
        "match-heading.js",
        "playback.js",
        "transcript.js",
        "faults.js",
        "standalone.js",
    ] {
        modules += &text(path);
    }
    let mut script = String::new();
    for line in modules.lines().filter(|line| !line.starts_with("import ")) {
        script.extend([line, "\n"]);
    }
    script
}

/// The sheets that `style.css` imports, joined into one.
fn style() -> String {
    text("style.css")
        .lines()
        .filter_map(|import| import.split('"').nth(1))
        .map(text)
        .collect()
}

/// A file of the site, with the line endings that a browser would hash.
fn text(path: &str) -> String {
    SiteFiles::get(path)
        .map(|file| String::from_utf8_lossy(&file.data).replace("\r\n", "\n"))
        .unwrap_or_default()
}
