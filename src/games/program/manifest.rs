//! Reads and checks a game's `game.toml`.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use anyhow::{anyhow, ensure};
use matchline_protocol::{LONGEST_LINE, MAX_LINE, printable, quote};
use serde::Deserialize;
use toml::Spanned;

use super::setting::Setting;
use crate::games::rules::DAY_MS;
use crate::games::{FaultRule, built_in};

const MOST_SEATS: usize = 24;
const LONGEST_NAME: usize = 31;
const MOST_SETTINGS: usize = 32;
const LISTENER_NAMES: [&str; 3] = ["lobby", "tls", "web"];
/// Keys that `play`, `@start` and the config's `[games.NAME]` already use. A game's own settings
/// appear beside them, so they cannot have these names.
const RESERVED_KEYS: [&str; 16] = [
    "seats",
    "time",
    "delay",
    "startup",
    "seed",
    "room",
    "vs",
    "tournament",
    "match",
    "game",
    "seat",
    "players",
    "preset",
    "text",
    "folder",
    "port",
];

#[derive(Debug)]
pub struct Manifest {
    pub name: String,
    pub summary: String,
    pub referee: Vec<String>,
    pub seats: RangeInclusive<usize>,
    pub time_ms: u64,
    pub delay_ms: u64,
    pub line_bytes: usize,
    pub faults: FaultRule,
    /// What entrants get besides the game's own parts, if they get anything.
    pub download: Option<Vec<String>>,
    /// The command of a hand-in that gives none.
    pub run: Option<Vec<String>>,
    /// The path of the starter bot, within the game's folder.
    pub starter: Option<String>,
    pub house: Option<Vec<String>>,
    pub house_random: Option<Vec<String>>,
    pub settings: BTreeMap<String, Setting>,
}

/// The file as it is written, before its values are checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawManifest {
    name: Spanned<String>,
    summary: String,
    referee: Spanned<toml::Value>,
    seats: Spanned<Seats>,
    time: Option<Spanned<u64>>,
    delay: Option<Spanned<u64>>,
    line_bytes: Option<Spanned<u64>>,
    faults: Option<Spanned<String>>,
    download: Option<RawDownload>,
    run: Option<Spanned<toml::Value>>,
    starter: Option<String>,
    house: Option<Spanned<toml::Value>>,
    house_random: Option<Spanned<toml::Value>>,
    #[serde(default)]
    settings: BTreeMap<Spanned<String>, Setting>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "give a number such as 2, or the least and the most such as [2, 6]"
)]
enum Seats {
    Exactly(usize),
    Between(usize, usize),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = r#"give true, false, or a list of files and folders such as ["board.py", "maps"]"#
)]
enum RawDownload {
    IsOffered(bool),
    Paths(Vec<String>),
}

/// Checks values, and names the line of one that is wrong.
struct Checker<'a> {
    text: &'a str,
}

impl Manifest {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let file: RawManifest = toml::from_str(text)?;
        let checker = Checker { text };
        let time_ms = checker.number("time", file.time.as_ref(), 60_000, 0..=DAY_MS)?;
        let delay_ms = checker.number("delay", file.delay.as_ref(), 0, 0..=DAY_MS)?;
        if time_ms + delay_ms == 0
            && let Some(time) = &file.time
        {
            let why = "with no time and no delay, nobody could answer; raise one of them";
            return Err(checker.error_at(time.span(), why));
        }
        let line_bytes = checker.number(
            "line_bytes",
            file.line_bytes.as_ref(),
            MAX_LINE as u64,
            1..=LONGEST_LINE as u64,
        )?;
        Ok(Self {
            name: checker.name(&file.name)?,
            summary: printable(file.summary.trim()).into_owned(),
            referee: checker.command(&file.referee)?,
            seats: checker.seats(&file.seats)?,
            time_ms,
            delay_ms,
            line_bytes: line_bytes as usize,
            faults: checker.faults(file.faults.as_ref())?,
            download: file.download.and_then(|download| match download {
                RawDownload::IsOffered(is_offered) => is_offered.then(Vec::new),
                RawDownload::Paths(paths) => Some(paths),
            }),
            run: checker.optional_command(file.run.as_ref())?,
            starter: file.starter,
            house: checker.optional_command(file.house.as_ref())?,
            house_random: checker.optional_command(file.house_random.as_ref())?,
            settings: checker.settings(file.settings)?,
        })
    }

    /// Whether a game from a folder may have this name, which must be in lower case.
    pub fn check_name(name: &str) -> anyhow::Result<()> {
        ensure!(
            is_plain_word(name, "-"),
            "{} cannot be a game's name; use up to {LONGEST_NAME} of a-z, 0-9 and -, and do not \
             start with -",
            quote(name)
        );
        ensure!(
            built_in(name).is_none(),
            "{name} is a built-in game; choose another name"
        );
        ensure!(
            !LISTENER_NAMES.contains(&name),
            "{name} is the name of a port; choose another name"
        );
        Ok(())
    }
}

fn is_plain_word(word: &str, punctuation: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    word.len() <= LONGEST_NAME
        && word.starts_with(is_plain)
        && word.chars().all(|c| is_plain(c) || punctuation.contains(c))
}

impl Checker<'_> {
    fn error_at(&self, span: Range<usize>, why: impl std::fmt::Display) -> anyhow::Error {
        let bytes_before = self.text.bytes().take(span.start);
        let line = 1 + bytes_before.filter(|&byte| byte == b'\n').count();
        anyhow!("line {line}: {why}")
    }

    fn name(&self, name: &Spanned<String>) -> anyhow::Result<String> {
        let lower_case = name.as_ref().trim().to_ascii_lowercase();
        Manifest::check_name(&lower_case).map_err(|why| self.error_at(name.span(), why))?;
        Ok(lower_case)
    }

    fn number(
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

    fn command(&self, command: &Spanned<toml::Value>) -> anyhow::Result<Vec<String>> {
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

    fn optional_command(
        &self,
        command: Option<&Spanned<toml::Value>>,
    ) -> anyhow::Result<Option<Vec<String>>> {
        command.map(|command| self.command(command)).transpose()
    }

    fn seats(&self, seats: &Spanned<Seats>) -> anyhow::Result<RangeInclusive<usize>> {
        let (least, most) = match *seats.as_ref() {
            Seats::Exactly(count) => (count, count),
            Seats::Between(least, most) => (least, most),
        };
        if least < 2 || most < least || most > MOST_SEATS {
            let why = format!("seats go from 2 to {MOST_SEATS}, with the least first");
            return Err(self.error_at(seats.span(), why));
        }
        Ok(least..=most)
    }

    fn faults(&self, faults: Option<&Spanned<String>>) -> anyhow::Result<FaultRule> {
        let Some(faults) = faults else {
            return Ok(FaultRule::End);
        };
        match faults.as_ref().trim().to_ascii_lowercase().as_str() {
            "end" => Ok(FaultRule::End),
            "referee" => Ok(FaultRule::Referee),
            _ => Err(self.error_at(faults.span(), r#"faults is "end" or "referee""#)),
        }
    }

    fn settings(
        &self,
        declared: BTreeMap<Spanned<String>, Setting>,
    ) -> anyhow::Result<BTreeMap<String, Setting>> {
        let mut settings = BTreeMap::new();
        for (key, setting) in declared {
            let name = key.as_ref();
            let refuse = |why: &str| {
                self.error_at(key.span(), format!("the setting {}: {why}", quote(name)))
            };
            if !is_plain_word(name, "-_") {
                return Err(refuse("write its name with a-z, 0-9, - and _"));
            }
            if RESERVED_KEYS.contains(&name.as_str()) {
                return Err(refuse("Matchline uses that name; choose another"));
            }
            if settings.len() == MOST_SETTINGS {
                let why = format!("a game may have {MOST_SETTINGS} settings; remove some");
                return Err(refuse(&why));
            }
            setting.check().map_err(|why| refuse(&why))?;
            settings.insert(key.into_inner(), setting);
        }
        Ok(settings)
    }
}
