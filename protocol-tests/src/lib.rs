//! The harness of the black-box tests: real binaries, and real sockets on free loopback ports.

mod client;
mod process;
mod proxy;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use client::Client;
pub use process::{Finished, Running};
pub use proxy::Proxy;
pub use server::Server;

/// Every wait is for an event. This only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

/// Cargo tells a package of its own binaries only, so these are built here.
static BINARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new().manifest_path(root().join("Cargo.toml")).current_release();
    let messages = build.args(["--workspace", "--bins"]).exec().expect("cargo runs");
    let executable = |message: escargot::error::CargoResult<escargot::Message>| {
        let message: serde_json::Value = message.expect("the build works").decode_custom().ok()?;
        Some(Path::new(message["executable"].as_str()?).parent()?.to_owned())
    };
    messages.filter_map(executable).last().expect("the workspace has binaries")
});

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is in the workspace")
}

/// A command line, split as a shell would, run from the top of the repository with the built binaries on its path.
pub fn command(line: &str) -> Command {
    let words = shell_words::split(line).expect("quotes are balanced");
    let system = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([BINARIES.clone()].into_iter().chain(std::env::split_paths(&system)));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("PATH", path.expect("a valid path")).current_dir(root());
    command
}

/// Runs a command line to its end.
pub fn run(line: &str) -> Finished {
    Running::start(command(line)).finish()
}

/// Waits for something that announces itself on no stream, such as a process being gone.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether `text` matches a pattern in which `*` stands for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}

#[track_caller]
pub fn assert_fits(text: &str, pattern: &str) {
    assert!(fits(pattern, text), "expected {pattern:?}, got:\n{text}");
}
