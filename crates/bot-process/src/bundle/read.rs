//! Checks an archive that cannot be trusted, and unpacks one.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use matchline_protocol::quote;
use tar::{Archive, EntryType};

use super::recipe::{BUILD, COMMAND, ENTRY_BYTES, FILES, LONGEST_COMMAND, MOST_ENTRIES, Recipe};
use super::writer::EntryKind;

/// Bounds the memory that decompressing takes to 8 MiB.
const LARGEST_WINDOW_LOG: u32 = 23;
const LONGEST_PATH: usize = 1024;
/// The entries that every archive has: [`COMMAND`], [`BUILD`] and [`FILES`].
const FIXED_ENTRIES: usize = 3;

pub struct Contents {
    pub recipe: Recipe,
    /// The paths of its files and links, within the bot's folder.
    pub files: Vec<String>,
}

/// A file, folder or link in the bot's folder.
pub struct StoredEntry<'a> {
    pub path: &'a Path,
    pub kind: EntryKind,
    pub contents: &'a mut dyn Read,
}

/// Checks a whole archive, and writes nothing. An archive that passes cannot reach outside the
/// folder that it is unpacked in.
pub fn inspect(packed: impl Read, most_unpacked_bytes: u64) -> anyhow::Result<Contents> {
    let mut decoder = zstd::Decoder::new(packed)?;
    decoder.window_log_max(LARGEST_WINDOW_LOG)?;
    inspect_tar(decoder, most_unpacked_bytes)
}

/// As [`inspect`], for an archive that is decompressed already.
pub fn inspect_tar(tar: impl Read, most_unpacked_bytes: u64) -> anyhow::Result<Contents> {
    let fixed_bytes = FIXED_ENTRIES as u64 * ENTRY_BYTES + 2 * LONGEST_COMMAND;
    let mut bytes_left = most_unpacked_bytes.saturating_add(fixed_bytes);
    let mut archive = Archive::new(tar.take(bytes_left.saturating_add(ENTRY_BYTES)));
    let mut files = Vec::new();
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
        bytes_left = bytes_left
            .checked_sub(entry.size().saturating_add(ENTRY_BYTES))
            .context("unpacked, it is too large")?;
        ensure!(
            kinds.len() < MOST_ENTRIES + FIXED_ENTRIES,
            "it has over {MOST_ENTRIES} files"
        );
        let is_plain_path = path
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_plain_path, "{shown} leads outside it");
        let recipe_entry = [COMMAND, BUILD]
            .into_iter()
            .find(|&name| path == Path::new(name));
        if let Some(name) = recipe_entry {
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
                let target = entry.link_name()?;
                let is_safe = target.is_some_and(|target| stays_inside(&path, &target));
                ensure!(is_safe, "the link {shown} leads outside it");
            }
            _ => bail!("{shown} is neither a file, a folder nor a link"),
        }
        if let Ok(own_path) = path.strip_prefix(FILES)
            && !kind.is_dir()
        {
            files.push(own_path.to_string_lossy().into_owned());
        }
        ensure!(kinds.insert(path, kind).is_none(), "it has {shown} twice");
    }
    ensure!(kinds.contains_key(Path::new(FILES)), "it has no files");
    let recipe = Recipe::decode(texts.remove(COMMAND), texts.remove(BUILD))?;
    Ok(Contents { recipe, files })
}

/// Visits all that is in the bot's folder, of an archive that has passed [`inspect`].
pub fn for_each_entry(
    packed: impl Read,
    visit: impl FnMut(StoredEntry<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for_each_tar_entry(zstd::Decoder::new(packed)?, visit)
}

/// As [`for_each_entry`], for an archive that is decompressed already.
pub fn for_each_tar_entry(
    tar: impl Read,
    mut visit: impl FnMut(StoredEntry<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for entry in Archive::new(tar).entries()? {
        let mut entry = entry?;
        let full_path = entry.path()?.into_owned();
        let Some(path) = full_path
            .strip_prefix(FILES)
            .ok()
            .filter(|&path| path != "")
        else {
            continue;
        };
        let kind = match entry.header().entry_type() {
            EntryType::Directory => EntryKind::Folder,
            EntryType::Symlink => EntryKind::Link(entry.link_name()?.unwrap_or_default().into()),
            _ => EntryKind::File {
                bytes: entry.size(),
                is_executable: entry.header().mode()? & 0o100 != 0,
            },
        };
        visit(StoredEntry {
            path,
            kind,
            contents: &mut entry,
        })?;
    }
    Ok(())
}

/// A link's target may have `..` only at its start, where it climbs through real folders. After
/// another link, `..` could lead anywhere.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let climbs = target
        .components()
        .take_while(|&part| part == Component::ParentDir)
        .count();
    let mut rest = target.components().skip(climbs);
    // The link's path also has its own name and `FILES`, which it may not climb out of.
    climbs + 2 <= link.components().count()
        && rest.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// Unpacks an archive into an empty folder. The bot's files end up in its subfolder [`FILES`].
pub fn unpack(packed: impl Read, folder: &Path) -> anyhow::Result<Recipe> {
    let mut archive = Archive::new(zstd::Decoder::new(packed)?);
    archive.set_overwrite(false);
    archive.unpack(folder)?;
    let text = |name| std::fs::read_to_string(folder.join(name)).ok();
    Recipe::decode(text(COMMAND), text(BUILD))
}
