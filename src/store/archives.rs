//! The archives of bots, which are written and read a piece at a time.

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use bytes::Bytes;
use rusqlite::{Connection, params};

use super::archive_reader::ArchiveReader;
use super::reader::Reader;
use super::schema::FILE;
use super::sql::execute;

/// The length of every piece of an archive but the last.
pub const PIECE_BYTES: usize = 1 << 20;

const CHUNK_BYTES: usize = 32 << 10;

pub struct Piece {
    pub digest: String,
    pub number: u32,
    pub chunks: Vec<Bytes>,
}

/// A piece goes from thread to thread in small chunks. The allocator takes back what another thread
/// has freed only every hundred allocations, so whole pieces would pile up.
pub fn into_chunks(piece: &[u8]) -> Vec<Bytes> {
    piece
        .chunks(CHUNK_BYTES)
        .map(Bytes::copy_from_slice)
        .collect()
}

pub fn write_piece(db: &Connection, piece: &Piece) -> rusqlite::Result<()> {
    let values = params![piece.digest, piece.number, piece.chunks.concat()];
    execute(db, "REPLACE INTO archive_pieces VALUES (?, ?, ?)", values)?;
    Ok(())
}

pub fn delete(db: &Connection, digest: &str) -> rusqlite::Result<()> {
    execute(db, "DELETE FROM archive_pieces WHERE digest = ?", [digest])?;
    Ok(())
}

/// Deletes the pieces that a crash has left without a version.
pub fn delete_unused(db: &Connection) -> rusqlite::Result<()> {
    let sql =
        "WITH kept AS (SELECT details FROM versions WHERE details ->> 'is_discarded' IS NOT 1)
               DELETE FROM archive_pieces WHERE digest NOT IN (
                   SELECT details ->> 'sha256' FROM kept
                   UNION SELECT coalesce(details ->> 'built', '') FROM kept)";
    execute(db, sql, [])?;
    Ok(())
}

impl Reader {
    /// Returns the length of the whole archive, and the piece.
    pub fn archive_piece(&self, digest: &str, number: u32) -> anyhow::Result<(u64, Vec<Bytes>)> {
        let sql = "SELECT (SELECT sum(length(bytes)) FROM archive_pieces WHERE digest = ?1), bytes
                   FROM archive_pieces WHERE digest = ?1 AND number = ?2";
        let piece = self.row(sql, params![digest, number], |row| {
            Ok((row.get(0)?, into_chunks(row.get_ref(1)?.as_blob()?)))
        })?;
        piece.with_context(|| format!("the database lacks the archive {digest}"))
    }

    pub fn archive<'a>(&'a self, digest: &'a str) -> anyhow::Result<impl Read + 'a> {
        let sql = "SELECT 1 FROM archive_pieces WHERE digest = ? AND number = 0";
        let first_piece = self.row(sql, [digest], |_| Ok(()))?;
        first_piece.with_context(|| format!("the database lacks the archive {digest}"))?;
        Ok(ArchiveReader::new(&self.connection, digest))
    }

    /// How much more the database could hold: what is free on its disk, and the room in its files
    /// that no row uses.
    pub fn free_bytes(&self, folder: &Path) -> anyhow::Result<u64> {
        let sql = "SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let used_bytes = self.row(sql, [], |row| Ok(row.get(0)?))?.unwrap_or(0);
        let length = |name| folder.join(name).metadata().map_or(0, |file| file.len());
        let file_bytes = length(FILE.to_owned()) + length(format!("{FILE}-wal"));
        Ok((fs4::available_space(folder)? + file_bytes).saturating_sub(used_bytes))
    }
}
