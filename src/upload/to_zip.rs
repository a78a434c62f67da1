//! A version's files as a zip file, which can be handed in again.

use std::io::{self, Read, Seek, Write};

use matchline_bot_process::bundle::{self, EntryKind};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The zip file unpacks into a folder called `top_folder`.
pub fn to_zip(
    archive: impl Read,
    top_folder: &str,
    output: impl Write + Seek,
) -> anyhow::Result<()> {
    let mut zip = ZipWriter::new(output);
    let options = SimpleFileOptions::default().compression_level(Some(1));
    bundle::for_each_entry(archive, |entry| {
        // Windows would take a backslash for a slash, and could be led out of the folder.
        let path = entry.path.to_string_lossy().replace('\\', "_");
        let name = format!("{top_folder}/{path}");
        match entry.kind {
            EntryKind::Folder => zip.add_directory(name, options)?,
            EntryKind::Link(target) => zip.add_symlink(name, target.to_string_lossy(), options)?,
            EntryKind::File { is_executable, .. } => {
                let mode = if is_executable { 0o755 } else { 0o644 };
                zip.start_file(name, options.unix_permissions(mode))?;
                io::copy(entry.contents, &mut zip)?;
            }
        }
        Ok(())
    })?;
    Ok(zip.finish()?.flush()?)
}
