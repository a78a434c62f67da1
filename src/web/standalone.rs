//! A replay as one file, with the site's own viewer.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::assets::Assets;
use crate::runner::{Record, Unplayable};
use crate::spectate::stored_frames;

pub fn replay_page(record: &Record, journal: &str) -> Result<String, Unplayable> {
    let data = format!(r#"{{"match":{},"page":{}}}"#, record.to_json(), stored_frames(record, journal, 0..usize::MAX)?);
    // In JSON a `<` can only be inside a string, and without one no text can end the element.
    let data = data.replace('<', "\\u003c");
    let (script, style) = (script(), text("style.css"));
    let [script_hash, style_hash] = [&script, &style].map(|source| BASE64_STANDARD.encode(Sha256::digest(source)));
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'">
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

/// The modules joined into one. That works because their imports take one line each, and their names do not clash.
fn script() -> String {
    let games = Assets::iter().filter(|path| path.starts_with("games/"));
    let paths =
        ["dom.js".into()].into_iter().chain(games).chain(["viewers.js", "theatre.js", "standalone.js"].map(Into::into));
    let modules: String = paths.map(|path| text(&path)).collect();
    modules.lines().filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

/// With the line endings that a browser would hash.
fn text(path: &str) -> String {
    Assets::get(path).map(|file| String::from_utf8_lossy(&file.data).replace("\r\n", "\n")).unwrap_or_default()
}
