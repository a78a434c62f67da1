//! What entrants get of a game's folder, as a list of files or as a `.tar.gz`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{Builder, Header, HeaderMode};

use crate::games::Download;

/// The limit on all the files together, since they are held in memory.
const MOST_BYTES: u64 = 16 << 20;

pub struct GivenFile {
    /// Within the game's folder.
    pub path: PathBuf,
    /// With a fixed time, no owner, and a mode that says only whether the file is executable.
    pub header: Header,
    pub content: Vec<u8>,
}

pub fn read_files(download: &Download) -> anyhow::Result<Vec<GivenFile>> {
    let folder = &download.folder;
    let given = |path: &Path, content: Vec<u8>| {
        let mut header = Header::new_gnu();
        header.set_metadata_in_mode(&folder.join(path).metadata()?, HeaderMode::Deterministic);
        header.set_size(content.len() as u64);
        anyhow::Ok(GivenFile {
            path: path.into(),
            header,
            content,
        })
    };
    let manifest = download.manifest.as_bytes().into();
    let mut files = vec![given(Path::new("game.toml"), manifest)?];
    let mut bytes_left = MOST_BYTES;
    for path in &download.files {
        let mut content = Vec::new();
        let file = File::open(folder.join(path))?;
        let size = file.take(bytes_left + 1).read_to_end(&mut content)? as u64;
        ensure!(
            size <= bytes_left,
            "{} holds more than {} MiB; put an archive of your own in the data folder's downloads/",
            folder.display(),
            MOST_BYTES >> 20
        );
        bytes_left -= size;
        files.push(given(path, content)?);
    }
    Ok(files)
}

/// Makes an archive that unpacks into a folder called `name`.
pub fn pack(name: &str, download: &Download) -> anyhow::Result<Vec<u8>> {
    let mut archive = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for mut file in read_files(download)? {
        let path = Path::new(name).join(&file.path);
        archive.append_data(&mut file.header, path, file.content.as_slice())?;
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
            has_house: false,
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
