//! Why a program will not start, and what to do about it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{anyhow, bail};
use matchline_protocol::quote;

use crate::platform;

pub(crate) fn cannot_start(program: &Path, error: &io::Error) -> anyhow::Error {
    let shown = program.display();
    match (program.is_file(), program.components().count()) {
        (false, _) => anyhow!("cannot start {shown}: {error}; check the path, and give arguments as separate words"),
        _ if !platform::STARTS_SCRIPTS => {
            anyhow!("cannot start {shown}: {error}; put a script's interpreter before it, as in python bot.py")
        }
        (true, 1) => anyhow!("cannot start {shown}: {error}; write it as ./{shown}"),
        (true, _) => check_script(program)
            .err()
            .unwrap_or_else(|| anyhow!("cannot start {shown}: {error}; a script needs a first line such as #!/bin/sh")),
    }
}

/// Finds what would keep a file from running, without running it.
pub(crate) fn check_script(path: &Path) -> anyhow::Result<()> {
    let (shown, mut first) = (path.display(), Vec::new());
    match File::open(path).and_then(|file| BufReader::new(file.take(512)).read_until(b'\n', &mut first)) {
        Err(error) => bail!("cannot start {shown}: {error}; check the path"),
        Ok(_) if !platform::is_executable(path) => {
            bail!("cannot start {shown}: it is not executable; run chmod +x {shown}")
        }
        Ok(_) => {}
    }
    let first = String::from_utf8_lossy(&first);
    if first.starts_with("\u{feff}#!") {
        bail!("cannot start {shown}: a byte-order mark hides its #! line; save it as UTF-8 without one");
    }
    let Some(interpreter) = first.strip_prefix("#!").and_then(|line| line.split_whitespace().next()) else {
        return Ok(());
    };
    if first.ends_with("\r\n") {
        bail!("cannot start {shown}: it was saved with CRLF line endings, which spoil its #! line; save it with LF");
    } else if platform::STARTS_SCRIPTS && !Path::new(interpreter).exists() {
        bail!("cannot start {shown}: its #! line names {}, which is not installed", quote(interpreter));
    }
    Ok(())
}
