//! Where a game's rules and house bots come from: this program, or a folder.

use std::path::{Path, PathBuf};

use super::{
    DeclaredSetting, Draft, FolderCommand, HouseBot, Level, Random, SettingError, SettingsReader,
};

pub type Configured = Result<Box<dyn Draft>, SettingError>;

pub trait GameSource: Sync {
    /// The answer to `help GAME`.
    fn help(&self) -> String;

    /// The organiser's description of a folder's game, in Markdown.
    fn readme(&self) -> Option<&str> {
        None
    }

    /// The settings of a folder's game, as its manifest describes them.
    fn declared_settings(&self) -> Vec<DeclaredSetting> {
        Vec::new()
    }

    /// Reads the game's own settings for a number of seats. It must be cheap: costly work belongs
    /// in [`Draft::build`].
    fn configure(&self, settings: &mut SettingsReader, seats: usize) -> Configured;

    fn has_house(&self) -> bool;

    /// `None` if the game has no house bots.
    fn house(&self, level: Level, random: Random) -> Option<HousePlayer>;

    /// The game's own files that the site may show or offer for download.
    fn assets(&self) -> GameFiles<'_>;
}

pub enum HousePlayer {
    Bot(Box<dyn HouseBot>),
    Command(FolderCommand),
}

#[derive(Default)]
pub struct GameFiles<'a> {
    /// The folder in which the organiser keeps the game.
    pub origin: Option<&'a Path>,
    /// The SHA-256 of the folder's files, as they were loaded.
    pub digest: Option<&'a str>,
    /// A page that draws the `data` of frames.
    pub viewer: Option<&'a str>,
    pub download: Option<&'a Download>,
    /// The command of a hand-in that gives none.
    pub run: Option<&'a [String]>,
    /// The game's files that this command needs.
    pub run_files: &'a [RunFile],
    pub starter: Option<StarterBot<'a>>,
}

/// A file of the game's that is added to a hand-in.
pub struct RunFile {
    /// Its name in the bot's folder.
    pub name: String,
    pub text: String,
}

/// What entrants get of a game's folder.
pub struct Download {
    pub folder: PathBuf,
    /// Within `folder`. `game.toml` is not among them.
    pub files: Vec<PathBuf>,
    /// The `game.toml` that entrants get.
    pub manifest: String,
    /// Whether that still names a house bot.
    pub has_house: bool,
}

/// A small bot for entrants to begin from.
#[derive(Clone, Copy, serde::Serialize)]
pub struct StarterBot<'a> {
    pub file: &'a str,
    pub source: &'a str,
}

pub struct BuiltInSource {
    pub help: fn() -> String,
    pub starter: Option<StarterBot<'static>>,
    pub configure: fn(&mut SettingsReader, usize) -> Configured,
    pub house_bot: fn(Level, Random) -> Box<dyn HouseBot>,
}

impl GameSource for BuiltInSource {
    fn help(&self) -> String {
        (self.help)()
    }

    fn assets(&self) -> GameFiles<'_> {
        GameFiles {
            starter: self.starter,
            ..GameFiles::default()
        }
    }

    fn configure(&self, settings: &mut SettingsReader, seats: usize) -> Configured {
        (self.configure)(settings, seats)
    }

    fn has_house(&self) -> bool {
        true
    }

    fn house(&self, level: Level, random: Random) -> Option<HousePlayer> {
        Some(HousePlayer::Bot((self.house_bot)(level, random)))
    }
}
