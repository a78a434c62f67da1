//! The `[engine]` table of a `game.toml`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::bail;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::template::{Template, is_own_placeholder};
use crate::games::program::checker::Checker;
use crate::games::program::setting::Setting;

const USUAL_LIMIT_MS: u64 = 10 * 60 * 1000;
const LONGEST_SUFFIX: usize = 16;

#[derive(Debug)]
pub struct Engine {
    pub command: Template,
    /// Reads the engine's stdout, and prints the result.
    pub result: Option<Template>,
    /// A pattern for the replay's path within the scratch folder.
    pub replay: Option<String>,
    /// For the whole match.
    pub limit: Duration,
    pub stub_suffix: String,
    /// A line after which a bot may exit, and is not then blamed if the engine fails.
    pub goodbye: Option<String>,
}

/// The table as it is written, before its values are checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawEngine {
    command: Spanned<Value>,
    result: Option<Spanned<Value>>,
    replay: Option<Spanned<String>>,
    limit: Option<Spanned<Value>>,
    stub_suffix: Option<Spanned<String>>,
    goodbye: Option<String>,
}

impl Engine {
    /// It also restricts the `settings` to values that are safe in a command.
    pub(in crate::games::program) fn check(
        raw: &RawEngine,
        checker: &Checker<'_>,
        seats: &RangeInclusive<usize>,
        settings: &mut BTreeMap<String, Setting>,
    ) -> anyhow::Result<Self> {
        for (key, setting) in settings.iter_mut() {
            if is_own_placeholder(key) {
                bail!("the setting {key:?}: {{{key}}} has a meaning already; choose another name");
            }
            setting.is_one_word = true;
        }
        let template = |words: &Spanned<Value>| {
            Template::parse(words.as_ref(), *seats.start(), settings)
                .map_err(|why| checker.error_at(words.span(), why))
        };
        let command = template(&raw.command)?;
        if let Some(seat) = (0..*seats.end()).find(|&seat| !command.has_stub_of(seat)) {
            let why = format!(
                r#"the command gives the engine no bot for seat {seat}; add ["{{bot}}"] to it"#
            );
            return Err(checker.error_at(raw.command.span(), why));
        }
        let checked = |text: &Spanned<String>, check: fn(&str) -> Result<(), String>| {
            check(text.as_ref()).map_err(|why| checker.error_at(text.span(), why))?;
            anyhow::Ok(text.as_ref().clone())
        };
        let replay = raw.replay.as_ref().map(|it| checked(it, check_pattern));
        let stub_suffix = raw.stub_suffix.as_ref().map(|it| checked(it, check_suffix));
        let limit_ms = checker.milliseconds("limit", raw.limit.as_ref(), USUAL_LIMIT_MS, 1000)?;
        Ok(Self {
            command,
            result: raw.result.as_ref().map(template).transpose()?,
            replay: replay.transpose()?,
            limit: Duration::from_millis(limit_ms),
            stub_suffix: stub_suffix.transpose()?.unwrap_or_default(),
            goodbye: raw.goodbye.clone(),
        })
    }

    /// The paths that its commands name within the game's folder.
    pub fn named_files(&self) -> Vec<&str> {
        let templates = std::iter::once(&self.command).chain(&self.result);
        templates.flat_map(Template::named_files).collect()
    }
}

fn check_pattern(pattern: &str) -> Result<(), String> {
    let is_within = pattern
        .split('/')
        .all(|part| !["", ".", ".."].contains(&part));
    if is_within && !pattern.contains('{') && globset::Glob::new(pattern).is_ok() {
        return Ok(());
    }
    let advice = concat!(
        "replay is a file's path within the engine's scratch folder, with * for what varies, ",
        r#"such as "*.replay" or "logs/*.json""#
    );
    Err(advice.into())
}

fn check_suffix(suffix: &str) -> Result<(), String> {
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric());
    if suffix.len() <= LONGEST_SUFFIX && suffix.strip_prefix('.').is_some_and(is_plain) {
        return Ok(());
    }
    Err(r#"stub_suffix is a dot and a few letters, such as ".py""#.into())
}
