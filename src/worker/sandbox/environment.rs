//! The environment variables of a hosted bot.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use matchline_bot_process::{MATCH_FILE_VARIABLE, SEED_VARIABLE};

use super::paths::{MATCH_FILE, TEMPORARY};
use super::small_machine::BOT_USER_NAME;
use crate::hosting::SandboxSettings;

pub const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/games";

/// `exposed` are the paths that the bot can read besides the system's.
pub fn bot_environment(
    settings: &SandboxSettings,
    exposed: &[PathBuf],
) -> Vec<(OsString, OsString)> {
    let heap_megabytes = (settings.caps.memory_bytes >> 20) * 7 / 10;
    let own = [
        ("HOME", TEMPORARY.into()),
        ("TMPDIR", TEMPORARY.into()),
        ("USER", BOT_USER_NAME.into()),
        ("LOGNAME", BOT_USER_NAME.into()),
        ("LANG", "C.UTF-8".into()),
        (MATCH_FILE_VARIABLE, MATCH_FILE.into()),
        (SEED_VARIABLE, settings.bot_seed.to_string()),
        // These runtimes read no file to learn how much memory there is, and would let their
        // garbage pass the cap.
        (
            "JAVA_TOOL_OPTIONS",
            format!("-Xmx{heap_megabytes}m -XX:-UsePerfData"),
        ),
        (
            "DOTNET_GCHeapHardLimit",
            format!("{:#x}", heap_megabytes << 20),
        ),
        ("GOMEMLIMIT", format!("{heap_megabytes}MiB")),
        // With a fixed hash seed, a Python bot that iterates over a set can repeat a match.
        ("PYTHONHASHSEED", "0".into()),
    ];
    let mut variables = Vec::from(own.map(|(name, value)| (name.into(), value.into())));
    variables.push(("PATH".into(), search_path(exposed)));
    variables.extend(std::env::vars_os().filter(|(name, value)| {
        locates_a_toolchain(&name.to_string_lossy()) && is_visible(Path::new(value), exposed)
    }));
    variables
}

/// The `bin` of each exposed path, what a bot can see of the worker's own `PATH`, the system's, and
/// last the exposed paths themselves.
fn search_path(exposed: &[PathBuf]) -> OsString {
    let workers_path = std::env::var_os("PATH").unwrap_or_default();
    let inherited = std::env::split_paths(&workers_path).filter(|path| is_visible(path, exposed));
    let folders = exposed.iter().map(|path| path.join("bin")).chain(inherited);
    let mut folders: Vec<OsString> = folders.map(Into::into).collect();
    folders.push(SYSTEM_PATH.into());
    folders.extend(exposed.iter().map(Into::into));
    folders.join(":".as_ref())
}

/// As `JAVA_HOME`, `RUSTUP_HOME`, `DOTNET_ROOT` and `GOROOT` do.
fn locates_a_toolchain(name: &str) -> bool {
    let is_the_users = name == "HOME" || name.starts_with("XDG_");
    !is_the_users && (name.ends_with("HOME") || name.ends_with("ROOT"))
}

fn is_visible(path: &Path, exposed: &[PathBuf]) -> bool {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    !climbs && (path.starts_with("/usr") || exposed.iter().any(|root| path.starts_with(root)))
}
