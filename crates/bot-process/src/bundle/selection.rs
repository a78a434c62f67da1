//! Decides which of an author's files are handed in.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::ensure;
use matchline_protocol::printable;

use super::recipe::MOST_ENTRIES;

/// What git and running bots keep in a folder, and the adapter that is saved beside a bot.
pub const LEFTOVERS: [&str; 4] = [
    ".git",
    "__pycache__",
    ".matchline.lock",
    "matchline-adapter.py",
];
/// A folder with one of these is a virtual environment, which works only on its own machine.
pub const ENVIRONMENT_MARKS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
/// What `python -m venv .` puts beside a bot's own files, in lower case.
pub const ENVIRONMENT_PARTS: [&str; 6] =
    ["pyvenv.cfg", "bin", "scripts", "include", "lib", "lib64"];
/// Of the files that a `.gitignore` names, this many of the largest are listed.
const MOST_LISTED: usize = 100;

pub struct FolderEntry {
    /// Relative to the folder that is packed.
    pub path: PathBuf,
    pub metadata: Metadata,
}

#[derive(Default)]
pub struct Selection {
    /// Each folder comes before its contents, which are in order of name.
    pub kept: Vec<FolderEntry>,
    ignored: Vec<FolderEntry>,
    environments: Vec<FolderEntry>,
    leftovers: Vec<&'static str>,
}

impl Selection {
    pub fn of(root: &Path) -> anyhow::Result<Self> {
        let mut wanted = not_ignored(root)?;
        wanted.extend(tracked_by_git(root));
        let mut selection = Self::default();
        selection.add_folder(root, Path::new(""), &wanted)?;
        Ok(selection)
    }

    fn add_folder(
        &mut self,
        root: &Path,
        folder: &Path,
        wanted: &HashSet<PathBuf>,
    ) -> anyhow::Result<()> {
        let mut children = root
            .join(folder)
            .read_dir()?
            .collect::<Result<Vec<_>, _>>()?;
        children.sort_by_key(|child| child.file_name());
        for child in children {
            let entry = FolderEntry {
                path: folder.join(child.file_name()),
                metadata: child.metadata()?,
            };
            if let Some(name) = leftover_name(&entry.path) {
                if !self.leftovers.contains(&name) {
                    self.leftovers.push(name);
                }
            } else if is_environment(&child.path()) {
                self.environments.push(entry);
            } else if !wanted.contains(&entry.path) {
                self.ignored.push(entry);
            } else {
                let subfolder = entry.metadata.is_dir().then(|| entry.path.clone());
                self.kept.push(entry);
                ensure_few_enough(self.kept.len())?;
                if let Some(subfolder) = subfolder {
                    self.add_folder(root, &subfolder, wanted)?;
                }
            }
        }
        Ok(())
    }

    /// A sentence for each reason for which something is left out.
    pub fn omissions(mut self) -> Vec<String> {
        let mut sentences = Vec::new();
        if !self.ignored.is_empty() {
            self.ignored
                .sort_by_key(|entry| (entry.metadata.is_file(), Reverse(entry.bytes())));
            let mut names = names_of(&self.ignored[..self.ignored.len().min(MOST_LISTED)]);
            if self.ignored.len() > MOST_LISTED {
                names += &format!(", and {} more", self.ignored.len() - MOST_LISTED);
            }
            sentences.push(format!(
                "Left out, as .gitignore says: {names}. If the bot needs one, add it with `git add \
                 --force`, or take it out of .gitignore."
            ));
        }
        if !self.environments.is_empty() {
            sentences.push(format!(
                "Left out, as a virtual environment: {}. The bot gets the server's Python, with \
                 its libraries.",
                names_of(&self.environments)
            ));
        }
        if !self.leftovers.is_empty() {
            sentences.push(format!(
                "Left out, as always: {}.",
                self.leftovers.join(", ")
            ));
        }
        sentences
    }
}

fn names_of(entries: &[FolderEntry]) -> String {
    let name = |entry: &FolderEntry| entry.shown() + if entry.metadata.is_dir() { "/" } else { "" };
    entries.iter().map(name).collect::<Vec<_>>().join(", ")
}

fn leftover_name(path: &Path) -> Option<&'static str> {
    LEFTOVERS.into_iter().find(|name| path.ends_with(name))
}

fn is_environment(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_part = ENVIRONMENT_PARTS
        .iter()
        .any(|part| name.eq_ignore_ascii_case(part));
    (is_part && path.with_file_name("pyvenv.cfg").exists())
        || ENVIRONMENT_MARKS
            .iter()
            .any(|mark| path.join(mark).exists())
}

fn ensure_few_enough(entries: usize) -> anyhow::Result<()> {
    ensure!(
        entries <= MOST_ENTRIES,
        "it has over {MOST_ENTRIES} files; name the needless ones in a .gitignore"
    );
    Ok(())
}

fn not_ignored(root: &Path) -> anyhow::Result<HashSet<PathBuf>> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|entry| {
            leftover_name(entry.path()).is_none() && !is_environment(entry.path())
        });
    let mut paths = HashSet::new();
    for entry in walk.build().skip(1) {
        paths.insert(entry?.path().strip_prefix(root)?.into());
        ensure_few_enough(paths.len())?;
    }
    Ok(paths)
}

/// With the folders that lead to them. There are none without git, or outside a repository.
fn tracked_by_git(root: &Path) -> HashSet<PathBuf> {
    // An organiser packs other people's folders, whose settings for git could name programs to run:
    // one that watches for changes, and one that fetches what is missing.
    let listing = Command::new("git")
        .args(["-c", "core.fsmonitor=", "ls-files", "-z"])
        .env("GIT_ALLOW_PROTOCOL", "")
        .current_dir(root)
        .stdin(Stdio::null())
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    String::from_utf8_lossy(&listing)
        .split_terminator('\0')
        .flat_map(|file| Path::new(file).ancestors())
        .map(Into::into)
        .collect()
}

impl FolderEntry {
    pub fn bytes(&self) -> u64 {
        if self.metadata.is_file() {
            self.metadata.len()
        } else {
            0
        }
    }

    pub fn shown(&self) -> String {
        printable(&self.path.to_string_lossy()).into_owned()
    }
}
