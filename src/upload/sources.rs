//! Reads the files of a zip file, or of a browser's upload. Neither can be trusted.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use anyhow::{Context, anyhow, ensure};
use matchline_bot_process::bundle::{EntryKind, MOST_ENTRIES};
use zip::ZipArchive;
use zip::result::ZipError;

/// How much may be read to find and list a zip file's entries, which bounds their memory too.
const MOST_LISTING_BYTES: u64 = 8 << 20;
const LONGEST_LINK: u64 = 1024;

pub trait Source {
    /// A folder's path ends in a slash.
    fn paths(&mut self) -> anyhow::Result<Vec<String>>;

    /// Opens the file or link at an index of [`Self::paths`].
    fn open(&mut self, index: usize) -> anyhow::Result<(EntryKind, Box<dyn Read + '_>)>;
}

/// One of several files that lie end to end in an upload.
#[derive(Clone)]
pub struct LooseFile {
    pub path: String,
    pub start: u64,
    pub bytes: u64,
}

pub struct LooseFiles<R> {
    pub upload: R,
    pub files: Vec<LooseFile>,
}

pub struct ZipFile<R> {
    archive: ZipArchive<Rationed<R>>,
    bytes: u64,
}

/// A reader that fails once it has given all of its ration.
struct Rationed<R> {
    reader: R,
    bytes_left: Rc<Cell<u64>>,
}

impl<R: Read + Seek> Source for LooseFiles<R> {
    fn paths(&mut self) -> anyhow::Result<Vec<String>> {
        Ok(self.files.iter().map(|file| file.path.clone()).collect())
    }

    fn open(&mut self, index: usize) -> anyhow::Result<(EntryKind, Box<dyn Read + '_>)> {
        let LooseFile { start, bytes, .. } = self.files[index];
        self.upload.seek(SeekFrom::Start(start))?;
        let kind = EntryKind::File {
            bytes,
            is_executable: false,
        };
        Ok((kind, Box::new((&mut self.upload).take(bytes))))
    }
}

impl<R: Read + Seek> ZipFile<R> {
    pub fn new(mut reader: R) -> anyhow::Result<Self> {
        let bytes = reader.seek(SeekFrom::End(0))?;
        let bytes_left = Rc::new(Cell::new(MOST_LISTING_BYTES));
        let opened = ZipArchive::new(Rationed {
            reader,
            bytes_left: bytes_left.clone(),
        });
        let has_ration_left = bytes_left.replace(u64::MAX) > 0;
        ensure!(
            has_ration_left,
            "it is no zip file, or has far more than {MOST_ENTRIES} files; zip only what the bot \
             needs"
        );
        let archive = opened.map_err(explain)?;
        Ok(Self { archive, bytes })
    }
}

impl<R: Read + Seek> Source for ZipFile<R> {
    fn paths(&mut self) -> anyhow::Result<Vec<String>> {
        let count = self.archive.len();
        let mut bytes_left = self.bytes;
        let path = |index| {
            let entry = self.archive.by_index_raw(index).map_err(explain)?;
            // Entries that share their bytes could make a small upload take hours to read.
            bytes_left = bytes_left
                .checked_sub(entry.compressed_size())
                .context("its files overlap, or it is cut short; zip the bot's folder again")?;
            // A Mac writes UTF-8 without saying so, which the format would read as code page 437.
            Ok(match str::from_utf8(entry.name_raw()) {
                Ok(path) => path.to_owned(),
                Err(_) => entry.name().map_err(explain)?.into(),
            })
        };
        (0..count).map(path).collect()
    }

    fn open(&mut self, index: usize) -> anyhow::Result<(EntryKind, Box<dyn Read + '_>)> {
        let mut entry = self.archive.by_index(index).map_err(explain)?;
        let kind = if entry.is_symlink() {
            EntryKind::Link(io::read_to_string((&mut entry).take(LONGEST_LINK))?.into())
        } else {
            EntryKind::File {
                bytes: entry.size(),
                is_executable: entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0),
            }
        };
        Ok((kind, Box::new(entry)))
    }
}

fn explain(error: ZipError) -> anyhow::Error {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            anyhow!("the zip file has a password; make one without")
        }
        ZipError::InvalidArchive(_) | ZipError::Io(_) => {
            anyhow!("it is no zip file, or is cut short; zip the bot's folder again")
        }
        _ => anyhow!("the zip file cannot be read ({error}); make one with the usual Deflate"),
    }
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes_left = self.bytes_left.get();
        if bytes_left == 0 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let count = self.reader.read(buffer)?;
        self.bytes_left.set(bytes_left.saturating_sub(count as u64));
        Ok(count)
    }
}

impl<R: Seek> Seek for Rationed<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.reader.seek(position)
    }
}
