//! Packs a bot's folder into an archive.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use tar::{Builder, EntryType, Header, HeaderMode};

use super::recipe::{ENTRY_BYTES, FILES, Recipe, SizeLimits};
use super::selection::{FolderEntry, Selection};

const COMPRESSION_LEVEL: i32 = 3;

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
    let mut archive = begin_archive(Vec::new(), recipe)?;
    for entry in entries {
        append(&mut archive, &root, entry)
            .with_context(|| format!("cannot hand in {}", entry.shown()))?;
        let packed_so_far: &Vec<u8> = archive.get_ref().get_ref();
        if packed_so_far.len() as u64 > limits.packed_bytes {
            break;
        }
    }
    let packed = archive.into_inner()?.finish()?;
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
    Ok(begin_archive(Vec::new(), recipe)?.into_inner()?.finish()?)
}

/// Packs all that a build has left in a folder. Links stay as they are, so unpack it only inside a
/// sandbox.
pub fn pack_built(folder: &Path, recipe: &Recipe, output: impl Write) -> anyhow::Result<()> {
    let mut archive = begin_archive(output, recipe)?;
    archive.follow_symlinks(false);
    // Modification times are kept, because a build's caches are valid only as long as their sources
    // keep their times.
    archive.mode(HeaderMode::Complete);
    archive.append_dir_all(FILES, folder)?;
    Ok(archive.into_inner()?.finish()?.flush()?)
}

fn begin_archive<W: Write>(
    output: W,
    recipe: &Recipe,
) -> anyhow::Result<Builder<zstd::Encoder<'static, W>>> {
    let mut archive = Builder::new(zstd::Encoder::new(output, COMPRESSION_LEVEL)?);
    for (name, text) in recipe.encode()? {
        let mut header = header(EntryType::Regular, 0o644, text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes())?;
    }
    append_folder(&mut archive, Path::new(FILES))?;
    Ok(archive)
}

fn append_folder(archive: &mut Builder<impl Write>, name: &Path) -> io::Result<()> {
    let mut header = header(EntryType::Directory, 0o755, 0);
    archive.append_data(&mut header, name, io::empty())
}

fn header(kind: EntryType, mode: u32, bytes: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(bytes);
    // Any fixed time will do, but some tools take 0 for a file that is missing.
    header.set_mtime(1_000_000_000);
    header
}

fn append(
    archive: &mut Builder<impl Write>,
    root: &Path,
    entry: &FolderEntry,
) -> anyhow::Result<()> {
    let source = root.join(&entry.path);
    let name = Path::new(FILES).join(&entry.path);
    if entry.metadata.is_dir() {
        append_folder(archive, &name)?;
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
        archive.append_link(&mut header(EntryType::Symlink, 0o777, 0), name, relative)?;
    } else if entry.metadata.is_file() {
        let mode = if crate::platform::is_executable(&source) {
            0o755
        } else {
            0o644
        };
        let contents = File::open(&source)?.take(entry.bytes());
        let mut header = header(EntryType::Regular, mode, entry.bytes());
        archive.append_data(&mut header, name, contents)?;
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
