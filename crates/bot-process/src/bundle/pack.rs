//! Packs a bot's folder into an archive.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};

use super::recipe::{ENTRY_BYTES, Recipe, SizeLimits};
use super::selection::{FolderEntry, Selection};
use super::writer::{ArchiveWriter, EntryKind};

pub struct Packed {
    pub archive: Vec<u8>,
    /// Sentences that name what was left out. Show them to the author.
    pub omissions: Vec<String>,
}

/// Packs an author's folder.
pub fn pack(folder: &Path, recipe: &Recipe, limits: SizeLimits) -> anyhow::Result<Packed> {
    let shown = folder.display();
    let root = folder
        .canonicalize()
        .with_context(|| format!("cannot open the folder {shown}; check the path"))?;
    ensure!(
        root.is_dir(),
        "{shown} is a file; give the bot's folder, and unpack it first if this is a zip file"
    );
    let selection = Selection::of(&root).with_context(|| format!("cannot hand in {shown}"))?;
    let entries = &selection.kept;
    let too_large = |what, limit: u64| {
        let megabytes = limit >> 20;
        let largest = describe_largest(entries);
        anyhow!(
            "{shown} is too large: {what} may take {megabytes} MiB. \
             Name what the bot does not need in a .gitignore, and do not let git track it. \
             The largest files: {largest}"
        )
    };
    let unpacked_bytes: u64 = entries
        .iter()
        .map(|entry| ENTRY_BYTES + entry.bytes())
        .sum();
    if unpacked_bytes > limits.unpacked_bytes {
        return Err(too_large("its files", limits.unpacked_bytes));
    }
    let mut archive = ArchiveWriter::new(Vec::new(), recipe)?;
    for entry in entries {
        append(&mut archive, &root, entry)
            .with_context(|| format!("cannot hand in {}", entry.shown()))?;
        if archive.output().len() as u64 > limits.packed_bytes {
            break;
        }
    }
    let packed = archive.finish()?;
    if packed.len() as u64 > limits.packed_bytes {
        return Err(too_large("compressed, it", limits.packed_bytes));
    }
    Ok(Packed {
        archive: packed,
        omissions: selection.omissions(),
    })
}

/// Packs a bot that has no files.
pub fn pack_commands(recipe: &Recipe) -> anyhow::Result<Vec<u8>> {
    Ok(ArchiveWriter::new(Vec::new(), recipe)?.finish()?)
}

/// Packs all that a build has left in a folder. Links stay as they are, so unpack it only inside a
/// sandbox.
pub fn pack_built(folder: &Path, recipe: &Recipe, output: impl Write) -> anyhow::Result<()> {
    let mut archive = ArchiveWriter::new(output, recipe)?;
    archive.add_built_folder(folder)?;
    Ok(archive.finish()?.flush()?)
}

fn append(
    archive: &mut ArchiveWriter<impl Write>,
    root: &Path,
    entry: &FolderEntry,
) -> anyhow::Result<()> {
    let source = root.join(&entry.path);
    if entry.metadata.is_dir() {
        archive.add(&entry.path, &EntryKind::Folder, io::empty())?;
    } else if entry.metadata.is_symlink() {
        let target = source
            .canonicalize()
            .context("it is a link that leads nowhere; remove it")?;
        let Ok(inside) = target.strip_prefix(root) else {
            bail!(
                "it is a link that leads outside the folder, to {}; copy that in, or remove it",
                target.display()
            );
        };
        // The link climbs to the top of the folder, and goes down to its target from there.
        let mut relative: PathBuf = entry.path.iter().skip(1).map(|_| "..").collect();
        relative.push(if inside == "" { Path::new(".") } else { inside });
        archive.add(&entry.path, &EntryKind::Link(relative), io::empty())?;
    } else if entry.metadata.is_file() {
        let kind = EntryKind::File {
            bytes: entry.bytes(),
            is_executable: crate::platform::is_executable(&source),
        };
        archive.add(&entry.path, &kind, File::open(&source)?)?;
    } else {
        bail!("it is neither a file, a folder nor a link; remove it");
    }
    Ok(())
}

fn describe_largest(entries: &[FolderEntry]) -> String {
    let mut by_size: Vec<_> = entries
        .iter()
        .filter(|entry| entry.metadata.is_file())
        .collect();
    by_size.sort_by_key(|entry| Reverse(entry.bytes()));
    let described = by_size
        .iter()
        .take(3)
        .map(|entry| format!("{} ({} KiB)", entry.shown(), entry.bytes() >> 10));
    described.collect::<Vec<_>>().join(", ")
}
