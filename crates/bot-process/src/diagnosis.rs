//! Why a program will not start, and what to do about it.

use std::env::consts::OS;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{anyhow, bail};
use matchline_protocol::quote;

use crate::platform;

pub fn cannot_start(program: &Path, error: &io::Error) -> anyhow::Error {
    let advice = if error.raw_os_error() == Some(platform::NOT_A_PROGRAM)
        || error.kind() == io::ErrorKind::NotFound
        || error.kind() == io::ErrorKind::PermissionDenied
    {
        if let Some(system) = foreign_system(program) {
            return anyhow!(
                "cannot start {}: it is a {system} program; build it for {OS}",
                program.display()
            );
        }
        if platform::STARTS_SCRIPTS
            && program.is_file()
            && program.components().count() > 1
            && let Err(fault) = check_script(program)
        {
            return fault;
        }
        advice_on_file(program, error)
    } else {
        advice_on_system(error).into()
    };
    anyhow!("cannot start {}: {error}{advice}", program.display())
}

/// The system that a program was compiled for, if that is not this one.
fn foreign_system(program: &Path) -> Option<&'static str> {
    let mut start = [0; 4];
    program
        .is_file()
        .then(|| File::open(program))?
        .and_then(|mut file| file.read_exact(&mut start))
        .ok()?;
    let system = match start {
        [b'M', b'Z', ..] => "Windows",
        [0xcf, 0xfa, 0xed, 0xfe] => "macOS",
        _ => return None,
    };
    (!system.eq_ignore_ascii_case(OS)).then_some(system)
}

fn advice_on_file(program: &Path, error: &io::Error) -> String {
    if error.raw_os_error() == Some(platform::NOT_A_PROGRAM) {
        if platform::STARTS_SCRIPTS {
            "; a script needs a first line such as #!/bin/sh".into()
        } else {
            "; put a script's interpreter before it, as in python bot.py".into()
        }
    } else if !program.is_file() {
        "; check the path, and give arguments as separate words".into()
    } else if program.components().count() == 1 {
        format!("; write it as ./{}", program.display())
    } else {
        String::new()
    }
}

/// The remedy for an error that says nothing about the bot, to follow that error in a message.
pub(crate) fn advice_on_system(error: &io::Error) -> &'static str {
    if error.raw_os_error() == Some(platform::TOO_MANY_OPEN_FILES) {
        "; raise the limit with ulimit -n, or run fewer bots at once"
    } else if matches!(
        error.kind(),
        io::ErrorKind::WouldBlock | io::ErrorKind::OutOfMemory
    ) {
        "; the system is short of processes or memory, so run fewer bots at once"
    } else {
        ""
    }
}

/// Finds what would keep a file from running, without running it.
pub(crate) fn check_script(path: &Path) -> anyhow::Result<()> {
    let shown = path.display();
    let mut first = Vec::new();
    match File::open(path)
        .and_then(|file| BufReader::new(file.take(512)).read_until(b'\n', &mut first))
    {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("cannot start {shown}: {error}; check the path")
        }
        Err(error) => bail!("cannot start {shown}: {error}{}", advice_on_system(&error)),
        Ok(_) if !platform::is_executable(path) => {
            bail!("cannot start {shown}: it is not executable; run chmod +x {shown}")
        }
        Ok(_) => {}
    }
    let first = String::from_utf8_lossy(&first);
    if first.starts_with("\u{feff}#!") {
        bail!(
            "cannot start {shown}: a byte-order mark hides its #! line; save it as UTF-8 without \
             one"
        );
    }
    let Some(interpreter) = first
        .strip_prefix("#!")
        .and_then(|line| line.split_whitespace().next())
    else {
        return Ok(());
    };
    if first.ends_with("\r\n") {
        bail!(
            "cannot start {shown}: it was saved with CRLF line endings, which spoil its #! line; \
             save it with LF"
        );
    } else if platform::STARTS_SCRIPTS && !Path::new(interpreter).exists() {
        bail!(
            "cannot start {shown}: its #! line names {}, which is not installed",
            quote(interpreter)
        );
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_limit_of_the_system_is_not_blamed_on_the_script() {
        let message = |code| {
            cannot_start(Path::new("/bin/sh"), &io::Error::from_raw_os_error(code)).to_string()
        };
        assert!(
            message(platform::TOO_MANY_OPEN_FILES)
                .ends_with("ulimit -n, or run fewer bots at once")
        );
        assert!(message(platform::NOT_A_PROGRAM).ends_with("such as #!/bin/sh"));
    }
}
