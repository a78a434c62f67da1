//! Finds the version that a command line names.

use anyhow::Context;

use crate::hosting::Version;
use crate::store::Reader;

/// `which` is `NAME` for the latest version, or `NAME@VERSION`.
pub fn find_version(reader: &Reader, game: &str, which: &str) -> anyhow::Result<Version> {
    let game = reader.game(game)?;
    let (name, number) = match which.split_once('@') {
        Some((name, number)) => {
            let number = number
                .parse::<u32>()
                .context("write the version as a number, as in ann@2")?;
            (name, Some(number))
        }
        None => (which, None),
    };
    let bots = reader.hosted_bots()?;
    let found = bots
        .bot(&game, &name.parse()?)
        .and_then(|bot| match number {
            Some(number) => bot.version(number),
            None => bot.versions.last(),
        });
    found.cloned().with_context(|| {
        format!("there is no {which} in {game}; `matchline submission list` shows all")
    })
}
