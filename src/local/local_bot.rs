//! The bots of a local match, each with a name of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, bail};
use matchline_bot_process::Launch;
use matchline_protocol::Name;

use super::copy::copy_with_surroundings;
use crate::games::{Game, Level, LineupEntry, Reuse};

/// How long a bot gets to print its own name. It equals the free time for a first reply.
const NAMING_TIME: Duration = Duration::from_secs(5);
/// A bot that lives this long without input has started.
const STARTING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct LocalBot {
    pub name: Name,
    pub source: BotSource,
    /// The folder that a directory bot shares with other players.
    folder: Option<PathBuf>,
    /// Shared between jobs, so that a bot is probed only once.
    is_known_to_start: Arc<AtomicBool>,
    /// Set once its process has failed to begin a later game.
    plays_only_once: Arc<AtomicBool>,
}

#[derive(Clone)]
pub enum BotSource {
    House(Level),
    Process(Launch),
}

impl LocalBot {
    /// Names the contenders, and fills up to `seats` with house bots.
    pub async fn enrol(
        game: &Game,
        contenders: Vec<LineupEntry>,
        seats: usize,
        run_timeout: Duration,
        warn: &dyn Fn(&Name, &str),
    ) -> anyhow::Result<Vec<Self>> {
        let house = std::iter::repeat_with(|| LineupEntry::Command {
            name: None,
            line: "house".into(),
        });
        let mut bots: Vec<Self> = Vec::new();
        for contender in contenders.into_iter().chain(house).take(seats) {
            let folder = match &contender {
                LineupEntry::Directory { folder, .. } => folder.clone(),
                LineupEntry::Command { .. } => None,
            };
            let (wanted, source) = identify(game, contender, run_timeout).await?;
            if matches!(source, BotSource::House(_)) && !game.source.has_house() {
                bail!(
                    "{} has no house bots; give a name and a command for each of its {seats} seats",
                    game.name
                );
            }
            let is_free = |name: &Name| bots.iter().all(|bot| bot.name != *name);
            let name = (1..)
                .map(|number| Name::resembling(&wanted, number))
                .find(is_free)
                .context("too many bots have one name")?;
            if let Some(objection) = game.objection_to(name.as_str()) {
                bail!(objection);
            }
            if let Some(notice) = renaming_notice(&wanted, &name) {
                warn(&name, &notice);
            }
            bots.push(Self {
                name,
                source,
                folder,
                is_known_to_start: Arc::default(),
                plays_only_once: Arc::default(),
            });
        }
        Ok(bots)
    }

    /// Whether its process may go on to the next game.
    pub fn can_go_on(&self, reuse: Reuse) -> bool {
        let is_allowed = match reuse {
            Reuse::Nothing => false,
            Reuse::RefereeAndHouseBots => matches!(self.source, BotSource::House(_)),
            Reuse::RefereeAndAllBots => true,
        };
        is_allowed && !self.plays_only_once.load(Ordering::Relaxed)
    }

    pub fn mark_as_playing_only_once(&self) {
        self.plays_only_once.store(true, Ordering::Relaxed);
    }

    /// Records that the bot can start, so that it need not be probed.
    pub fn mark_known_to_start(&self) {
        self.is_known_to_start.store(true, Ordering::Relaxed);
    }

    /// Fails if the bot cannot start at all, which is an error and not a lost game. `time_to_print`
    /// is how long it is known to need before it prints anything.
    pub async fn confirm_start(&self, time_to_print: Duration) -> anyhow::Result<()> {
        if let BotSource::Process(launch @ (Launch::Shell(_) | Launch::Program { .. })) =
            &self.source
            && !self.is_known_to_start.load(Ordering::Relaxed)
        {
            let time_limit = (STARTING_TIME + time_to_print).min(NAMING_TIME);
            launch
                .probe(time_limit, |_| false)
                .await
                .with_context(|| self.name.clone())?;
        }
        self.mark_known_to_start();
        Ok(())
    }

    /// Moves directory bots to copies under `scratch`. A folder of players is copied whole, since
    /// they may share files.
    pub fn copy_directories(bots: &mut [Self], scratch: &Path) -> anyhow::Result<()> {
        let mut folder_copies: HashMap<PathBuf, PathBuf> = HashMap::new();
        for (index, bot) in bots.iter_mut().enumerate() {
            let BotSource::Process(Launch::Directory { path, .. }) = &mut bot.source else {
                continue;
            };
            let copy = |original: &Path, name: Option<&str>| {
                copy_with_surroundings(original, name, &scratch.join(index.to_string()))
                    .with_context(|| format!("cannot copy {}", original.display()))
            };
            *path = match &bot.folder {
                Some(folder) if !path.is_symlink() => {
                    if !folder_copies.contains_key(folder) {
                        folder_copies.insert(folder.clone(), copy(folder, None)?);
                    }
                    folder_copies[folder].join(path.strip_prefix(folder)?)
                }
                // A directory bot knows its name only from its directory.
                _ => copy(path, Some(bot.name.as_str()))?,
            };
        }
        Ok(())
    }
}

/// What to tell the user if `wanted` is not a valid name, so that the bot plays as `name`.
pub fn renaming_notice(wanted: &str, name: &Name) -> Option<String> {
    let why = wanted.parse::<Name>().err()?;
    Some(format!("the bot plays as {name}, because {why}"))
}

/// The name that a contender wants, which may not be a valid one, and how to run it.
async fn identify(
    game: &Game,
    contender: LineupEntry,
    run_timeout: Duration,
) -> anyhow::Result<(String, BotSource)> {
    match contender {
        LineupEntry::Directory { name, path, .. } => {
            let name = name.unwrap_or_else(|| file_name(&path));
            let launch = Launch::Directory { path, run_timeout };
            launch.probe(Duration::ZERO, |_| false).await?;
            Ok((name, BotSource::Process(launch)))
        }
        LineupEntry::Command { name, line } => {
            if let Some(level) = Level::from_house_name(line.trim()) {
                let name = name.unwrap_or_else(|| level.player_name(1).to_string());
                return Ok((name, BotSource::House(level)));
            }
            let name = match name {
                Some(name) => name,
                None => own_name(game, &line).await?,
            };
            Ok((name, BotSource::Process(Launch::Shell(line))))
        }
    }
}

/// Runs a bot for the name in its first line. One that gives none is named after its program.
async fn own_name(game: &Game, command: &str) -> anyhow::Result<String> {
    let name_in = game.tooling.own_name;
    let launch = Launch::Shell(command.into());
    let first_line = launch
        .probe(NAMING_TIME, |line| name_in(line).is_some())
        .await?;
    if let Some(name) = first_line.as_deref().and_then(name_in) {
        return Ok(name);
    }
    let program = command.split_whitespace().next().unwrap_or_default();
    Ok(Name::resembling(&file_name(Path::new(program)), 1).to_string())
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
