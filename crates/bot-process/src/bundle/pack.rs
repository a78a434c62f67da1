//! From a folder to an archive.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use matchline_protocol::printable;
use tar::{Builder, EntryType, Header, HeaderMode};

use super::recipe::{ENTRY_BYTES, FILES, MOST_ENTRIES, Recipe, SizeLimits};

const COMPRESSION_LEVEL: i32 = 3;
/// Files that bots leave in their own folder when they run.
const LEFTOVERS: [&str; 3] = [".git", "__pycache__", ".matchline.lock"];

struct Item {
    /// From the top of the folder.
    path: PathBuf,
    metadata: std::fs::Metadata,
}

/// Packs an author's folder, without `.git` and what its `.gitignore` files name.
pub fn pack(folder: &Path, recipe: &Recipe, limits: SizeLimits) -> anyhow::Result<Vec<u8>> {
    let shown = folder.display();
    let root = folder
        .canonicalize()
        .with_context(|| format!("cannot open the folder {shown}; check the path"))?;
    ensure!(
        root.is_dir(),
        "{shown} is a file; give the bot's folder, and unpack it first if this is a zip file"
    );
    let items = list(&root).with_context(|| format!("cannot hand in {shown}"))?;
    let too_large = |what, limit: u64| {
        let advice = format!(
            "Name what the bot does not need in a .gitignore. The largest files: {}",
            largest(&items)
        );
        anyhow::anyhow!(
            "{shown} is too large: {what} may take {} MiB. {advice}",
            limit >> 20
        )
    };
    if items
        .iter()
        .map(|item| ENTRY_BYTES + item.bytes())
        .sum::<u64>()
        > limits.unpacked_bytes
    {
        return Err(too_large("its files", limits.unpacked_bytes));
    }
    let mut archive = begin(Vec::new(), recipe)?;
    for item in &items {
        append(&mut archive, &root, item)
            .with_context(|| format!("cannot hand in {}", item.shown()))?;
        if archive.get_ref().get_ref().len() as u64 > limits.packed_bytes {
            break;
        }
    }
    let packed = archive.into_inner()?.finish()?;
    if packed.len() as u64 > limits.packed_bytes {
        return Err(too_large("compressed, it", limits.packed_bytes));
    }
    Ok(packed)
}

/// Packs all that a build has left in a folder. Links stay as they are, so unpack it only inside a
/// sandbox.
pub fn pack_built(folder: &Path, recipe: &Recipe, output: impl Write) -> anyhow::Result<()> {
    let mut archive = begin(output, recipe)?;
    archive.follow_symlinks(false);
    // A cache that a build made is valid only while the times of its sources stand.
    archive.mode(HeaderMode::Complete);
    archive.append_dir_all(FILES, folder)?;
    Ok(archive.into_inner()?.finish()?.flush()?)
}

fn begin<W: Write>(
    output: W,
    recipe: &Recipe,
) -> anyhow::Result<Builder<zstd::Encoder<'static, W>>> {
    let mut archive = Builder::new(zstd::Encoder::new(output, COMPRESSION_LEVEL)?);
    for (name, text) in recipe.encode()? {
        archive.append_data(
            &mut header(EntryType::Regular, 0o644, text.len() as u64),
            name,
            text.as_bytes(),
        )?;
    }
    archive.append_data(
        &mut header(EntryType::Directory, 0o755, 0),
        FILES,
        io::empty(),
    )?;
    Ok(archive)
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

fn list(root: &Path) -> anyhow::Result<Vec<Item>> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| LEFTOVERS.iter().all(|&name| entry.file_name() != name));
    let mut items = Vec::new();
    for entry in walk.build().skip(1) {
        let entry = entry?;
        items.push(Item {
            path: entry.path().strip_prefix(root)?.into(),
            metadata: entry.metadata()?,
        });
        ensure!(
            items.len() <= MOST_ENTRIES,
            "it has over {MOST_ENTRIES} files; name the needless ones in a .gitignore"
        );
    }
    Ok(items)
}

fn append(archive: &mut Builder<impl Write>, root: &Path, item: &Item) -> anyhow::Result<()> {
    let source = root.join(&item.path);
    let name = Path::new(FILES).join(&item.path);
    if item.metadata.is_dir() {
        archive.append_data(
            &mut header(EntryType::Directory, 0o755, 0),
            name,
            io::empty(),
        )?;
    } else if item.metadata.is_symlink() {
        let target = source
            .canonicalize()
            .context("it is a link that leads nowhere; remove it")?;
        let Ok(inside) = target.strip_prefix(root) else {
            bail!(
                "it is a link that leads outside the folder, to {}; copy that in, or remove it",
                target.display()
            );
        };
        let mut relative: PathBuf = item.path.iter().skip(1).map(|_| "..").collect();
        relative.push(if inside == "" { Path::new(".") } else { inside });
        archive.append_link(&mut header(EntryType::Symlink, 0o777, 0), name, relative)?;
    } else if item.metadata.is_file() {
        let mode = if crate::platform::is_executable(&source) {
            0o755
        } else {
            0o644
        };
        let contents = io::Read::take(File::open(&source)?, item.bytes());
        archive.append_data(
            &mut header(EntryType::Regular, mode, item.bytes()),
            name,
            contents,
        )?;
    } else {
        bail!("it is neither a file, a folder nor a link; remove it");
    }
    Ok(())
}

fn largest(items: &[Item]) -> String {
    let mut by_size: Vec<_> = items
        .iter()
        .filter(|item| item.metadata.is_file())
        .collect();
    by_size.sort_by_key(|item| Reverse(item.bytes()));
    let described = by_size
        .iter()
        .take(3)
        .map(|item| format!("{} ({} KiB)", item.shown(), item.bytes() >> 10));
    described.collect::<Vec<_>>().join(", ")
}

impl Item {
    fn bytes(&self) -> u64 {
        if self.metadata.is_file() {
            self.metadata.len()
        } else {
            0
        }
    }

    fn shown(&self) -> String {
        printable(&self.path.to_string_lossy()).into_owned()
    }
}
