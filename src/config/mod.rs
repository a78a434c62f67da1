//! What an organiser can change about a server. `deploy/matchline.toml` explains every key.

mod game_tables;
mod hosting;
mod limits;
mod listen;

use std::net::IpAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde::Deserialize;

use crate::catalogue::Catalogue;
use crate::games::{Game, Rules, SettingError, Settings};
use crate::log::LogFormat;
use crate::store::Retention;
use game_tables::{ConfiguredGame, GameTables};
pub use hosting::Hosting;
pub use limits::Limits;
pub use listen::{Listen, Port, PortNumber, Speaks, TLS_OFFSET};

pub const DEFAULT_DATA: &str = "matchline-data";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub data: Option<PathBuf>,
    pub listen: Listen,
    pub tls: Option<Tls>,
    pub web: Web,
    pub log: Log,
    pub house: House,
    pub accounts: AccountRules,
    pub chat: Chat,
    pub retention: Retention,
    pub limits: Limits,
    pub hosting: Hosting,
    games: GameTables,
    /// What `games` comes to.
    #[serde(skip)]
    configured_games: Vec<ConfiguredGame>,
    #[serde(skip)]
    pub catalogue: Catalogue,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub https: bool,
    websocket: Option<bool>,
    /// Those whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpAddr>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub format: LogFormat,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct House {
    /// How long a player waits in a public queue before house bots fill it.
    pub after: Patience,
    /// How many house bots may search at once.
    pub threads: NonZeroUsize,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccountRules {
    pub registration: bool,
    /// Whether anyone may play without a registered name.
    pub guests: bool,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chat {
    pub enabled: bool,
    /// For each connection. A challenge to a person counts as a line.
    pub lines_per_minute: NonZeroU32,
}

/// A wait that may be endless.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Patience(pub Option<Duration>);

impl Config {
    /// Paths in the file are relative to the file. `game_folders` are loaded besides those that it
    /// names.
    pub fn load(path: Option<&Path>, game_folders: &[PathBuf]) -> anyhow::Result<Self> {
        let mut catalogue = Catalogue::default();
        for folder in game_folders {
            catalogue.add_folder(folder)?;
        }
        let Some(path) = path else {
            return Ok(Self {
                catalogue,
                ..Self::default()
            });
        };
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {} as UTF-8 text", path.display()))?;
        let folder = path.parent().unwrap_or(path);
        let mut config = Self::read(&text, catalogue, Some(folder))
            .with_context(|| format!("in {}", path.display()))?;
        let certificates = config
            .tls
            .iter_mut()
            .flat_map(|tls| [&mut tls.certificate, &mut tls.key]);
        for path in certificates.chain(&mut config.data) {
            *path = folder.join(&path);
        }
        for path in &mut config.hosting.expose {
            *path = std::path::absolute(folder.join(&path))?;
        }
        Ok(config)
    }

    /// A config that is in no folder, and so can name none.
    #[cfg(any(test, fuzzing))]
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        Self::read(text, Catalogue::default(), None)
    }

    fn read(text: &str, mut catalogue: Catalogue, folder: Option<&Path>) -> anyhow::Result<Self> {
        let mut config: Self =
            toml::from_str(text).map_err(|error| match text.parse::<toml::Table>() {
                Ok(_) => anyhow!(error),
                Err(_) => anyhow!(
                    "{error}Put addresses, times and paths in single quotes, such as '30s'."
                ),
            })?;
        config.configured_games = game_tables::read(&config.games, text, &mut catalogue, folder)?;
        config.catalogue = catalogue;
        Ok(config)
    }

    /// The listeners that are not turned off.
    pub fn ports(&self) -> Vec<Port> {
        let mut ports: Vec<_> = Port::all()
            .filter(|port| self.listen.off.iter().all(|off| off.name != port.name))
            .collect();
        for ConfiguredGame { rules, port } in &self.configured_games {
            if let Some(port) = *port {
                ports.push(Port {
                    name: rules.game.name,
                    number: PortNumber::Fixed(port),
                    speaks: Speaks::Raw(rules.game),
                });
            }
        }
        ports
    }

    /// Whoever has turned the plain lobby off wants no plain way in.
    pub fn has_websocket(&self) -> bool {
        let has_lobby = self
            .listen
            .off
            .iter()
            .all(|off| !matches!(off.speaks, Speaks::Lobby));
        self.web.websocket.unwrap_or(has_lobby || self.web.https)
    }

    pub fn data(&self) -> &Path {
        self.data.as_deref().unwrap_or(Path::new(DEFAULT_DATA))
    }

    /// The rules of each game's public queue.
    pub fn public_rules(&self) -> Result<Vec<Arc<Rules>>, SettingError> {
        let rules_of = |&game: &&'static Game| match self
            .configured_games
            .iter()
            .find(|it| it.rules.game.name == game.name)
        {
            Some(configured) => Ok(configured.rules.clone()),
            None => Rules::new(game, Settings::default()).map(Arc::new),
        };
        self.catalogue.games().iter().map(rules_of).collect()
    }
}

impl Default for House {
    fn default() -> Self {
        let half_the_cores = std::thread::available_parallelism()
            .ok()
            .and_then(|cores| NonZeroUsize::new(cores.get() / 2));
        Self {
            after: Patience(Some(Duration::from_secs(30))),
            threads: half_the_cores.unwrap_or(NonZeroUsize::MIN),
        }
    }
}

impl Default for AccountRules {
    fn default() -> Self {
        Self {
            registration: true,
            guests: true,
        }
    }
}

impl Default for Chat {
    fn default() -> Self {
        Self {
            enabled: true,
            lines_per_minute: const { NonZeroU32::new(20).unwrap() },
        }
    }
}

impl FromStr for Patience {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "never" => Ok(Self(None)),
            text => matchline_protocol::parse_duration(text)
                .map(|duration| Self(Some(duration)))
                .map_err(
                    |_| "give a time with its unit, such as 500ms, 30s or 10m, or the word never",
                ),
        }
    }
}

impl TryFrom<String> for Patience {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_windows_saves_it_sets_a_games_public_rules() {
        let config =
            Config::parse("\u{feff}log.format = 'JSON'\r\n[games.Tankode]\r\nseats = 4 \r\ncharge = \"1/120\"\r\n")
                .unwrap();
        let rules = &config.public_rules().unwrap()[1];
        assert_eq!(
            (rules.seats, rules.public.value("charge")),
            (4, Some("1/120"))
        );
        assert!(matches!(config.log.format, LogFormat::Json));
    }

    #[test]
    fn each_mistake_names_its_line() {
        for (text, cause) in [
            ("[limits]\nroom = 1", "unknown field `room`"),
            ("[limits]\nidle = \"soon\"", "such as '30s'"),
            ("[limits]\ngrace = 15", "such as '30s'"),
            ("[listen]\nbind = 127.0.0.1", "single quotes"),
            ("[listen]\noff = [\"ftp\"]", "the listeners are lobby,"),
            ("\n[games.chess]", "there is no game"),
            ("[games.mafia]\nseats = 2", "from 6 to 24"),
            ("[games.mafia]\nround = 2", "there is no setting"),
            ("[games.mafia]\nseed = 2", "afresh"),
            ("[games.Mafia]\n[games.mafia]", "two tables"),
            ("[limits]\nunread_bytes = 1000", "at least 131072"),
            ("[limits]\nhandshake = '0s'", "above zero"),
        ] {
            let error = Config::parse(text).err().unwrap().to_string();
            assert!(error.contains("line 2") && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn the_example_loads_and_shows_the_defaults() {
        let example = Config::load(
            Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy/matchline.toml")),
            &[],
        )
        .unwrap();
        let default = Config::default();
        assert_eq!(
            (
                &example.limits,
                &example.house,
                &example.hosting,
                example.retention
            ),
            (
                &default.limits,
                &default.house,
                &default.hosting,
                default.retention
            )
        );
        assert_eq!(example.chat, default.chat);
        let public = |config: &Config| {
            config
                .public_rules()
                .unwrap()
                .iter()
                .map(|rules| rules.public.clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(public(&example), public(&default));
    }
}
