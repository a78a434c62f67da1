//! `matchline submission get`

use std::path::Path;

use anyhow::{Context, ensure};
use matchline_bot_process::bundle::{self, Recipe};

use super::find::find_version;
use crate::cli::data::Data;
use crate::cli::output::print;
use crate::hosting::Version;
use crate::store::Reader;

pub fn run(data: &Data, game: &str, which: &str, folder: &Path) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let found = find_version(&reader, game, which)?;
    found.ensure_files()?;
    let shown = folder.display();
    ensure!(
        is_missing_or_empty(folder),
        "{shown} exists already; choose another folder, so that nothing is overwritten"
    );
    let Recipe { command, build } =
        write_files(&reader, &found, folder).with_context(|| format!("cannot write {shown}"))?;
    let Version { name, number, .. } = &found;
    let status = found.status.word();
    print(format_args!(
        "Wrote {name}@{number} ({status}) to {shown}.\nbuild: {build:?}\ncommand: {command:?}"
    ))
}

fn is_missing_or_empty(folder: &Path) -> bool {
    match folder.read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => !folder.exists(),
    }
}

/// The files are unpacked beside `folder`, which gets them only once they are all there.
fn write_files(reader: &Reader, version: &Version, folder: &Path) -> anyhow::Result<Recipe> {
    let folder = std::path::absolute(folder)?;
    let parent = folder.parent().unwrap_or(&folder);
    std::fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    let recipe = bundle::unpack(reader.archive(&version.sha256)?, draft.path())?;
    std::fs::rename(draft.path().join(bundle::FILES), &folder)?;
    Ok(recipe)
}
