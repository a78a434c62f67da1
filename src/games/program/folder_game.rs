//! Makes a [`Game`] from the contents of a game's folder.

use std::path::PathBuf;

use matchline_protocol::Name;
use serde_json::{Map, Value};

use super::engine::EngineReferee;
use super::guide::ProgramGuide;
use super::manifest::{Judge, Manifest};
use super::referee::{ProgramReferee, RULES_VERSION};
use super::tooling::TOOLING;
use crate::games::{
    Configured, DeclaredSetting, Download, FaultRule, FolderCommand, Game, GameFiles, GameSource,
    Guide, HousePlayer, Level, Program, ProgramKind, Provenance, Random, Referee, RunFile,
    SettingsReader, Setup, StarterBot, TimeControl,
};

pub struct FolderGame {
    /// Where its programs run. On a server, that is a copy of `origin`.
    pub folder: PathBuf,
    /// Where the organiser keeps it.
    pub origin: PathBuf,
    pub digest: String,
    pub manifest: Manifest,
    pub readme: Option<String>,
    pub viewer: Option<String>,
    /// The source of the starter bot that the manifest names.
    pub starter: Option<String>,
    pub download: Option<Download>,
    /// The manifest's `run`, as it works in a bot's folder that has the `run_files`.
    pub run: Option<Vec<String>>,
    pub run_files: Vec<RunFile>,
}

/// The source of a game that lasts as long as the process, as the built-in ones do.
struct FolderSource(&'static FolderGame);

struct ProgramSetup {
    program: Program,
    rules_version: u32,
    line_bytes: usize,
}

impl FolderGame {
    /// Games are loaded once, at the start, and never freed.
    pub fn into_game(self) -> &'static Game {
        let game: &'static Self = Box::leak(Box::new(self));
        let manifest = &game.manifest;
        let secret_settings = manifest
            .settings
            .iter()
            .filter(|(_, setting)| setting.secret)
            .map(|(key, _)| key.as_str());
        Box::leak(Box::new(Game {
            name: &manifest.name,
            summary: &manifest.summary,
            rules_version: RULES_VERSION,
            seats: manifest.seats.clone(),
            clock: game.clock(),
            line_bytes: Some(manifest.line_bytes),
            // Each ask says what a blank line means.
            blank_answers: true,
            early_line_warning: None,
            hides_live_matches: false,
            forbidden_names: &[],
            secret_settings: secret_settings.collect::<Vec<_>>().leak(),
            source: Box::leak(Box::new(FolderSource(game))),
            tooling: TOOLING,
        }))
    }

    fn clock(&self) -> Option<TimeControl> {
        match self.manifest.judge {
            Judge::Referee { clock, .. } => Some(clock),
            Judge::Engine(_) => None,
        }
    }

    fn program(&'static self, settings: Value) -> Program {
        let (kind, faults) = match &self.manifest.judge {
            Judge::Referee {
                command,
                patience,
                faults,
                reuse,
                ..
            } => {
                let kind = ProgramKind::Referee {
                    command: self.command(command),
                    patience: *patience,
                    reuse: *reuse,
                };
                (kind, *faults)
            }
            Judge::Engine(engine) => {
                let kind = ProgramKind::Engine {
                    engine,
                    folder: self.folder.clone(),
                    line_bytes: self.manifest.line_bytes,
                };
                (kind, FaultRule::Engine)
            }
        };
        let provenance = Provenance {
            folder: self.origin.display().to_string(),
            digest: self.digest.clone(),
            faults,
        };
        Program {
            kind,
            settings,
            provenance,
        }
    }

    fn command(&self, words: &[String]) -> FolderCommand {
        // What lies outside the folder is not copied with it.
        let from_origin = |word: &String| {
            if word.starts_with("../") {
                self.origin.join(word).display().to_string()
            } else {
                word.clone()
            }
        };
        FolderCommand {
            folder: self.folder.clone(),
            words: words.iter().map(from_origin).collect(),
            seed: None,
        }
    }
}

impl GameSource for FolderSource {
    fn help(&self) -> String {
        let FolderGame {
            manifest, readme, ..
        } = self.0;
        let mut help = readme
            .as_deref()
            .unwrap_or(&manifest.summary)
            .trim_end()
            .to_owned();
        help += &match self.0.clock() {
            Some(clock) => format!(
                "\n\nSettings: time={} delay={} startup={} increment={} (all in ms), seed.",
                clock.time_ms, clock.delay_ms, clock.startup_ms, clock.increment_ms
            ),
            None => "\n\nThe game's own engine times each reply, and the network's delay counts. \
                     A match has no live picture.\n\nSettings: seed."
                .into(),
        };
        let (least, most) = manifest.seats.clone().into_inner();
        if least < most {
            help += &format!("\n- seats={least} (from {least} to {most})");
        }
        for (key, setting) in &manifest.settings {
            let default = if setting.secret {
                "(secret)".into()
            } else {
                setting.default.to_string()
            };
            let line = format!(
                "\n- {key}={default} ({}) {}",
                setting.allowed(),
                setting.help
            );
            help += line.trim_end();
        }
        help
    }

    fn readme(&self) -> Option<&str> {
        self.0.readme.as_deref()
    }

    fn declared_settings(&self) -> Vec<DeclaredSetting> {
        let settings = self.0.manifest.settings.iter();
        settings
            .map(|(key, setting)| setting.describe(key))
            .collect()
    }

    fn configure(&self, reader: &mut SettingsReader, _seats: usize) -> Configured {
        let game = self.0;
        let mut settings = Map::new();
        for (key, setting) in &game.manifest.settings {
            let given = reader
                .verbatim(key)
                .map(|text| setting.parse(text))
                .transpose();
            let given = given.map_err(|why| reader.refuse(key, why))?;
            let value = given.as_ref().unwrap_or(&setting.default);
            if !setting.secret {
                reader.note_public(key, value);
            } else if given.is_some() {
                reader.note_secret(key, value);
            }
            settings.insert(key.clone(), serde_json::json!(value));
        }
        Ok(Box::new(ProgramSetup {
            program: game.program(Value::Object(settings)),
            rules_version: reader.rules_version(),
            line_bytes: game.manifest.line_bytes,
        }))
    }

    fn has_house(&self) -> bool {
        self.0.manifest.house.is_some() || self.0.manifest.house_random.is_some()
    }

    fn house(&self, level: Level, mut random: Random) -> Option<HousePlayer> {
        let strong_command = self.0.manifest.house.as_ref();
        let random_command = self.0.manifest.house_random.as_ref();
        let words = match level {
            Level::Strong => strong_command.or(random_command)?,
            Level::Random => random_command.or(strong_command)?,
        };
        Some(HousePlayer::Command(FolderCommand {
            seed: Some(random.word()),
            ..self.0.command(words)
        }))
    }

    fn assets(&self) -> GameFiles<'_> {
        let game = self.0;
        let starter = match (&game.manifest.starter, &game.starter) {
            (Some(file), Some(source)) => Some(StarterBot { file, source }),
            _ => None,
        };
        GameFiles {
            origin: Some(&game.origin),
            digest: Some(&game.digest),
            viewer: game.viewer.as_deref(),
            download: game.download.as_ref(),
            run: game.run.as_deref(),
            run_files: &game.run_files,
            starter,
        }
    }
}

/// The referee of a match of a game from a folder. It needs neither the folder nor its program.
pub fn referee_for(
    provenance: &Provenance,
    players: &[Name],
    rules_version: u32,
    line_bytes: usize,
) -> Box<dyn Referee> {
    match provenance.faults {
        FaultRule::Engine => Box::new(EngineReferee::new(players)),
        rule => Box::new(ProgramReferee::new(
            players,
            rule,
            rules_version,
            line_bytes,
        )),
    }
}

impl Setup for ProgramSetup {
    fn referee(&self, players: &[Name], _seed: u64) -> Box<dyn Referee> {
        let provenance = &self.program.provenance;
        referee_for(provenance, players, self.rules_version, self.line_bytes)
    }

    fn guide(&self) -> Box<dyn Guide> {
        Box::new(ProgramGuide)
    }

    fn program(&self) -> Option<&Program> {
        Some(&self.program)
    }
}
