//! Command lines that find the binaries of this workspace.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{Finished, Running};

/// The folder of the workspace's binaries. Cargo gives a test the paths of its own package's
/// binaries only, so they are built here.
static BINARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut build = escargot::CargoBuild::new()
        .manifest_path(root().join("Cargo.toml"))
        .current_release();
    // Cargo sets these variables for this package's tests. If a build script saw them change, it
    // would run again for nothing.
    for (name, _) in std::env::vars_os() {
        let text = name.to_str().unwrap_or_default();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            build = build.env_remove(name);
        }
    }
    // Naming a test selects the features that `cargo test` built with, so that nothing is compiled
    // twice.
    let messages = build
        .args(["--workspace", "--bins", "--test", "black_box"])
        .exec()
        .expect("cargo runs");
    let executable = |message: escargot::error::CargoResult<escargot::Message>| {
        let message: serde_json::Value = message.expect("the build works").decode_custom().ok()?;
        let executable = message["executable"]
            .as_str()
            .filter(|_| message["profile"]["test"] == false)?;
        Some(Path::new(executable).parent()?.to_owned())
    };
    messages
        .filter_map(executable)
        .last()
        .expect("the workspace has binaries")
});

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this package is in the workspace")
}

/// A command line, split as a shell would, run from the top of the repository with the built
/// binaries on its path.
pub fn command(line: &str) -> Command {
    let words = shell_words::split(line).expect("quotes are balanced");
    let system = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = vec![BINARIES.clone()];
    folders.extend(std::env::split_paths(&system));
    let path = std::env::join_paths(folders);
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .env("PATH", path.expect("a valid path"))
        .current_dir(root());
    command
}

/// Runs a command line to its end.
pub fn run(line: &str) -> Finished {
    Running::start(command(line)).finish()
}
