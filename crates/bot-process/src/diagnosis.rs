//! Why a program will not start, and what to do about it.

use std::env::consts::OS;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{anyhow, bail};
use matchline_protocol::quote;

use crate::platform;

pub fn cannot_start(program: &Path, error: &io::Error) -> anyhow::Error {
    let shown = program.display();
    let is_about_the_file = error.raw_os_error() == Some(platform::NOT_A_PROGRAM)
        || error.kind() == io::ErrorKind::NotFound
        || error.kind() == io::ErrorKind::PermissionDenied;
    if !is_about_the_file {
        return anyhow!("cannot start {shown}: {error}{}", advice_on_system(error));
    }
    if let Some(system) = foreign_system(program) {
        return anyhow!("cannot start {shown}: it is a {system} program; build it for {OS}");
    }
    if is_python_without_first_line(program) {
        return anyhow!(
            "cannot start {shown}: put its interpreter before it, as in python3 {shown}"
        );
    }
    if platform::STARTS_SCRIPTS
        && program.is_file()
        && program.components().count() > 1
        && let Err(fault) = check_script(program)
    {
        return fault;
    }
    let advice = advice_on_file(program, error);
    anyhow!("cannot start {shown}: {error}{advice}")
}

fn is_python_without_first_line(program: &Path) -> bool {
    program
        .extension()
        .is_some_and(|extension| extension == "py")
        && std::fs::read_to_string(program)
            .is_ok_and(|text| !text.trim_start_matches('\u{feff}').starts_with("#!"))
}

/// The system that a program was compiled for, if that is not this one.
fn foreign_system(program: &Path) -> Option<&'static str> {
    if !program.is_file() {
        return None;
    }
    let mut start = [0; 4];
    File::open(program).ok()?.read_exact(&mut start).ok()?;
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
    } else if let Some(similar) = program.to_str().and_then(similar_program) {
        format!("; it is not installed, but {similar} is")
    } else if !program.is_file() {
        "; check the path, and give arguments as separate words".into()
    } else if program.components().count() == 1 {
        format!("; write it as ./{}", program.display())
    } else {
        String::new()
    }
}

/// `python` for `python3.12`, and for Windows' `py`.
pub fn without_version(program: &str) -> &str {
    if program == "py" {
        return "python";
    }
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-')
}

/// For a program that is not installed, one that is, and whose name differs only by a version:
/// `python3` for `python`, or for `python3.12`.
pub fn similar_program(missing: &str) -> Option<String> {
    let search_path = std::env::var_os("PATH")?;
    let programs = std::env::split_paths(&search_path)
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let stem = without_version(missing);
    let similar: Vec<_> = programs
        .filter(|name| without_version(name) == stem)
        .collect();
    if similar.iter().any(|name| name == missing) {
        return None;
    }
    similar.into_iter().min_by_key(String::len)
}

/// Advice to append to an error that is the system's fault and not the bot's. It may be empty.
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
    let mut first_line = Vec::new();
    let read = File::open(path)
        .and_then(|file| BufReader::new(file.take(512)).read_until(b'\n', &mut first_line));
    match read {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            bail!("cannot start {shown}: {error}; check the path")
        }
        Err(error) => bail!("cannot start {shown}: {error}{}", advice_on_system(&error)),
        Ok(_) if !platform::is_executable(path) => {
            bail!("cannot start {shown}: it is not executable; run chmod +x {shown}")
        }
        Ok(_) => {}
    }
    let first_line = String::from_utf8_lossy(&first_line);
    if first_line.starts_with("\u{feff}#!") {
        bail!(
            "cannot start {shown}: a byte-order mark hides its #! line; save it as UTF-8 without \
             one"
        );
    }
    let shebang = first_line.strip_prefix("#!");
    let Some(interpreter) = shebang.and_then(|line| line.split_whitespace().next()) else {
        return Ok(());
    };
    if first_line.ends_with("\r\n") {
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
