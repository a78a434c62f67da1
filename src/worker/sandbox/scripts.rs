//! Undoes what Windows, zip files and the upload do to a bot's scripts and programs.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// How programs and object files begin on Linux, macOS and Windows, and Java's classes.
const COMPILED: [&[u8]; 5] = [
    ELF,
    b"\xcf\xfa\xed\xfe",
    b"MZ\x90\0",
    b"\x64\x86",
    b"\xca\xfe\xba\xbe",
];
const ELF: &[u8] = b"\x7fELF";
/// The time, since 1970, that compiled files are given. Some tools take 0 for a missing file.
const LONG_AGO: Duration = Duration::from_secs(86_400);

/// Makes scripts and programs executable, and gives scripts plain line endings. Says what it
/// changed on stderr.
pub fn repair(folder: &Path) -> anyhow::Result<()> {
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() && repair_file(entry.path())? {
            let name = entry.path().strip_prefix(folder)?.display();
            eprintln!(
                "Note: {name} had CRLF line endings or a byte-order mark, which were taken out \
                 for the build."
            );
        }
    }
    Ok(())
}

/// Returns whether the file's text was changed.
fn repair_file(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(8).read_to_end(&mut start)?;
    let without_mark = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start);
    let is_script = without_mark.starts_with(b"#!")
        || path.extension().is_some_and(|extension| extension == "sh")
        || path.file_name().is_some_and(|name| name == "run");
    let is_program = start.starts_with(ELF);
    // An upload gives all files the same time, so `make` would take a stale program for an
    // up-to-date one.
    if COMPILED.iter().any(|mark| start.starts_with(mark)) {
        File::open(path)?.set_modified(UNIX_EPOCH + LONG_AGO)?;
    }
    let mut is_changed = false;
    if is_script {
        let text = fs::read(path)?;
        let plain = plain_text(&text);
        // A script with a NUL carries an archive or a program, in which every byte counts.
        is_changed = plain != text && !text.contains(&0);
        if is_changed {
            fs::write(path, plain)?;
        }
    }
    if is_script || is_program {
        fs::set_permissions(path, Permissions::from_mode(0o755))?;
    }
    Ok(is_changed)
}

/// Works on bytes, since an editor on Windows may not save UTF-8.
fn plain_text(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for &byte in text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text) {
        if byte == b'\n' {
            plain.pop_if(|last| *last == b'\r');
        }
        plain.push(byte);
    }
    plain
}
