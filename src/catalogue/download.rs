//! Decides what entrants get of a game's folder: only what its `game.toml` names.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use toml::{Table, Value};

use crate::games::{Download, Manifest};

/// `files` are all that the folder has, and `text` is its `game.toml`.
pub fn choose(
    folder: &Path,
    mut files: Vec<PathBuf>,
    manifest: &Manifest,
    text: &str,
) -> anyhow::Result<Download> {
    let listed = manifest.download.as_deref().unwrap_or_default();
    for path in listed {
        ensure!(
            files.iter().any(|file| is_within(file, path)),
            "download names {path:?}, which is no file or folder of the game; correct it"
        );
    }
    let mut named_files = manifest.named_files();
    named_files.extend(["README.md", "viewer.html"]);
    named_files.extend(manifest.starter.as_deref());
    let is_given = |file: &PathBuf| {
        named_files.iter().any(|word| is_file(file, word))
            || listed.iter().any(|path| is_within(file, path))
    };
    files.retain(|file| file != "game.toml");
    let (files, withheld): (Vec<_>, Vec<_>) = files.into_iter().partition(is_given);
    let public = public_manifest(manifest, text, &withheld)?;
    Ok(Download {
        folder: folder.into(),
        files,
        manifest: public.to_string(),
        has_house: public.contains_key("house"),
    })
}

/// It has stand-ins for the defaults of secret settings, and no house bot whose files are withheld.
/// Comments may tell those secrets too, so it has none.
fn public_manifest(manifest: &Manifest, text: &str, withheld: &[PathBuf]) -> anyhow::Result<Table> {
    let mut table: Table = text.parse()?;
    table.remove("download");
    for (key, command) in [
        ("house", &manifest.house),
        ("house_random", &manifest.house_random),
    ] {
        let is_withheld = |word: &String| withheld.iter().any(|file| is_within(file, word));
        if command.iter().flatten().any(is_withheld) {
            table.remove(key);
        }
    }
    for (key, setting) in manifest.settings.iter().filter(|(_, it)| it.secret) {
        table["settings"][key]["default"] = Value::try_from(setting.stand_in())?;
    }
    Ok(table)
}

/// Both paths get a leading `./`, so that the manifest may write one or leave it out.
pub fn is_file(file: &Path, written: &str) -> bool {
    Path::new(".").join(file) == Path::new(".").join(written)
}

fn is_within(file: &Path, written: &str) -> bool {
    let here = Path::new(".");
    !written.is_empty() && here.join(file).starts_with(here.join(written))
}
