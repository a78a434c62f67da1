//! Reads a stored archive as a stream, with one piece in memory at a time.

use std::io::{self, Cursor, Read};

use rusqlite::{Connection, OptionalExtension, params};

/// An archive that is missing reads as an empty one.
pub struct ArchiveReader<'a> {
    db: &'a Connection,
    digest: &'a str,
    piece: Cursor<Vec<u8>>,
    next_piece: u32,
}

impl<'a> ArchiveReader<'a> {
    pub fn new(db: &'a Connection, digest: &'a str) -> Self {
        Self {
            db,
            digest,
            piece: Cursor::default(),
            next_piece: 0,
        }
    }

    fn fetch_piece(&mut self) -> rusqlite::Result<()> {
        let sql = "SELECT bytes FROM archive_pieces WHERE digest = ? AND number = ?";
        let key = params![self.digest, self.next_piece];
        let piece = self
            .db
            .prepare_cached(sql)?
            .query_row(key, |row| row.get(0));
        self.piece = Cursor::new(piece.optional()?.unwrap_or_default());
        self.next_piece += 1;
        Ok(())
    }
}

impl Read for ArchiveReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            self.fetch_piece().map_err(io::Error::other)?;
        }
        self.piece.read(buffer)
    }
}
