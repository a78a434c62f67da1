//! The fixes that a check suggests, in any game.

use matchline_bot_process::Exit;
use matchline_protocol::{MAX_LINE, Unreadable};

/// The fix for a line that is not plain text.
pub fn for_garbled_line(line: &str) -> Option<&'static str> {
    if line.contains('\0') {
        Some("the line has NUL bytes, as UTF-16 does; print ASCII or UTF-8")
    } else if line == Unreadable::NotUtf8.to_string() {
        Some("print ASCII or UTF-8, and not UTF-16 or another encoding")
    } else if line == Unreadable::TooLong(MAX_LINE).to_string() {
        Some("end each reply with a newline, and keep it short")
    } else if line.contains('\x1b') {
        Some("the line has terminal escape codes; turn colours off when stdout is not a terminal")
    } else {
        None
    }
}

/// The fix for a bot that has ended when it should not have.
pub fn for_exit(exit: &Exit) -> &str {
    match &exit.remedy {
        Some(remedy) => remedy,
        None if exit.has_bad_address() => BAD_ADDRESS,
        None if exit.failed() => FIX_THE_ERROR,
        None => KEEP_READING,
    }
}

/// For a refused reply that shows no particular cause.
pub const CORRECT_THE_REPLY: &str =
    "correct the reply as the fault says; every line on stdout is taken as a reply";
/// For a bot that printed a line when no reply was due.
pub const ONE_LINE_EACH: &str = "print exactly one line for each prompt, and none for an opening \
                                 block; all else belongs on stderr";
/// For a bot that printed an empty line when no reply was due, in a game in which that counts.
pub const ONE_EMPTY_LINE: &str = "print no more empty lines than the rules ask for, since each is \
                                  taken for a reply or for the end of one";
pub const FLUSH: &str = "flush after every line: print(..., flush=True) in Python, fflush(stdout) \
                         in C, std::endl in C++";
/// For a bot that failed by itself.
pub const FIX_THE_ERROR: &str = "mend the error that made it exit";
/// For a bot that the system ended with a segmentation fault.
const BAD_ADDRESS: &str = "look for a stack overflow, from deep recursion or a large local \
                               array, and then for a bad pointer or index. The stack has 8 MiB on \
                               Linux; a script that starts the bot can raise that with ulimit -s";
/// For a bot that left too early, without an error.
const KEEP_READING: &str = "keep reading and answering until the input ends";
