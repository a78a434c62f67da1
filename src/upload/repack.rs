//! Writes an upload as an archive with its commands, within the limits on size.

use std::io::{self, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;
use matchline_bot_process::bundle::{
    self, ArchiveWriter, ENTRY_BYTES, EntryKind, Recipe, SizeLimits,
};
use matchline_protocol::quote;

use super::presets::{GivenCommands, choose_recipe};
use super::selection::Selection;
use super::sources::{LooseFile, LooseFiles, Source, ZipFile};
use crate::games::{Game, RunFile};

/// What the bytes of an upload are.
#[derive(Clone)]
pub enum Format {
    /// As the adapter packs it, with its commands inside.
    Archive,
    /// The same tar in gzip, which Python has and zstd it has not.
    GzippedArchive,
    Zip(GivenCommands),
    LooseFiles(Vec<LooseFile>, GivenCommands),
}

pub enum Repacked {
    /// The upload is an archive with all that it needs, and nothing was written.
    AsItIs(bundle::Contents),
    /// What was written has yet to pass [`bundle::inspect`].
    Written { left_out: Vec<String> },
}

/// A writer that fails once it has taken more than it may.
struct Capped<W> {
    writer: W,
    bytes_left: u64,
    most_bytes: u64,
}

pub fn repack(
    mut upload: impl Read + Seek,
    format: Format,
    game: &Game,
    limits: SizeLimits,
    output: impl Write,
) -> anyhow::Result<Repacked> {
    let output = Capped {
        writer: output,
        bytes_left: limits.packed_bytes,
        most_bytes: limits.packed_bytes,
    };
    match format {
        Format::Zip(given) => pack(ZipFile::new(upload)?, game, &given, limits, output),
        Format::LooseFiles(files, given) => {
            pack(LooseFiles { upload, files }, game, &given, limits, output)
        }
        Format::Archive => {
            let contents = bundle::inspect(&mut upload, limits.unpacked_bytes)?;
            let recipe = completed_recipe(&contents, game)?;
            if recipe == contents.recipe && !lacks_run_files(&contents, game) {
                return Ok(Repacked::AsItIs(contents));
            }
            upload.rewind()?;
            rewrite(zstd::Decoder::new(upload)?, game, &recipe, output)
        }
        Format::GzippedArchive => {
            let contents = bundle::inspect_tar(GzDecoder::new(&mut upload), limits.unpacked_bytes)?;
            let recipe = completed_recipe(&contents, game)?;
            upload.rewind()?;
            rewrite(GzDecoder::new(upload), game, &recipe, output)
        }
    }
}

/// The archive's own recipe, with the server's choice in place of an empty command.
fn completed_recipe(contents: &bundle::Contents, game: &Game) -> anyhow::Result<Recipe> {
    if !contents.recipe.command.is_empty() || game.tooling.directory_bots {
        return Ok(contents.recipe.clone());
    }
    let given = GivenCommands {
        command: String::new(),
        build: contents.recipe.build.clone(),
    };
    choose_recipe(game, &contents.files, &given)
}

/// The game's files that a recipe's command names.
fn run_files<'a>(game: &'a Game, recipe: &Recipe) -> Vec<&'a RunFile> {
    let all = game.source.assets().run_files.iter();
    all.filter(|file| recipe.command.contains(&file.name))
        .collect()
}

fn lacks_run_files(contents: &bundle::Contents, game: &Game) -> bool {
    let needed = run_files(game, &contents.recipe);
    needed
        .iter()
        .any(|file| !contents.files.contains(&file.name))
}

fn is_among(path: &Path, files: &[&RunFile]) -> bool {
    files.iter().any(|file| path.starts_with(&file.name))
}

fn finish(mut archive: ArchiveWriter<impl Write>, run_files: &[&RunFile]) -> io::Result<()> {
    for RunFile { name, text } in run_files {
        let kind = EntryKind::File {
            bytes: text.len() as u64,
            is_executable: true,
        };
        archive.add(Path::new(name), &kind, text.as_bytes())?;
    }
    archive.finish()?.flush()
}

fn rewrite(
    tar: impl Read,
    game: &Game,
    recipe: &Recipe,
    output: impl Write,
) -> anyhow::Result<Repacked> {
    let run_files = run_files(game, recipe);
    let mut archive = ArchiveWriter::new(output, recipe)?;
    bundle::for_each_tar_entry(tar, |entry| {
        if !is_among(entry.path, &run_files) {
            archive.add(entry.path, &entry.kind, entry.contents)?;
        }
        Ok(())
    })?;
    finish(archive, &run_files)?;
    let left_out = Vec::new();
    Ok(Repacked::Written { left_out })
}

fn pack(
    mut source: impl Source,
    game: &Game,
    given: &GivenCommands,
    limits: SizeLimits,
    output: impl Write,
) -> anyhow::Result<Repacked> {
    let selection = Selection::of(&source.paths()?)?;
    let recipe = choose_recipe(game, &selection.files(), given)?;
    let mut unpacked_bytes = selection.kept.len() as u64 * ENTRY_BYTES;
    for &index in selection.kept.values().flatten() {
        if let (EntryKind::File { bytes, .. }, _) = source.open(index)? {
            unpacked_bytes = unpacked_bytes.saturating_add(bytes);
        }
    }
    ensure!(
        unpacked_bytes <= limits.unpacked_bytes,
        "its files may take {} MiB; leave out what the bot does not need",
        limits.unpacked_bytes >> 20
    );
    let run_files = run_files(game, &recipe);
    let mut archive = ArchiveWriter::new(output, &recipe)?;
    for (path, index) in &selection.kept {
        match *index {
            _ if is_among(path, &run_files) => {}
            Some(index) => add_file(&mut archive, path, &mut source, index)
                .with_context(|| format!("cannot take in {}", quote(&path.to_string_lossy())))?,
            None => archive.add(path, &EntryKind::Folder, io::empty())?,
        }
    }
    finish(archive, &run_files)?;
    let left_out = selection.left_out;
    Ok(Repacked::Written { left_out })
}

fn add_file(
    archive: &mut ArchiveWriter<impl Write>,
    path: &Path,
    source: &mut impl Source,
    index: usize,
) -> anyhow::Result<()> {
    let (kind, contents) = source.open(index)?;
    let EntryKind::File { bytes, .. } = kind else {
        return Ok(archive.add(path, &kind, io::empty())?);
    };
    let mut contents = contents.take(bytes + 1);
    archive.add(path, &kind, &mut contents)?;
    // A zip file's checksum is tested only when a read finds the end.
    ensure!(
        contents.limit() == 1 && matches!(contents.read(&mut [0]), Ok(0)),
        "it is damaged; zip the bot's folder again"
    );
    Ok(())
}

impl<W: Write> Write for Capped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() as u64 > self.bytes_left {
            return Err(io::Error::other(format!(
                "compressed, an upload may have {} MiB; leave out what the bot does not need",
                self.most_bytes >> 20
            )));
        }
        let count = self.writer.write(bytes)?;
        self.bytes_left -= count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
