//! An archive on its way into the store. It waits in a file with no name, so that it takes no
//! memory, and so that nothing is left of it after a crash.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::store::{PIECE_BYTES, into_chunks};

/// What a spool leaves of the disk, for the results that come while it exists.
const LEAST_FREE_BYTES: u64 = 2 << 20;
const BLOCK_BYTES: u64 = 256 << 10;

pub struct Spool {
    /// After a failure, what comes is counted and dropped, so that its sender can finish and hear
    /// why.
    file: io::Result<tokio::fs::File>,
    folder: PathBuf,
    hasher: Sha256,
    bytes: u64,
}

#[derive(Clone)]
pub struct SpooledArchive {
    pub digest: String,
    pub bytes: u64,
    file: Arc<Mutex<File>>,
}

/// Why an archive cannot be kept, and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoRoom(pub String);

impl NoRoom {
    pub fn on_disk() -> Self {
        Self("the server's disk has too little room for it; tell the organiser".into())
    }
}

impl Spool {
    /// `folder` is the data folder, since the system's temporary one may be held in memory.
    pub fn new(folder: &Path) -> Self {
        Self {
            file: tempfile::tempfile_in(folder).map(Into::into),
            folder: folder.into(),
            hasher: Sha256::new(),
            bytes: 0,
        }
    }

    /// Whether the disk of `folder` has room to spool this much.
    pub fn fits(folder: &Path, bytes: u64) -> io::Result<bool> {
        Ok(fs4::available_space(folder)? >= LEAST_FREE_BYTES + bytes)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub async fn append(&mut self, block: &[u8]) {
        self.bytes += block.len() as u64;
        self.hasher.update(block);
        let Ok(file) = &mut self.file else { return };
        let writing = async {
            if !Self::fits(&self.folder, block.len() as u64)? {
                return Err(ErrorKind::StorageFull.into());
            }
            file.write_all(block).await?;
            file.flush().await
        };
        if let Err(error) = writing.await {
            self.file = Err(error);
        }
    }

    /// Appends all that `source` gives. An error is the source's.
    pub async fn append_all(&mut self, mut source: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut block = Vec::new();
        while (&mut source)
            .take(BLOCK_BYTES)
            .read_to_end(&mut block)
            .await?
            > 0
        {
            self.append(&block).await;
            block.clear();
        }
        Ok(())
    }

    /// Fails with [`NoRoom`] if it did not fit. Any other error is the server's own.
    pub async fn finish(self) -> anyhow::Result<SpooledArchive> {
        let file = self.file.map_err(|error| match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => NoRoom::on_disk().into(),
            _ => anyhow::Error::new(error).context("the server cannot write to its disk"),
        })?;
        Ok(SpooledArchive {
            file: Arc::new(file.into_std().await.into()),
            digest: hex::encode(self.hasher.finalize()),
            bytes: self.bytes,
        })
    }
}

/// As a [`Spool`], for work that blocks.
pub struct BlockingSpool {
    file: File,
    folder: PathBuf,
    hasher: Sha256,
    bytes: u64,
}

impl BlockingSpool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: tempfile::tempfile_in(folder)?,
            folder: folder.into(),
            hasher: Sha256::new(),
            bytes: 0,
        })
    }

    pub fn finish(self) -> SpooledArchive {
        SpooledArchive {
            file: Arc::new(self.file.into()),
            digest: hex::encode(self.hasher.finalize()),
            bytes: self.bytes,
        }
    }
}

impl Write for BlockingSpool {
    fn write(&mut self, block: &[u8]) -> io::Result<usize> {
        if !Spool::fits(&self.folder, block.len() as u64)? {
            return Err(io::Error::other(NoRoom::on_disk()));
        }
        self.file.write_all(block)?;
        self.hasher.update(block);
        self.bytes += block.len() as u64;
        Ok(block.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl SpooledArchive {
    /// Lends out the whole archive. It blocks.
    pub fn read_with<T>(&self, read: impl FnOnce(&File) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut file = self.file.lock();
        file.rewind()?;
        read(&file)
    }

    pub fn piece_count(&self) -> u32 {
        self.bytes.div_ceil(PIECE_BYTES as u64) as u32
    }

    pub async fn piece(&self, number: u32) -> io::Result<Vec<Bytes>> {
        let file = self.file.clone();
        let read = move || {
            let mut file = file.lock();
            file.seek(SeekFrom::Start(u64::from(number) * PIECE_BYTES as u64))?;
            let mut piece = Vec::with_capacity(PIECE_BYTES);
            (&*file).take(PIECE_BYTES as u64).read_to_end(&mut piece)?;
            Ok(into_chunks(&piece))
        };
        tokio::task::spawn_blocking(read).await?
    }
}

#[cfg(test)]
impl SpooledArchive {
    pub async fn of(bytes: &[u8]) -> Self {
        let mut spool = Spool::new(&std::env::temp_dir());
        spool.append(bytes).await;
        spool.finish().await.unwrap()
    }
}
