//! What the adapter prints. Stdout is kept for results.

use std::fmt::Display;
use std::io::Write;

/// Tells the user something, on stderr.
pub fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "matchline-adapter: {message}");
}

/// Ends the process after it was asked only to print something, such as its help.
pub fn exit_after_printing(printed: std::io::Result<()>) -> ! {
    match printed.and_then(|()| std::io::stdout().flush()) {
        // A broken pipe only means that the reader, such as `head`, has read all that it wants.
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            say(format_args!("cannot write to stdout: {error}"));
            std::process::exit(1)
        }
        _ => std::process::exit(0),
    }
}
