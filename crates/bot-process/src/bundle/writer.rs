//! Writes an archive, an entry at a time.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tar::{Builder, EntryType, Header, HeaderMode};

use super::recipe::{FILES, Recipe};

const COMPRESSION_LEVEL: i32 = 3;

pub struct ArchiveWriter<W: Write>(Builder<zstd::Encoder<'static, W>>);

#[derive(Clone, Debug, PartialEq)]
pub enum EntryKind {
    Folder,
    File { bytes: u64, is_executable: bool },
    Link(PathBuf),
}

impl<W: Write> ArchiveWriter<W> {
    pub fn new(output: W, recipe: &Recipe) -> anyhow::Result<Self> {
        let mut archive = Builder::new(zstd::Encoder::new(output, COMPRESSION_LEVEL)?);
        for (name, text) in recipe.encode()? {
            let mut header = header(EntryType::Regular, 0o644, text.len() as u64);
            archive.append_data(&mut header, name, text.as_bytes())?;
        }
        let mut header = header(EntryType::Directory, 0o755, 0);
        archive.append_data(&mut header, FILES, io::empty())?;
        Ok(Self(archive))
    }

    /// `path` is relative to the bot's folder, and the folder that holds it must have been added.
    /// Only a file's `contents` are read.
    pub fn add(&mut self, path: &Path, kind: &EntryKind, contents: impl Read) -> io::Result<()> {
        let name = Path::new(FILES).join(path);
        match *kind {
            EntryKind::Folder => {
                let mut header = header(EntryType::Directory, 0o755, 0);
                self.0.append_data(&mut header, name, io::empty())
            }
            EntryKind::File {
                bytes,
                is_executable,
            } => {
                let mode = if is_executable { 0o755 } else { 0o644 };
                let mut header = header(EntryType::Regular, mode, bytes);
                self.0.append_data(&mut header, name, contents.take(bytes))
            }
            EntryKind::Link(ref target) => {
                let mut header = header(EntryType::Symlink, 0o777, 0);
                self.0.append_link(&mut header, name, target)
            }
        }
    }

    /// Adds all that is in a folder, with its links as they are.
    pub(super) fn add_built_folder(&mut self, folder: &Path) -> io::Result<()> {
        self.0.follow_symlinks(false);
        // Modification times are kept, because a build's caches are valid only as long as their
        // sources keep their times.
        self.0.mode(HeaderMode::Complete);
        self.0.append_dir_all(FILES, folder)
    }

    /// The output, with what has been compressed so far.
    pub fn output(&self) -> &W {
        self.0.get_ref().get_ref()
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner()?.finish()
    }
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
