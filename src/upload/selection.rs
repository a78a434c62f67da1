//! Decides which of the paths in a zip file or a browser's upload are handed in, and where.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use matchline_bot_process::bundle::{
    ENVIRONMENT_MARKS, ENVIRONMENT_PARTS, LEFTOVERS, MOST_ENTRIES,
};
use matchline_protocol::quote;

/// What a Mac or Windows adds to folders and to zip files.
const SYSTEM_FILES: [&str; 4] = ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"];
const LONGEST_PATH: usize = 1000;
const DEEPEST_PATH: usize = 64;
const MOST_NAMED: usize = 20;

pub struct Selection {
    /// By its path in the bot's folder, the index of each path that is kept. A folder comes before
    /// its contents, and has no index.
    pub kept: BTreeMap<PathBuf, Option<usize>>,
    /// The names of what is left out.
    pub left_out: Vec<String>,
}

struct SentPath<'a> {
    index: usize,
    parts: Vec<&'a str>,
    is_folder: bool,
}

impl Selection {
    /// A folder's path ends in a slash. Windows' backslashes count as slashes.
    pub fn of(paths: &[String]) -> anyhow::Result<Self> {
        let mut sent = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            sent.push(SentPath {
                index,
                parts: parts_of(path)?,
                is_folder: path.ends_with(['/', '\\']),
            });
        }
        sent.retain(|path| !path.parts.is_empty());
        let left_out = leave_out(&mut sent);
        let top_folders = sole_top_folders(&sent);
        let mut kept = BTreeMap::new();
        for path in sent.iter().filter(|path| path.parts.len() > top_folders) {
            let own_path = PathBuf::from_iter(&path.parts[top_folders..]);
            for folder in own_path.ancestors().skip(1).filter(|&it| it != "") {
                insert(&mut kept, folder, None)?;
            }
            insert(
                &mut kept,
                &own_path,
                (!path.is_folder).then_some(path.index),
            )?;
        }
        ensure!(
            kept.values().any(Option::is_some),
            "it has no files; choose the bot's own folder"
        );
        Ok(Self { kept, left_out })
    }

    /// The paths of the files, in the bot's folder.
    pub fn files(&self) -> Vec<String> {
        let files = self.kept.iter().filter(|(_, index)| index.is_some());
        files.map(|(path, _)| path.display().to_string()).collect()
    }
}

fn parts_of(path: &str) -> anyhow::Result<Vec<&str>> {
    let mut parts: Vec<_> = path.split(['/', '\\']).collect();
    let is_absolute = path.starts_with(['/', '\\']) || parts[0].ends_with(':');
    parts.retain(|part| !matches!(*part, "" | "."));
    ensure!(
        parts.is_empty() || !(is_absolute || parts.contains(&"..")),
        "{} leads outside the bot's folder; zip that folder again, from inside it",
        quote(path)
    );
    ensure!(
        path.len() <= LONGEST_PATH && parts.len() <= DEEPEST_PATH && !path.contains('\0'),
        "{} is too long or too deep for a path; shorten it",
        quote(path)
    );
    Ok(parts)
}

/// Returns the names of what it has taken out.
fn leave_out(sent: &mut Vec<SentPath<'_>>) -> Vec<String> {
    let environment_of = |path: &SentPath<'_>| {
        let is_mark = |part: &&str| ENVIRONMENT_MARKS.contains(part);
        let depth = path.parts.iter().position(is_mark)?;
        Some(path.parts[..depth].join("/"))
    };
    let environments: HashSet<_> = sent.iter().filter_map(environment_of).collect();
    let top_folders = sole_top_folders(sent);
    let mut names = BTreeSet::new();
    sent.retain(|path| {
        let mut folder = String::new();
        for (depth, part) in path.parts.iter().enumerate() {
            // `python -m venv .` makes the bot's own folder an environment, with a few parts.
            let is_part = ENVIRONMENT_PARTS.contains(&part.to_ascii_lowercase().as_str());
            let is_own_environment = is_part && environments.contains(&folder);
            folder += if depth > 0 { "/" } else { "" };
            folder += part;
            let is_environment = depth >= top_folders && environments.contains(&folder);
            if is_environment || is_own_environment || is_leftover(part) {
                names.insert(if part.starts_with("._") { "._*" } else { part });
                return false;
            }
        }
        true
    });
    names.into_iter().take(MOST_NAMED).map(Into::into).collect()
}

fn is_leftover(name: &str) -> bool {
    let mut known = LEFTOVERS.iter().chain(&SYSTEM_FILES);
    name.starts_with("._") || known.any(|known| name.eq_ignore_ascii_case(known))
}

/// How many folders, each inside the last, hold all the files.
fn sole_top_folders(sent: &[SentPath<'_>]) -> usize {
    let is_counted = |path: &&SentPath<'_>| !path.parts.iter().any(|part| is_leftover(part));
    let counted = || sent.iter().filter(is_counted);
    let Some(file) = counted().find(|path| !path.is_folder) else {
        return 0;
    };
    let folders = &file.parts[..file.parts.len() - 1];
    let shared_with = |path: &SentPath<'_>| {
        let pairs = folders.iter().zip(&path.parts);
        let shared = pairs.take_while(|(one, other)| one == other).count();
        let is_one_of_them = path.is_folder && shared == path.parts.len();
        if is_one_of_them {
            folders.len()
        } else {
            shared
        }
    };
    counted().map(shared_with).min().unwrap_or(0)
}

fn insert(
    kept: &mut BTreeMap<PathBuf, Option<usize>>,
    path: &Path,
    index: Option<usize>,
) -> anyhow::Result<()> {
    if let Some(earlier) = kept.insert(path.into(), index)
        && earlier.or(index).is_some()
    {
        let shown = quote(&path.to_string_lossy());
        bail!("it has {shown} twice; keep one");
    }
    ensure!(
        kept.len() <= MOST_ENTRIES,
        "it has over {MOST_ENTRIES} files; leave out those that the bot does not need"
    );
    Ok(())
}
