//! An entrant's kit for a game: one zip file, and the commands to run in its folder.

use std::io::{Cursor, Write};

use serde::Serialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::archive::read_files;
use super::downloads::{PYTHON_ADAPTER, PYTHON_ADAPTER_NAME};
use crate::games::{Game, StarterBot, built_in};
use crate::upload::{GivenCommands, choose_recipe};

const BOT_FOLDER: &str = "my-bot";
/// Stands for a bot that the kit cannot start as it is.
const ANY_BOT: &str = "./your-bot";

/// The arguments of each command, as words.
#[derive(Serialize)]
pub struct KitCommands {
    /// For `matchline`. Absent, like `play`, if entrants do not get the game's referee.
    check: Option<Vec<String>>,
    play: Option<Vec<String>>,
    /// For the adapter.
    hand_in: Vec<String>,
}

/// Whether there is anything of the game's own to give.
pub fn exists(game: &Game) -> bool {
    let assets = game.source.assets();
    assets.starter.is_some() || assets.download.is_some()
}

pub fn commands(game: &Game) -> KitCommands {
    let (local_game, has_house) = match game.source.assets().download {
        Some(download) => (Some(format!("./{}", game.name)), download.has_house),
        None => (built_in(game.name).map(|game| game.name.into()), true),
    };
    let mut hand_in = words([game.name, "--submit", BOT_FOLDER]);
    let mut bot = words([ANY_BOT]);
    if let Some((file, command)) = starter_command(game) {
        let from_outside = |word: &String| match word.strip_prefix("./").unwrap_or(word) {
            name if name == file => format!("{BOT_FOLDER}/{file}"),
            _ => word.clone(),
        };
        bot = command.iter().map(from_outside).collect();
        hand_in = [hand_in, words(["--"]), command].concat();
    }
    let check = |local: &String| [words(["check", local, "--"]), bot.clone()].concat();
    let play = |local: &String| [words(["play", local]), lineup(game, &bot, has_house)].concat();
    KitCommands {
        check: local_game.as_ref().map(check),
        play: local_game.as_ref().map(play),
        hand_in,
    }
}

/// The starter's file and its command in the bot's folder, if it needs no build.
fn starter_command(game: &Game) -> Option<(&str, Vec<String>)> {
    let file = file_name(game.source.assets().starter?);
    let recipe = choose_recipe(game, &words([file]), &GivenCommands::default()).ok()?;
    let names_it = recipe.command.iter().any(|word| word.ends_with(file))
        && game.source.assets().run_files.is_empty();
    (names_it && recipe.build.is_empty()).then_some((file, recipe.command))
}

/// The bot against the house, or else against itself, in as few seats as the game has.
fn lineup(game: &Game, bot: &[String], has_house: bool) -> Vec<String> {
    let own = shell_words::join(bot);
    let rival = if has_house { "house" } else { &own };
    let mut arguments = Vec::new();
    for seat in 0..*game.seats.start() {
        let (name, command) = match seat {
            0 => ("Mine".into(), own.as_str()),
            _ => (format!("Rival{seat}"), rival),
        };
        arguments.extend(game.tooling.takes_names.then_some(name));
        arguments.push(command.into());
    }
    arguments
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(Into::into).into()
}

fn file_name(starter: StarterBot<'_>) -> &str {
    starter.file.rsplit('/').next().unwrap_or(starter.file)
}

/// The zip file unpacks into a folder called `GAME-kit`.
pub fn pack(game: &Game) -> anyhow::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, mode: u32, content: &[u8]| {
        let options = SimpleFileOptions::default().unix_permissions(mode);
        zip.start_file(format!("{}-kit/{path}", game.name), options)?;
        anyhow::Ok(zip.write_all(content)?)
    };
    let assets = game.source.assets();
    add(PYTHON_ADAPTER_NAME, 0o755, PYTHON_ADAPTER.as_bytes())?;
    if let Some(starter) = assets.starter {
        let path = format!("{BOT_FOLDER}/{}", file_name(starter));
        add(&path, 0o755, starter.source.as_bytes())?;
    }
    for file in assets
        .download
        .map(read_files)
        .transpose()?
        .unwrap_or_default()
    {
        let path = file.path.to_string_lossy().replace('\\', "/");
        add(
            &format!("{}/{path}", game.name),
            file.header.mode()?,
            &file.content,
        )?;
    }
    Ok(zip.finish()?.into_inner())
}
