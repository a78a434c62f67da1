//! Notices that a command has failed because it looks for the bot's files in the wrong folder.

use std::path::{Path, PathBuf};

use matchline_protocol::printable;

/// What unzipping, editors and reports leave beside a bot's own folder.
fn is_clutter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".", "__macosx", "readme", "licen"]
        .iter()
        .any(|start| name.starts_with(start))
        || [".md", ".pdf"].iter().any(|end| name.ends_with(end))
}

/// Advice for a command with these words, which has failed in `folder`.
pub fn advice_on_layout(folder: &Path, words: &[&str]) -> Option<String> {
    let advice = words
        .iter()
        .find_map(|word| for_path_from_outside(folder, word))
        .or_else(|| for_bot_in_subfolder(folder, words))?;
    Some(printable(&advice).into_owned())
}

fn for_path_from_outside(folder: &Path, word: &str) -> Option<String> {
    let name = Path::new(word).file_name()?.to_str()?;
    // Without an extension, it may be what a build was to make.
    let is_source = name.contains('.') && !word.contains("..");
    (is_source && !folder.join(word).exists() && folder.join(name).is_file()).then(|| {
        format!("the command runs inside the bot's folder, which has no {word}; change that word to ./{name}")
    })
}

fn for_bot_in_subfolder(folder: &Path, words: &[&str]) -> Option<String> {
    let entries = folder.read_dir().ok()?.flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !is_clutter(name))
        .collect();
    names.sort();
    // A command that names a subfolder knows of it.
    let is_unnamed_folder = |name: &&String| {
        folder.join(name).is_dir() && !words.iter().any(|word| word.contains(name.as_str()))
    };
    let misplaced = |subfolder: &String| {
        let lies_below = |word: &&&str| {
            word.contains('.')
                && !folder.join(word).exists()
                && folder.join(subfolder).join(word).is_file()
        };
        let word = words.iter().find(lies_below)?;
        let path: PathBuf = Path::new(subfolder).join(word).components().collect();
        Some(format!(
            "there is no {word} at the top of the bot's folder, but there is {}. Use {subfolder} \
             as the bot's folder, or write that path",
            path.display()
        ))
    };
    let mut subfolders = names.iter().filter(is_unnamed_folder);
    subfolders.clone().find_map(misplaced).or_else(|| {
        let only = subfolders.next().filter(|_| names.len() == 1)?;
        Some(format!(
            "the bot's folder holds no code but in the folder {only}. Use that as the bot's folder"
        ))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn advice(files: &[&str], command: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        advice_on_layout(folder.path(), &command.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn a_bot_in_a_subfolder_is_found() {
        let by_name = advice(&["README", "mine/run"], "./run").unwrap();
        assert!(
            by_name.contains("there is mine/run. Use mine as"),
            "{by_name}"
        );
        let alone = advice(
            &["mine/Makefile", "__MACOSX/x", ".DS_Store", "README.md"],
            "make",
        )
        .unwrap();
        assert!(alone.contains("but in the folder mine"), "{alone}");
    }

    #[test]
    fn a_path_from_outside_the_folder_is_shortened() {
        let told = advice(&["bot.py"], "python3 mine/bot.py").unwrap();
        assert!(
            told.ends_with("has no mine/bot.py; change that word to ./bot.py"),
            "{told}"
        );
    }

    #[test]
    fn a_bot_that_fails_for_another_reason_gets_no_such_advice() {
        assert_eq!(advice(&["bot.py", "old/bot.py"], "python3 bot.py"), None);
        assert_eq!(advice(&["src/bot.c"], "cd src && cc bot.c"), None);
        assert_eq!(advice(&["mine/__main__.py"], "python3 -m mine"), None);
    }
}
