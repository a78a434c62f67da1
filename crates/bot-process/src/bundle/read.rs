//! Checking an archive that a stranger sent, and unpacking one.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use matchline_protocol::quote;
use tar::{Archive, EntryType};

use super::recipe::{BUILD, COMMAND, ENTRY_BYTES, FILES, LONGEST_COMMAND, MOST_ENTRIES, Recipe};

/// Bounds the memory that decompressing takes to 8 MiB.
const LARGEST_WINDOW_LOG: u32 = 23;
const LONGEST_PATH: usize = 1024;
/// The two commands, and the folder of the files.
const FIXED_ENTRIES: usize = 3;

/// Reads a whole archive and writes nothing. Whatever passes stays inside the folder that it is
/// unpacked in.
pub fn inspect(packed: &[u8], most_unpacked_bytes: u64) -> anyhow::Result<Recipe> {
    let mut decoder = zstd::Decoder::new(packed)?;
    decoder.window_log_max(LARGEST_WINDOW_LOG)?;
    let mut room = most_unpacked_bytes + FIXED_ENTRIES as u64 * ENTRY_BYTES + 2 * LONGEST_COMMAND;
    let mut archive = Archive::new(decoder.take(room + ENTRY_BYTES));
    let mut kinds: HashMap<PathBuf, EntryType> = HashMap::new();
    let mut texts = HashMap::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        ensure!(
            entry.path_bytes().len() <= LONGEST_PATH,
            "a path in it is longer than {LONGEST_PATH} bytes"
        );
        let path = entry.path()?.into_owned();
        let shown = quote(&path.to_string_lossy());
        let kind = entry.header().entry_type();
        room = room
            .checked_sub(entry.size().saturating_add(ENTRY_BYTES))
            .context("unpacked, it is too large")?;
        ensure!(
            kinds.len() < MOST_ENTRIES + FIXED_ENTRIES,
            "it has over {MOST_ENTRIES} files"
        );
        ensure!(
            path.components()
                .all(|part| matches!(part, Component::Normal(_))),
            "{shown} leads outside it"
        );
        if let Some(name) = [COMMAND, BUILD]
            .into_iter()
            .find(|&name| path == Path::new(name))
        {
            ensure!(
                kind.is_file() && entry.size() <= LONGEST_COMMAND,
                "its {name} is no short file"
            );
            texts.insert(name, io::read_to_string(&mut entry)?);
        } else if path == Path::new(FILES) {
            ensure!(kind.is_dir(), "{shown} is no folder");
        } else {
            let is_in_folder = path
                .parent()
                .and_then(|parent| kinds.get(parent))
                .is_some_and(EntryType::is_dir);
            ensure!(is_in_folder, "{shown} is in none of its folders");
        }
        match kind {
            EntryType::Regular | EntryType::Directory => {}
            EntryType::Symlink => {
                let stays_inside = entry
                    .link_name()?
                    .is_some_and(|target| stays_inside(&path, &target));
                ensure!(stays_inside, "the link {shown} leads outside it");
            }
            _ => bail!("{shown} is neither a file, a folder nor a link"),
        }
        ensure!(kinds.insert(path, kind).is_none(), "it has {shown} twice");
    }
    ensure!(kinds.contains_key(Path::new(FILES)), "it has no files");
    Recipe::decode(texts.remove(COMMAND), texts.remove(BUILD))
}

/// A link may climb only at its start, through real folders. Past another link, `..` could lead
/// anywhere.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let climbs = target
        .components()
        .take_while(|&part| part == Component::ParentDir)
        .count();
    let mut rest = target.components().skip(climbs);
    climbs + 2 <= link.components().count()
        && rest.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Writes an archive's entries into an empty folder, and so the bot's files into [`FILES`] there.
pub fn unpack(packed: impl Read, folder: &Path) -> anyhow::Result<Recipe> {
    let mut archive = Archive::new(zstd::Decoder::new(packed)?);
    archive.set_overwrite(false);
    archive.unpack(folder)?;
    let text = |name| std::fs::read_to_string(folder.join(name)).ok();
    Recipe::decode(text(COMMAND), text(BUILD))
}
