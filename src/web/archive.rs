//! What entrants get of a game's folder, as a `.tar.gz`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::ensure;
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, Header, HeaderMode};

use crate::games::Download;

/// The limit on all the files together, since the archive is held in memory.
const MOST_BYTES: u64 = 16 << 20;

/// Makes an archive that unpacks into a folder called `name`.
pub fn pack(name: &str, download: &Download) -> anyhow::Result<Vec<u8>> {
    let folder = &download.folder;
    let mut archive = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let mut bytes_left = MOST_BYTES;
    let mut header = Header::new_gnu();
    header.set_metadata_in_mode(
        &folder.join("game.toml").metadata()?,
        HeaderMode::Deterministic,
    );
    header.set_size(download.manifest.len() as u64);
    let path = Path::new(name).join("game.toml");
    archive.append_data(&mut header, path, download.manifest.as_bytes())?;
    for relative in &download.files {
        let file = File::open(folder.join(relative))?;
        let mut header = Header::new_gnu();
        header.set_metadata_in_mode(&file.metadata()?, HeaderMode::Deterministic);
        let mut content = Vec::new();
        let size = file.take(bytes_left + 1).read_to_end(&mut content)? as u64;
        ensure!(
            size <= bytes_left,
            "{} holds more than {} MiB; put an archive of your own in the data folder's downloads/",
            folder.display(),
            MOST_BYTES >> 20
        );
        bytes_left -= size;
        header.set_size(size);
        let path = Path::new(name).join(relative);
        archive.append_data(&mut header, path, content.as_slice())?;
    }
    Ok(archive.into_inner()?.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_too_large_is_refused() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("game");
        std::fs::create_dir(&folder).unwrap();
        File::create(folder.join("large"))
            .unwrap()
            .set_len(MOST_BYTES)
            .unwrap();
        std::fs::write(folder.join("game.toml"), "").unwrap();
        std::fs::write(folder.join("one-more"), "x").unwrap();
        let mut download = Download {
            folder,
            files: vec!["large".into()],
            manifest: String::new(),
        };
        assert!(pack("game", &download).is_ok());
        download.files.push("one-more".into());
        let refusal = pack("game", &download).unwrap_err();
        assert!(
            refusal.to_string().contains("more than 16 MiB"),
            "{refusal}"
        );
    }
}
