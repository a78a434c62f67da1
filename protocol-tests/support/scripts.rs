//! Bots written as shell scripts, and the processes that they leave.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{eventually, run};

/// Writes an executable file, and returns its path.
pub fn script(path: &Path, text: &str) -> String {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Written by another process, because a file that a forking test still has open cannot be
    // executed.
    let mut writer = std::process::Command::new("sh");
    writer.args(["-c", r#"printf %s "$1" > "$0""#]);
    writer.arg(path).arg(text);
    assert!(writer.status().unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

/// A filter for `sh` that copies a bot's input to a file. Plain `tee` writes to the file last, and
/// may be killed before that, once the bot has answered.
pub fn tee_to(file: &Path) -> String {
    format!("tee /dev/fd/3 3>&1 >{}", file.display())
}

/// Waits until the processes whose ids are in a file are dead.
pub fn assert_all_gone(ids: &Path) {
    let ids = fs::read_to_string(ids).unwrap();
    assert!(!ids.trim().is_empty());
    for id in ids.split_whitespace() {
        assert_gone(id);
    }
}

pub fn assert_gone(id: &str) {
    let is_gone = || {
        let state = run(&format!("ps -o stat= -p {id}")).stdout;
        matches!(state.trim().chars().next(), None | Some('Z'))
    };
    eventually(&format!("process {id} ended"), is_gone);
}
