//! What an author can do about a build or a trial whose sandbox is the likely cause of its end.

use matchline_bot_process::without_version;

use crate::hosting::{Cap, Language, RunEnd, RunReport};
use crate::report::list;
use crate::server::hosting::slots::Slot;

pub const FOR_AN_ERROR: &str = "mend the error that it shows. If it lacks a file or a library: it has \
                            no network, and only the files that were not left out of the hand-in, \
                            and the server's languages, which the site and \
                            `matchline-adapter --languages` list";

/// A remedy that the sandbox itself has found is taken out of the report's stderr.
pub fn remedy(report: &mut RunReport, slot: &Slot) -> Option<String> {
    let from_sandbox = report.take_remedy();
    match report.end {
        RunEnd::Passed(Cap::Disk) => {
            Some("write fewer files or smaller ones, or ask the organiser for more room".into())
        }
        RunEnd::Passed(_) => Some(
            "use less, counting all its processes together, or ask the organiser for more".into(),
        ),
        _ if from_sandbox.is_some() => from_sandbox,
        RunEnd::Exited(126 | 127) => {
            let languages = slot.languages();
            let stderr = String::from_utf8_lossy(&report.stderr);
            Some(
                for_other_version(&stderr, &languages)
                    .unwrap_or_else(|| for_missing_program(&languages)),
            )
        }
        // Above these are the statuses of signals.
        RunEnd::Exited(1..126) => Some(FOR_AN_ERROR.into()),
        _ => None,
    }
}

/// For a script that stopped at a program which the server has under another version's name.
fn for_other_version(stderr: &str, languages: &[Language]) -> Option<String> {
    let names = || {
        languages
            .iter()
            .map(|language| language.toolchain.name.as_str())
    };
    let complaint = stderr.lines().next_back()?;
    let words = complaint.split(|c: char| !c.is_ascii_alphanumeric() && !".+-".contains(c));
    words
        .filter(|word| names().all(|name| name != *word))
        .find_map(|word| {
            let similar = names().find(|name| without_version(name) == without_version(word))?;
            Some(format!("the server has no {word}; write {similar}"))
        })
}

fn for_missing_program(languages: &[Language]) -> String {
    let mut remedy =
        "its last line says what cannot be started. Use only the server's programs and \
                      the files that went in (the adapter leaves out what a .gitignore names, unless \
                      git tracks it), or make it in the build (the adapter's --build)"
            .to_owned();
    if !languages.is_empty() {
        remedy += &format!(". The server has {}", list(languages));
    }
    remedy
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosting::{Toolchain, languages_of};

    #[test]
    fn python_in_a_script_is_told_to_be_python3() {
        let languages = languages_of(&[vec![Toolchain {
            name: "python3".into(),
            version: "3.11".into(),
        }]]);
        for stderr in [
            "run.sh: 2: exec: python: not found\n",
            "/usr/bin/env: ‘python’: No such file or directory\n",
        ] {
            let remedy = for_other_version(stderr, &languages);
            assert_eq!(remedy.unwrap(), "the server has no python; write python3");
        }
        assert_eq!(
            for_other_version("python3 ran\nsh: 1: ruby: not found", &languages),
            None
        );
    }
}
