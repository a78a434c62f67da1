//! Checks the values of a `game.toml`, and names the line of one that is wrong.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use anyhow::anyhow;
use matchline_protocol::parse_duration;
use toml::{Spanned, Value};

use crate::games::time_control::DAY_MS;

pub struct Checker<'a> {
    pub text: &'a str,
}

impl Checker<'_> {
    pub fn error_at(&self, span: Range<usize>, why: impl std::fmt::Display) -> anyhow::Error {
        let bytes_before = self.text.bytes().take(span.start);
        let line = 1 + bytes_before.filter(|&byte| byte == b'\n').count();
        anyhow!("line {line}: {why}")
    }

    pub fn number(
        &self,
        key: &str,
        given: Option<&Spanned<u64>>,
        default: u64,
        range: RangeInclusive<u64>,
    ) -> anyhow::Result<u64> {
        match given {
            None => Ok(default),
            Some(number) if range.contains(number.as_ref()) => Ok(*number.as_ref()),
            Some(number) => {
                let why = format!("{key} goes from {} to {}", range.start(), range.end());
                Err(self.error_at(number.span(), why))
            }
        }
    }

    /// Reads a number of ms, or a time with its unit, of at most a day.
    pub fn milliseconds(
        &self,
        key: &str,
        given: Option<&Spanned<Value>>,
        default: u64,
        least: u64,
    ) -> anyhow::Result<u64> {
        let Some(given) = given else {
            return Ok(default);
        };
        let duration = match given.as_ref() {
            Value::Integer(ms) => u64::try_from(*ms).ok().map(Duration::from_millis),
            Value::String(text) => parse_duration(text).ok(),
            _ => None,
        };
        match duration.and_then(|duration| duration.as_millis().try_into().ok()) {
            Some(ms) if (least..=DAY_MS).contains(&ms) => Ok(ms),
            _ => {
                let why = format!(
                    r#"{key} goes from {least} to {DAY_MS} ms; give ms, or a time such as "30s""#
                );
                Err(self.error_at(given.span(), why))
            }
        }
    }

    pub fn command(&self, command: &Spanned<Value>) -> anyhow::Result<Vec<String>> {
        let words: Vec<String> = command.as_ref().clone().try_into().unwrap_or_default();
        if words.first().is_none_or(String::is_empty) {
            let advice = concat!(
                "give the program and each argument as strings in a list, ",
                r#"such as ["python3", "referee.py"]"#,
            );
            return Err(self.error_at(command.span(), advice));
        }
        Ok(words)
    }

    /// For a program that runs in the game's folder, where `{folder}` is not needed but may stand.
    pub fn command_in_folder(&self, command: &Spanned<Value>) -> anyhow::Result<Vec<String>> {
        let relative = |word: &String| word.replace("{folder}/../", "../").replace("{folder}", ".");
        Ok(self.command(command)?.iter().map(relative).collect())
    }
}
