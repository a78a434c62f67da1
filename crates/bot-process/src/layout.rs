//! Notices that a command has failed because the bot lies in a subfolder.

use std::path::{Path, PathBuf};

use matchline_protocol::printable;

/// What unzipping and editors leave beside a bot's own folder.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

/// Advice for a command with these words, which has failed in `folder`.
pub fn advice_on_layout(folder: &Path, words: &[&str]) -> Option<String> {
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
    let advice = subfolders.clone().find_map(misplaced).or_else(|| {
        let only = subfolders.next().filter(|_| names.len() == 1)?;
        Some(format!(
            "the bot's folder holds nothing but the folder {only}. Use that as the bot's folder"
        ))
    })?;
    Some(printable(&advice).into_owned())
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
        let alone = advice(&["mine/Makefile", "__MACOSX/x", ".DS_Store"], "make").unwrap();
        assert!(alone.contains("nothing but the folder mine"), "{alone}");
    }

    #[test]
    fn a_bot_that_fails_for_another_reason_gets_no_such_advice() {
        assert_eq!(advice(&["bot.py", "old/bot.py"], "python3 bot.py"), None);
        assert_eq!(advice(&["src/bot.c"], "cd src && cc bot.c"), None);
        assert_eq!(advice(&["mine/__main__.py"], "python3 -m mine"), None);
    }
}
