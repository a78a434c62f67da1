//! The commands of a hand-in that gives none, by the names of its files.

use anyhow::{Context, bail};
use matchline_bot_process::bundle::Recipe;
use serde::{Deserialize, Serialize};

use crate::games::Game;
use crate::report::list;

/// `FILE` in a command stands for the main file, and `STEM` for that without its extension.
#[derive(Serialize)]
pub struct Preset {
    /// As the site shows it. A file called `bot` with the same extension does as well.
    pub file: &'static str,
    pub build: &'static str,
    pub command: &'static str,
}

/// The first that applies is taken.
pub const PRESETS: [Preset; 11] = [
    preset("main.py", "", "python3 FILE"),
    preset("Makefile", "make", "./bot"),
    preset(
        "Cargo.toml",
        "cargo install --offline --path . --root out && mv out/bin/* bot && rm -r target",
        "./bot",
    ),
    preset("Main.java", "javac FILE", "java STEM"),
    preset("main.cpp", "c++ -O2 -o bot *.cpp", "./bot"),
    preset("main.c", "cc -O2 -o bot *.c -lm", "./bot"),
    preset("main.rs", "rustc -O --edition 2021 -o bot FILE", "./bot"),
    preset("main.go", "go build -o bot *.go", "./bot"),
    preset("Main.hs", "ghc -O -o bot FILE", "./bot"),
    preset("main.js", "", "node FILE"),
    preset("main.sh", "", "sh FILE"),
];

/// The commands as their author typed them. An empty one counts as not given.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct GivenCommands {
    pub command: String,
    pub build: String,
}

const fn preset(file: &'static str, build: &'static str, command: &'static str) -> Preset {
    Preset {
        file,
        build,
        command,
    }
}

impl Preset {
    /// The extension of its language, unless it stands for a build system.
    fn extension(&self) -> Option<&'static str> {
        let (stem, extension) = self.file.split_once('.')?;
        stem.eq_ignore_ascii_case("main").then_some(extension)
    }

    fn names(&self, file: &str) -> bool {
        let is_called_bot = |extension| file.eq_ignore_ascii_case(&format!("bot.{extension}"));
        file.eq_ignore_ascii_case(self.file) || self.extension().is_some_and(is_called_bot)
    }

    fn recipe(&self, file: &str) -> Recipe {
        let (stem, _) = file.rsplit_once('.').unwrap_or((file, ""));
        let word = |word| match word {
            "FILE" => file.to_owned(),
            "STEM" => stem.to_owned(),
            _ => word.to_owned(),
        };
        Recipe {
            command: self.command.split(' ').map(word).collect(),
            build: self.build.replace("FILE", &shell_words::quote(file)),
        }
    }
}

/// The author's own command comes first, then the game's `run`, and then the presets.
pub fn choose_recipe(
    game: &Game,
    files: &[String],
    given: &GivenCommands,
) -> anyhow::Result<Recipe> {
    let command = shell_words::split(&given.command)
        .context("the command has a quote that is not closed; close it")?;
    let is_directory_bot = game.tooling.directory_bots && files.iter().any(|file| file == "run");
    let mut recipe = Recipe {
        command,
        build: String::new(),
    };
    if recipe.command.is_empty() && !is_directory_bot {
        recipe = match game.source.assets().run {
            Some(run) => Recipe {
                command: run.into(),
                build: String::new(),
            },
            None => from_presets(files)?,
        };
    }
    if !given.build.trim().is_empty() {
        recipe.build = given.build.clone();
    }
    Ok(recipe)
}

/// A sole source file is the main one, whatever its name.
fn from_presets(files: &[String]) -> anyhow::Result<Recipe> {
    let mut at_top: Vec<_> = files.iter().filter(|file| !file.contains('/')).collect();
    // So `main` comes before `bot`.
    at_top.sort_by_cached_key(|file| std::cmp::Reverse(file.to_ascii_lowercase()));
    for preset in &PRESETS {
        if let Some(file) = at_top.iter().find(|file| preset.names(file)) {
            return Ok(preset.recipe(file));
        }
    }
    let with_preset = |file: &&String| {
        let (_, extension) = file.rsplit_once('.')?;
        let has_extension = |preset: &&Preset| preset.extension() == Some(extension);
        Some(PRESETS.iter().find(has_extension)?.recipe(file))
    };
    match <[Recipe; 1]>::try_from(Vec::from_iter(at_top.iter().filter_map(with_preset))) {
        Ok([recipe]) => Ok(recipe),
        Err(_) => bail!(
            "the bot needs a command, since its files do not show how to run it; give one, or \
             have one of these at the top of its folder: {}",
            list(PRESETS.iter().map(|preset| preset.file))
        ),
    }
}
