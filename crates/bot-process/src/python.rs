//! `python3`, which on Windows often has another name.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// `python` comes first, since a virtual environment on Windows has no `python3`.
const NAMES_ON_WINDOWS: [&[&str]; 3] = [&["python"], &["python3"], &["py", "-3"]];

/// Each name is tried, since without Python, Windows has stand-ins that only advertise its store.
static ON_WINDOWS: LazyLock<Option<&[&str]>> = LazyLock::new(|| {
    NAMES_ON_WINDOWS.into_iter().find(|words| {
        command_of(words)
            .args(["-c", "import sys; sys.exit(sys.version_info[0] != 3)"])
            .stdin(Stdio::null())
            .output()
            .is_ok_and(|output| output.status.success())
    })
});

fn command_of(words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]);
    command
}

/// A line for `cmd`, in which a leading `python3` means Python 3.
#[cfg(windows)]
pub(crate) fn portable_line(line: &str) -> String {
    match line.trim_start().strip_prefix("python3 ") {
        Some(rest) if let Some(words) = *ON_WINDOWS => format!("{} {rest}", words.join(" ")),
        _ => line.into(),
    }
}

/// As [`Command::new`], but `python3` means Python 3 on Windows too.
pub(crate) fn portable_command(program: &OsStr) -> Command {
    if cfg!(windows)
        && program == "python3"
        && let Some(words) = *ON_WINDOWS
    {
        return command_of(words);
    }
    Command::new(program)
}
