//! Finds out whether sandboxes work on this machine, and names the cause if they do not.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::bubblewrap::Bubblewrap;
use super::own_script::run_script;
use super::paths::WRITABLE;

pub async fn check_sandbox(bubblewrap: &Bubblewrap, core: usize) -> anyhow::Result<()> {
    let ran = run_script(bubblewrap, "", &[], &[], core).await;
    ran.map(drop).context(
        "bots cannot be hosted here, since they never run without a sandbox. It needs bubblewrap, \
         and user namespaces that this user may make; docs/hosting.md says how to allow them",
    )
}

/// Fails unless a bot could read `path` if it were exposed.
pub async fn check_exposed(
    bubblewrap: &Bubblewrap,
    path: &Path,
    core: usize,
) -> anyhow::Result<()> {
    let shown = path.display().to_string();
    ensure!(
        path.is_absolute() && path.exists(),
        "cannot expose {shown}; give the whole path of something that exists"
    );
    ensure!(
        WRITABLE.iter().all(|own| !Path::new(own).starts_with(path)),
        "cannot expose all of {shown}, since a bot has its own; name what it needs inside it"
    );
    let script = r#"test -r "$1" || { echo "A bot may not read it." >&2; exit 1; }"#;
    let ran = run_script(bubblewrap, script, &[&shown], &[path.into()], core).await;
    ran.map(drop).map_err(|error| match closed_to_bots(path) {
        Some(closed) => anyhow::anyhow!(
            "cannot expose {shown}: started as root, Matchline runs bots as `nobody`, to whom {} \
             is closed. Put it where every user can read it, as in /opt",
            closed.display()
        ),
        None => error.context(format!("cannot expose {shown}")),
    })
}

/// The first step on the way to `path` that root may take, and other users may not.
fn closed_to_bots(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    let is_closed = |step: &&Path| {
        let needed = if *step == real { 0o004 } else { 0o001 };
        step.metadata()
            .is_ok_and(|metadata| metadata.permissions().mode() & needed == 0)
    };
    let closed = real.ancestors().filter(is_closed).last()?;
    rustix::process::geteuid().is_root().then(|| closed.into())
}
