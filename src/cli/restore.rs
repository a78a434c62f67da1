//! `matchline restore`

use std::path::PathBuf;

use anyhow::Context;

use super::data::Data;
use super::output::print;
use crate::store::{Database, restore};

/// Put a backup in the place of the database; the server must be stopped
///
/// The database that was there is kept, in a subfolder. Run this as the server's user.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matchline restore saturday.db")]
pub struct Args {
    /// What `matchline backup` wrote
    file: PathBuf,
    #[command(flatten)]
    data: Data,
}

pub fn run(Args { file, data }: Args) -> anyhow::Result<()> {
    let shown = file.display();
    let failure = || format!("cannot restore {shown}");
    let backup = Database::open_backup(&file).with_context(failure)?;
    let folder = data.claim().with_context(failure)?;
    let kept_in = restore(&backup, &folder).with_context(failure)?;
    print(format_args!(
        "Restored {shown} into {}.",
        folder.path.display()
    ))?;
    if let Some(kept_in) = kept_in {
        print(format_args!(
            "The database that was there is in {}.",
            kept_in.display()
        ))?;
    }
    Ok(())
}
