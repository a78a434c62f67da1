//! Copies bots' folders, so that the copies work as the originals do.

use std::io;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

/// Copies a folder to somewhere under `scratch`, which must be new, and returns the copy's path.
/// `name` renames the copy.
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
            let step = match name {
                Some(name) if is_last => name.as_ref(),
                _ => step,
            };
            std::fs::create_dir_all(copy.join(step))?;
            #[cfg(unix)]
            link_entries(&above, &copy)?;
            copy.push(step);
        }
        above.push(component);
    }
    copy_folder(&original, &copy, &scratch.canonicalize()?)?;
    Ok(copy)
}

/// Makes a link in `links` to each entry of `folder`, except for names that are already there. A
/// folder that may not be listed gives no links.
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

/// `scratch` holds the copy. It is left out, since it may lie inside the original.
fn copy_folder(original: &Path, copy: &Path, scratch: &Path) -> io::Result<()> {
    let entries = WalkDir::new(original).into_iter();
    for entry in entries.filter_entry(|entry| entry.path() != scratch) {
        let entry = entry?;
        let destination = within_copy(entry.path(), original, copy);
        let kind = entry.file_type();
        if kind.is_dir() {
            std::fs::create_dir_all(destination)?;
        } else if kind.is_file() {
            std::fs::copy(entry.path(), destination)?;
        } else if kind.is_symlink() {
            // A link into the folder leads into the copy. Any other link keeps its target.
            #[cfg(unix)]
            let target = match entry.path().canonicalize() {
                Ok(target) => within_copy(&target, original, copy),
                Err(_) => entry.path().read_link()?,
            };
            #[cfg(unix)]
            std::os::unix::fs::symlink(target, destination)?;
            #[cfg(not(unix))]
            std::fs::copy(entry.path(), destination)?;
        }
    }
    Ok(())
}

/// Where the copy has `path`. A path outside the original stays as it is.
fn within_copy(path: &Path, original: &Path, copy: &Path) -> PathBuf {
    match path.strip_prefix(original) {
        Ok(inside) => copy.join(inside),
        Err(_) => path.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folder_that_holds_the_scratch_folder_is_copied_without_it() {
        let original = tempfile::tempdir().unwrap();
        std::fs::write(original.path().join("run"), "text").unwrap();
        let scratch = tempfile::tempdir_in(original.path()).unwrap();
        let copy = super::copy_with_surroundings(original.path(), None, scratch.path()).unwrap();
        let entries = copy.read_dir().unwrap();
        let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(names, ["run"]);
    }
}
