//! `matchline backup`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::data::Data;
use super::output::print;
use crate::store::Database;

/// Copy the database, also while the server runs
///
/// `matchline restore` puts the copy back.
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
    let shown = file.display();
    ensure!(
        !file.exists(),
        "{shown} exists already; choose another name, so that nothing is overwritten"
    );
    write_copy(&database, &file).with_context(|| format!("cannot write {shown}"))?;
    print(format_args!("Wrote {shown}."))
}

/// The copy gets its name only once it is whole.
fn write_copy(database: &Database, file: &Path) -> anyhow::Result<()> {
    let absolute = std::path::absolute(file)?;
    let folder = absolute.parent().unwrap_or(Path::new("."));
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    database.copy_into(draft.path())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(file)?;
    Ok(())
}
