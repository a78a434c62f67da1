//! The paths and signals that the worker and a sandbox's first process must agree on.

/// The first argument of this program when it is the first process of a sandbox.
pub const INIT_ARGUMENT: &str = "sandbox-init";
/// What that process prints once the bot is about to start.
pub const READY: u8 = b'+';

/// Holds the bot's folder and its temporary one.
pub const WORK: &str = "/work";
pub const TEMPORARY: &str = "/work/tmp";
pub const MATCH_FILE: &str = "/work/match.json";
/// Where the first process tells how long the bot has waited for its core. It is gone before the
/// bot starts.
pub const CROWDING_SOCKET: &str = "/work/crowding";
/// The file systems that a bot can write to. They share its cap on disk.
pub const WRITABLE: [&str; 3] = [WORK, "/tmp", "/dev/shm"];
