//! Finds the languages that a bot can use on this machine, by running them in a sandbox.

use std::path::PathBuf;

use super::bubblewrap::Bubblewrap;
use super::own_script::run_script;
use crate::hosting::Toolchain;

pub async fn survey_toolchains(
    bubblewrap: &Bubblewrap,
    expose: &[PathBuf],
    core: usize,
) -> anyhow::Result<Vec<Toolchain>> {
    let report = run_script(bubblewrap, include_str!("survey.sh"), &[], expose, core).await?;
    Ok(report.lines().filter_map(read_toolchain).collect())
}

/// The version is the first number with a dot, or failing that the first that is a word of its own.
fn read_toolchain(line: &str) -> Option<Toolchain> {
    let (name, said) = line.split_once(' ')?;
    let numbers = said.split(|c: char| !c.is_ascii_digit() && c != '.');
    let dotted = numbers
        .map(|number| number.trim_matches('.'))
        .find(|number| number.contains('.'));
    let whole = || said.split(' ').find(|word| word.parse::<u32>().is_ok());
    Some(Toolchain {
        name: name.into(),
        version: dotted.or_else(whole)?.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_in_whatever_surrounds_it() {
        for (line, version) in [
            ("gcc gcc (Debian 12.2.0-14) 12.2.0 Copyright", "12.2.0"),
            ("go go version go1.19.8 linux/amd64", "1.19.8"),
            ("perl  This is perl 5, version 36 (v5.36.0) built", "5.36.0"),
            (
                "javac Picked up JAVA_TOOL_OPTIONS: -Xmx358m javac 21 ",
                "21",
            ),
            ("torch 2.5.1+cpu", "2.5.1"),
        ] {
            assert_eq!(read_toolchain(line).unwrap().version, version);
        }
    }
}
