//! The limit on open files, which sockets and bots' pipes count against.

use std::io;

/// Raises this process's limit as far as it may.
#[cfg(unix)]
pub fn raise_open_file_limit() -> io::Result<()> {
    use rustix::process::{Resource, getrlimit, setrlimit};

    /// macOS reports no hard limit, and may refuse a soft one above its `OPEN_MAX`.
    const WITHOUT_HARD_LIMIT: u64 = 10_240;

    let mut limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.unwrap_or(WITHOUT_HARD_LIMIT);
    limit.current = limit.current.map(|current| current.max(most));
    Ok(setrlimit(Resource::Nofile, limit)?)
}

/// Windows has no such limit on sockets or pipes.
#[cfg(not(unix))]
pub fn raise_open_file_limit() -> io::Result<()> {
    Ok(())
}
