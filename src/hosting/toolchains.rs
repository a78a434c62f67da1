//! The languages and libraries that workers have.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

pub const NO_LANGUAGES: &str = "No worker has said yet which languages it has.";

/// A compiler, an interpreter, or a library of Python's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Toolchain {
    pub name: String,
    pub version: String,
}

/// A toolchain that entrants are told of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Language {
    #[serde(flatten)]
    pub toolchain: Toolchain,
    /// Whether every worker has this version. A bot may be built or run on any.
    pub everywhere: bool,
}

/// All that any of the workers has, by name.
pub fn languages_of<'a>(workers: impl IntoIterator<Item = &'a Vec<Toolchain>>) -> Vec<Language> {
    let mut counts = BTreeMap::<&Toolchain, usize>::new();
    let mut worker_count = 0;
    for toolchains in workers {
        worker_count += 1;
        for toolchain in toolchains {
            *counts.entry(toolchain).or_default() += 1;
        }
    }
    let language = |(toolchain, count): (&Toolchain, usize)| Language {
        toolchain: toolchain.clone(),
        everywhere: count == worker_count,
    };
    counts.into_iter().map(language).collect()
}

impl fmt::Display for Toolchain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let caveat = if self.everywhere {
            ""
        } else {
            " (only on some workers)"
        };
        write!(f, "{}{caveat}", self.toolchain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_only_some_workers_have_is_marked() {
        let worker = |python: &str| {
            Vec::from(
                [("python3", python), ("gcc", "12.2")].map(|(name, version)| Toolchain {
                    name: name.into(),
                    version: version.into(),
                }),
            )
        };
        let languages = languages_of(&[worker("3.11"), worker("3.12")]);
        assert_eq!(
            languages
                .iter()
                .map(Language::to_string)
                .collect::<Vec<_>>(),
            [
                "gcc 12.2",
                "python3 3.11 (only on some workers)",
                "python3 3.12 (only on some workers)"
            ]
        );
    }
}
