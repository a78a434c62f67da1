//! `matchline submission get`

use std::path::Path;

use anyhow::{Context, ensure};
use matchline_bot_process::bundle::{self, Recipe};

use crate::cli::data::Data;
use crate::cli::output::print;
use crate::store::{Reader, VersionSummary};

/// `which` is `NAME` for the latest version, or `NAME@VERSION`.
pub fn run(data: &Data, game: &str, which: &str, folder: &Path) -> anyhow::Result<()> {
    let reader = data.reader()?;
    let found = find_version(&reader, game, which)?;
    let shown = folder.display();
    ensure!(
        is_missing_or_empty(folder),
        "{shown} exists already; choose another folder, so that nothing is overwritten"
    );
    let Recipe { command, build } =
        write_files(&reader, &found, folder).with_context(|| format!("cannot write {shown}"))?;
    let VersionSummary { name, version, .. } = &found;
    let status = found.status.word();
    print(format_args!(
        "Wrote {name}@{version} ({status}) to {shown}.\nbuild: {build:?}\ncommand: {command:?}"
    ))
}

fn find_version(reader: &Reader, game: &str, which: &str) -> anyhow::Result<VersionSummary> {
    let game = reader.game(game)?;
    let (name, number) = match which.split_once('@') {
        Some((name, number)) => {
            let number = number
                .parse::<u32>()
                .context("write the version as a number, as in ann@2")?;
            (name, Some(number))
        }
        None => (which, None),
    };
    let is_wanted = |summary: &VersionSummary| {
        summary.game == game && number.is_none_or(|number| number == summary.version)
    };
    let versions = reader.versions(Some(&name.parse()?))?;
    versions.into_iter().rfind(is_wanted).with_context(|| {
        format!("there is no {which} in {game}; `matchline submission list` shows all")
    })
}

fn is_missing_or_empty(folder: &Path) -> bool {
    match folder.read_dir() {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => !folder.exists(),
    }
}

/// The files are unpacked beside `folder`, which gets them only once they are all there.
fn write_files(reader: &Reader, version: &VersionSummary, folder: &Path) -> anyhow::Result<Recipe> {
    let folder = std::path::absolute(folder)?;
    let parent = folder.parent().unwrap_or(&folder);
    std::fs::create_dir_all(parent)?;
    let draft = tempfile::tempdir_in(parent)?;
    let archive = reader.bundle(&version.sha256)?;
    let recipe = bundle::unpack(&archive[..], draft.path())?;
    std::fs::rename(draft.path().join(bundle::FILES), &folder)?;
    Ok(recipe)
}
