//! Reads a game's folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use super::download;
use crate::games::{FolderGame, Game, Manifest, RunFile};

const MANIFEST: &str = "game.toml";
const LONGEST_MANIFEST: u64 = 64 << 10;
/// The whole README is sent to a client that types `help`, so it must be short.
const LONGEST_README: u64 = 32 << 10;
const LONGEST_VIEWER: u64 = 8 << 20;
const LONGEST_GIVEN_FILE: u64 = 64 << 10;
const MOST_FILES: usize = 100_000;

pub fn load(path: &Path) -> anyhow::Result<&'static Game> {
    let shown = path.display();
    let folder = path
        .canonicalize()
        .with_context(|| format!("cannot open the game folder {shown}"))?;
    ensure!(
        folder.is_dir(),
        "{shown} is not a folder; give the folder that holds {MANIFEST}"
    );
    let mut game = read(path, folder.clone(), folder)?;
    game.digest = digest(&game.folder, None)
        .with_context(|| format!("cannot read all the files in {shown}"))?;
    Ok(game.into_game())
}

/// Loads a copy of the folder `origin`. Its digest is that of the files as they were copied.
pub fn load_copy(copy: &Path, origin: &Path, digest: &str) -> anyhow::Result<&'static Game> {
    let mut game = read(copy, copy.into(), origin.into())?;
    game.digest = digest.into();
    Ok(game.into_game())
}

/// Reads all but the digest. `path` is `folder` as errors are to name it.
fn read(path: &Path, folder: PathBuf, origin: PathBuf) -> anyhow::Result<FolderGame> {
    let manifest_path = path.join(MANIFEST);
    let manifest_text = read_text(&manifest_path, LONGEST_MANIFEST)?.with_context(|| {
        format!(
            "{} has no {MANIFEST}; `matchline game new` writes one",
            path.display()
        )
    })?;
    let manifest = Manifest::parse(&manifest_text)
        .with_context(|| format!("in {}", manifest_path.display()))?;
    let starter = match &manifest.starter {
        Some(file) => Some(read_given_file(&folder, "starter", file)?),
        None => None,
    };
    let mut run = manifest.run.clone();
    let mut run_files = Vec::new();
    for word in run.iter_mut().flatten() {
        if let Some(file) = word.strip_prefix("{folder}/") {
            let text = read_given_file(&folder, "run", file)?;
            *word = format!(".game-{}", file.replace('/', "-"));
            let name = word.clone();
            run_files.push(RunFile { name, text });
        }
    }
    let download = manifest
        .download
        .as_ref()
        .map(|_| download::choose(&folder, files(&folder)?, &manifest, &manifest_text))
        .transpose()
        .with_context(|| format!("in {}", manifest_path.display()))?;
    Ok(FolderGame {
        starter,
        download,
        run,
        run_files,
        manifest,
        readme: read_text(&path.join("README.md"), LONGEST_README)?,
        viewer: read_text(&path.join("viewer.html"), LONGEST_VIEWER)?,
        digest: String::new(),
        folder,
        origin,
    })
}

/// Reads a file that the manifest's `key` gives to entrants, which must be one of the game's own.
fn read_given_file(folder: &Path, key: &str, file: &str) -> anyhow::Result<String> {
    let is_own = files(folder)?
        .iter()
        .any(|own| download::is_file(own, file));
    let source = if is_own {
        read_text(&folder.join(file), LONGEST_GIVEN_FILE)?
    } else {
        None
    };
    let shown = folder.display();
    source.with_context(|| format!("{MANIFEST} has {key} = {file:?}; name a file in {shown}"))
}

/// `None` if there is no such file.
fn read_text(path: &Path, most_bytes: u64) -> anyhow::Result<Option<String>> {
    let Ok(metadata) = path.metadata() else {
        return Ok(None);
    };
    ensure!(
        metadata.len() <= most_bytes,
        "{} is longer than {} KiB; shorten it",
        path.display(),
        most_bytes >> 10
    );
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {} as UTF-8 text", path.display()))?;
    Ok(Some(text.trim_start_matches('\u{feff}').into()))
}

/// The files that make up a game, relative to its folder and in a fixed order. Hidden files,
/// Python's caches and symbolic links are left out.
pub fn files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_part = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && name != "__pycache__"
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_part) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
            ensure!(
                files.len() <= MOST_FILES,
                "it has more than {MOST_FILES} files; give the game a folder of its own"
            );
        }
    }
    Ok(files)
}

/// The SHA-256 of the game's files, without those in the folder `left_out`.
pub fn digest(folder: &Path, left_out: Option<&Path>) -> anyhow::Result<String> {
    let mut hasher = Sha256::new();
    let mut chunk = Vec::new();
    for relative in files(folder)? {
        let path = folder.join(&relative);
        if left_out.is_some_and(|left_out| path.starts_with(left_out)) {
            continue;
        }
        let mut file = File::open(path)?;
        let name = relative.to_string_lossy().replace('\\', "/");
        hasher.update(format!("{name}\0{}\0", file.metadata()?.len()));
        while io::copy(&mut (&mut file).take(1 << 20), &mut chunk)? > 0 {
            hasher.update(&chunk);
            chunk.clear();
        }
    }
    Ok(hex::encode(hasher.finalize()))
}
