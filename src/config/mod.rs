//! What an organiser can change about a server. `deploy/matchline.toml` explains every key.

mod limits;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use toml::Spanned;

use crate::games::{self, GAMES, Game, Rules, SettingError, Settings};
use crate::log::LogFormat;
use crate::store::Retention;
use limits::Limits;

/// Under this name serde does not take it for something borrowed from the file.
type Word = &'static str;

pub const DEFAULT_DATA: &str = "matchline-data";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub data: Option<PathBuf>,
    pub listen: Listen,
    pub tls: Option<Tls>,
    pub log: Log,
    pub house: House,
    pub accounts: Accounts,
    pub retention: Retention,
    pub limits: Limits,
    games: BTreeMap<Spanned<String>, BTreeMap<String, Spanned<toml::Value>>>,
    /// What `games` comes to.
    #[serde(skip)]
    public_rules: Vec<Arc<Rules>>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Listen {
    pub bind: IpAddr,
    /// The lobby's port, from which the others follow.
    pub port: u16,
    pub off: Vec<Port>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Port {
    pub name: Word,
    /// From the lobby's.
    pub offset: u16,
    pub speaks: Speaks,
}

#[derive(Clone, Copy)]
pub enum Speaks {
    Lobby,
    Raw(&'static Game),
    Tls,
    Web,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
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
pub struct Accounts {
    pub registration: bool,
}

/// A wait that may be endless.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Patience(pub Option<Duration>);

impl Config {
    /// Paths in the file are relative to the file.
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let text =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {} as UTF-8 text", path.display()))?;
        let mut config = Self::parse(&text).with_context(|| format!("in {}", path.display()))?;
        let folder = path.parent().unwrap_or(path);
        let certificates = config.tls.iter_mut().flat_map(|tls| [&mut tls.certificate, &mut tls.key]);
        certificates.chain(&mut config.data).for_each(|path| *path = folder.join(&path));
        Ok(config)
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut config: Self = toml::from_str(text).map_err(|error| match text.parse::<toml::Table>() {
            Ok(_) => anyhow!(error),
            Err(_) => anyhow!("{error}Put addresses, times and paths in single quotes, such as '30s'."),
        })?;
        let at =
            |offset: usize, why: &dyn std::fmt::Display| anyhow!("line {}: {why}", text[..offset].split('\n').count());
        for (name, table) in &config.games {
            let game = games::find(name.as_ref()).map_err(|why| at(name.span().start, &why))?;
            if config.public_rules.iter().any(|rules| rules.game.name == game.name) {
                return Err(at(name.span().start, &format!("{} has two tables; merge them", game.name)));
            }
            let at_key = |key: &str, why: &dyn std::fmt::Display| {
                at(table.get(key).map_or(name.span(), Spanned::span).start, why)
            };
            let mut settings = Settings::default();
            for (key, value) in table {
                let text = value.as_ref().as_str().map_or_else(|| value.as_ref().to_string(), Into::into);
                settings =
                    settings.overlaid(&Settings::parse([format!("{key}={text}")]).map_err(|why| at_key(key, &why))?);
            }
            let rules = Rules::new(game, settings).map_err(|why| match &why {
                SettingError::Unknown { key, .. } => at_key(key, &why),
                SettingError::Value { key, .. } => at_key(key, &why),
                _ => at(name.span().start, &why),
            })?;
            if let Some((key, _)) = rules.secret.iter().next() {
                return Err(at_key(key, &format!("public matches draw their {key} afresh; remove it")));
            }
            config.public_rules.push(Arc::new(rules));
        }
        Ok(config)
    }

    pub fn data(&self) -> &Path {
        self.data.as_deref().unwrap_or(Path::new(DEFAULT_DATA))
    }

    /// The rules of each game's public queue.
    pub fn public_rules(&self) -> Result<Vec<Arc<Rules>>, SettingError> {
        let configured = |game: &str| self.public_rules.iter().find(|rules| rules.game.name == game).cloned();
        GAMES
            .iter()
            .map(|game| configured(game.name).map_or_else(|| Rules::new(game, Settings::default()).map(Arc::new), Ok))
            .collect()
    }
}

impl Port {
    pub fn all() -> impl Iterator<Item = Self> {
        let raw = GAMES.iter().zip(1..).map(|(&game, offset)| (game.name, offset, Speaks::Raw(game)));
        let all = [("lobby", 0, Speaks::Lobby)]
            .into_iter()
            .chain(raw)
            .chain([("tls", 43, Speaks::Tls), ("web", 80, Speaks::Web)]);
        all.map(|(name, offset, speaks)| Self { name, offset, speaks })
    }
}

impl TryFrom<String> for Port {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let names = || Self::all().map(|port| port.name).collect::<Vec<_>>().join(", ");
        Self::all()
            .find(|port| port.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| format!("the listeners are {}", names()))
    }
}

impl Default for Listen {
    fn default() -> Self {
        Self { bind: Ipv4Addr::LOCALHOST.into(), port: 7400, off: Vec::new() }
    }
}

impl Default for House {
    fn default() -> Self {
        let half_the_cores =
            std::thread::available_parallelism().ok().and_then(|cores| NonZeroUsize::new(cores.get() / 2));
        Self { after: Patience(Some(Duration::from_secs(30))), threads: half_the_cores.unwrap_or(NonZeroUsize::MIN) }
    }
}

impl Default for Accounts {
    fn default() -> Self {
        Self { registration: true }
    }
}

impl FromStr for Patience {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "never" => Ok(Self(None)),
            text => humantime::parse_duration(text)
                .map(|duration| Self(Some(duration)))
                .map_err(|_| "give a time with its unit, such as 500ms, 30s or 10m, or the word never"),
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
        assert_eq!((rules.seats, rules.public.value("charge")), (4, Some("1/120")));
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
        let example = Config::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy/matchline.toml")).unwrap();
        let default = Config::default();
        assert_eq!(
            (&example.limits, &example.house, example.retention),
            (&default.limits, &default.house, default.retention)
        );
        let public = |config: &Config| {
            config.public_rules().unwrap().iter().map(|rules| rules.public.clone()).collect::<Vec<_>>()
        };
        assert_eq!(public(&example), public(&default));
    }
}
