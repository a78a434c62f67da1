//! `matchline backup`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::data::Data;

/// Copy the database, also while the server runs
///
/// To restore it, stop the server, and put the copy in a new data folder as matchline.db.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline backup saturday.db")]
pub struct Args {
    /// A file that does not exist yet
    file: PathBuf,
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { file, data }: Args) -> anyhow::Result<()> {
    let database = data.database()?;
    ensure!(
        !file.exists(),
        "{} exists already; choose another name, so that nothing is overwritten",
        file.display()
    );
    let copy = || {
        // It gets its name only when it is whole.
        let draft = tempfile::NamedTempFile::new_in(
            std::path::absolute(&file)?
                .parent()
                .unwrap_or(Path::new(".")),
        )?;
        database.copy_into(draft.path())?;
        draft.as_file().sync_all()?;
        anyhow::Ok(draft.persist_noclobber(&file)?)
    };
    copy().with_context(|| format!("cannot write {}", file.display()))?;
    super::output::print(format_args!("Wrote {}.", file.display()))
}
