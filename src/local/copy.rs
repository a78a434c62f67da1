//! Copies bots' folders, so that the copies work as the originals do.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Copies a folder to somewhere under `scratch`, which must be new, and says where. `name` renames
/// the copy.
///
/// On Unix, the folders above the copy hold links to all that is in those above the original, so
/// `../x` still works.
pub fn copy_with_surroundings(
    original: &Path,
    name: Option<&str>,
    scratch: &Path,
) -> io::Result<PathBuf> {
    let original = original.canonicalize()?;
    let mut copy = scratch.to_owned();
    let mut above = PathBuf::new();
    for component in original.components() {
        if let Component::Normal(step) = component {
            let is_last = above.join(step) == original;
            let step = name.filter(|_| is_last).map_or(step, AsRef::as_ref);
            std::fs::create_dir_all(copy.join(step))?;
            #[cfg(unix)]
            link_entries(&above, &copy)?;
            copy.push(step);
        }
        above.push(component);
    }
    copy_folder(&original, &copy)?;
    Ok(copy)
}

/// Names that `links` has already are left as they are. A folder that may not be listed gives no
/// links.
#[cfg(unix)]
fn link_entries(folder: &Path, links: &Path) -> io::Result<()> {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        match std::os::unix::fs::symlink(entry.path(), links.join(entry.file_name())) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(())
}

/// A link to something inside the folder leads to its copy, and any other link leads where it led.
fn copy_folder(original: &Path, copy: &Path) -> io::Result<()> {
    dircpy::copy_dir(original, copy)?;
    #[cfg(unix)]
    redirect_links(original, copy, Path::new(""))?;
    Ok(())
}

#[cfg(unix)]
fn redirect_links(original: &Path, copy: &Path, subfolder: &Path) -> io::Result<()> {
    for entry in original.join(subfolder).read_dir()? {
        let entry = entry?;
        let relative = subfolder.join(entry.file_name());
        let kind = entry.file_type()?;
        if kind.is_dir() {
            redirect_links(original, copy, &relative)?;
        } else if kind.is_symlink()
            && let Ok(target) = entry.path().canonicalize()
        {
            let target = match target.strip_prefix(original) {
                Ok(inside) => copy.join(inside),
                Err(_) => target,
            };
            let link = copy.join(relative);
            std::fs::remove_file(&link)?;
            std::os::unix::fs::symlink(target, link)?;
        }
    }
    Ok(())
}
