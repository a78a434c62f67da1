//! Reads and checks a game's `game.toml`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{bail, ensure};
use matchline_protocol::{LONGEST_LINE, MAX_LINE, printable, quote};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::checker::Checker;
use super::engine::{Engine, RawEngine};
use super::setting::Setting;
use crate::games::{FaultRule, Reuse, TimeControl, built_in};

const MOST_SEATS: usize = 24;
const LONGEST_NAME: usize = 31;
const MOST_SETTINGS: usize = 32;
const LISTENER_NAMES: [&str; 3] = ["lobby", "tls", "web"];
/// Keys that `play`, `@start` and the config's `[games.NAME]` already use. A game's own settings
/// appear beside them, so they cannot have these names.
const RESERVED_KEYS: [&str; 17] = [
    "seats",
    "time",
    "delay",
    "startup",
    "increment",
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
    pub judge: Judge,
    pub seats: RangeInclusive<usize>,
    pub line_bytes: usize,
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

/// The program that knows the rules.
#[derive(Debug)]
pub enum Judge {
    Referee {
        command: Vec<String>,
        clock: TimeControl,
        patience: Duration,
        faults: FaultRule,
        reuse: Reuse,
    },
    Engine(Engine),
}

/// The file as it is written, before its values are checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawManifest {
    name: Spanned<String>,
    summary: String,
    referee: Option<Spanned<Value>>,
    engine: Option<RawEngine>,
    seats: Spanned<Seats>,
    time: Option<Spanned<Value>>,
    delay: Option<Spanned<Value>>,
    startup: Option<Spanned<Value>>,
    increment: Option<Spanned<Value>>,
    patience: Option<Spanned<Value>>,
    line_bytes: Option<Spanned<u64>>,
    faults: Option<Spanned<Value>>,
    reuse: Option<Spanned<Value>>,
    download: Option<RawDownload>,
    run: Option<Spanned<Value>>,
    starter: Option<String>,
    house: Option<Spanned<Value>>,
    house_random: Option<Spanned<Value>>,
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

impl Manifest {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut file: RawManifest = toml::from_str(text)?;
        let checker = Checker { text };
        let seats = checker.seats(&file.seats)?;
        let mut settings = checker.settings(std::mem::take(&mut file.settings))?;
        let (judge, usual_line_bytes) = match &file.engine {
            None => (checker.referee(&file)?, MAX_LINE),
            Some(engine) => {
                checker.refuse_referees_keys(&file)?;
                let engine = Engine::check(engine, &checker, &seats, &mut settings)?;
                (Judge::Engine(engine), LONGEST_LINE)
            }
        };
        let line_bytes = checker.number(
            "line_bytes",
            file.line_bytes.as_ref(),
            usual_line_bytes as u64,
            1..=LONGEST_LINE as u64,
        )?;
        let house = |command: &Option<_>| {
            let command = command.as_ref().map(|it| checker.command_in_folder(it));
            command.transpose()
        };
        Ok(Self {
            name: checker.name(&file.name)?,
            summary: printable(file.summary.trim()).into_owned(),
            judge,
            seats,
            line_bytes: line_bytes as usize,
            download: file.download.and_then(|download| match download {
                RawDownload::IsOffered(is_offered) => is_offered.then(Vec::new),
                RawDownload::Paths(paths) => Some(paths),
            }),
            run: file.run.map(|run| checker.command(&run)).transpose()?,
            starter: file.starter,
            house: house(&file.house)?,
            house_random: house(&file.house_random)?,
            settings,
        })
    }

    /// The words of its commands that may be paths of the files that a match needs.
    pub fn named_files(&self) -> Vec<&str> {
        let mut named = match &self.judge {
            Judge::Referee { command, .. } => command.iter().map(String::as_str).collect(),
            Judge::Engine(engine) => engine.named_files(),
        };
        named.extend(self.files_for_run());
        named
    }

    /// The game's files that `run` names.
    pub fn files_for_run(&self) -> impl Iterator<Item = &str> {
        let words = self.run.iter().flatten();
        words.filter_map(|word| word.strip_prefix("{folder}/"))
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
    fn referee(&self, file: &RawManifest) -> anyhow::Result<Judge> {
        let Some(command) = &file.referee else {
            bail!(
                r#"it names no program; add referee = ["python3", "referee.py"], or an [engine]"#
            );
        };
        let usual = TimeControl::new(60_000, 0);
        let read =
            |key, given: &Option<_>, default| self.milliseconds(key, given.as_ref(), default, 0);
        let clock = TimeControl {
            time_ms: read("time", &file.time, usual.time_ms)?,
            delay_ms: read("delay", &file.delay, usual.delay_ms)?,
            startup_ms: read("startup", &file.startup, usual.startup_ms)?,
            increment_ms: read("increment", &file.increment, usual.increment_ms)?,
            ..usual
        };
        if clock.time_ms + clock.delay_ms == 0
            && let Some(time) = &file.time
        {
            let why = "with no time and no delay, nobody could answer; raise one of them";
            return Err(self.error_at(time.span(), why));
        }
        let patience_ms = self.milliseconds("patience", file.patience.as_ref(), 10_000, 100)?;
        Ok(Judge::Referee {
            command: self.command_in_folder(command)?,
            clock,
            patience: Duration::from_millis(patience_ms),
            faults: self.faults(file.faults.as_ref())?,
            reuse: self.reuse(file.reuse.as_ref())?,
        })
    }

    fn refuse_referees_keys(&self, file: &RawManifest) -> anyhow::Result<()> {
        let keys = [
            ("referee", &file.referee),
            ("time", &file.time),
            ("delay", &file.delay),
            ("startup", &file.startup),
            ("increment", &file.increment),
            ("patience", &file.patience),
            ("faults", &file.faults),
            ("reuse", &file.reuse),
        ];
        for (key, value) in keys {
            if let Some(value) = value {
                let why = format!(
                    "{key} is not for a game with an [engine], which times and judges its bots \
                     itself; remove it"
                );
                return Err(self.error_at(value.span(), why));
            }
        }
        Ok(())
    }

    fn name(&self, name: &Spanned<String>) -> anyhow::Result<String> {
        let lower_case = name.as_ref().trim().to_ascii_lowercase();
        Manifest::check_name(&lower_case).map_err(|why| self.error_at(name.span(), why))?;
        Ok(lower_case)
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

    fn faults(&self, faults: Option<&Spanned<Value>>) -> anyhow::Result<FaultRule> {
        let Some(faults) = faults else {
            return Ok(FaultRule::End);
        };
        let word = faults.as_ref().as_str().unwrap_or_default();
        match word.trim().to_ascii_lowercase().as_str() {
            "end" => Ok(FaultRule::End),
            "referee" => Ok(FaultRule::Referee),
            _ => Err(self.error_at(faults.span(), r#"faults is "end" or "referee""#)),
        }
    }

    fn reuse(&self, reuse: Option<&Spanned<Value>>) -> anyhow::Result<Reuse> {
        let Some(reuse) = reuse else {
            return Ok(Reuse::Nothing);
        };
        match reuse.as_ref() {
            Value::Boolean(false) => Ok(Reuse::Nothing),
            Value::Boolean(true) => Ok(Reuse::RefereeAndAllBots),
            Value::String(word) if word.trim().eq_ignore_ascii_case("house") => {
                Ok(Reuse::RefereeAndHouseBots)
            }
            _ => Err(self.error_at(reuse.span(), r#"reuse is true, false or "house""#)),
        }
    }

    fn settings(
        &self,
        declared: BTreeMap<Spanned<String>, Setting>,
    ) -> anyhow::Result<BTreeMap<String, Setting>> {
        let mut settings = BTreeMap::new();
        for (key, mut setting) in declared {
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
