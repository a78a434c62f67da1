//! What an organiser can change about a server. `deploy/matchline.toml` explains every key.

mod game_tables;
mod hosting;
mod house;
mod limits;
mod listen;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use serde::Deserialize;

use crate::catalogue::Catalogue;
use crate::games::{Game, Rules, SettingError, Settings};
use crate::log::LogFormat;
use crate::store::Retention;
use game_tables::{ConfiguredGame, GameTables};
pub use hosting::Hosting;
pub use house::{DurationOrNever, HouseBots};
pub use limits::Limits;
pub use listen::{Listen, ListenerKind, Port, PortNumber, TLS_OFFSET};

pub const DEFAULT_DATA: &str = "matchline-data";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub data: Option<PathBuf>,
    pub listen: Listen,
    pub tls: Option<Tls>,
    pub web: Web,
    pub log: Log,
    pub house: HouseBots,
    pub accounts: AccountRules,
    pub chat: Chat,
    pub retention: Retention,
    pub limits: Limits,
    pub hosting: Hosting,
    games: GameTables,
    /// The tables of `games`, once they are checked.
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
    /// Whether the web port refuses plain HTTP.
    pub https: bool,
    /// Where people open the site, for the links that sign them in.
    pub address: Option<SiteAddress>,
    websocket: Option<bool>,
    /// The proxies whose `X-Forwarded-For` header is trusted, and behind which pongs show distance.
    pub proxies: Vec<IpAddr>,
}

/// It has no slash at its end.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct SiteAddress(pub String);

impl TryFrom<String> for SiteAddress {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let address = text.trim().trim_end_matches('/');
        let is_valid = address.parse::<hyper::Uri>().is_ok_and(|uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !address.contains(['?', '#'])
        });
        let advice = "write it as a browser shows it, such as 'https://games.example.org:7480'";
        is_valid.then(|| Self(address.into())).ok_or(advice)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub format: LogFormat,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccountRules {
    registration: bool,
    /// Whether anyone may play without a registered name.
    pub guests: bool,
    /// Whether nothing is shown, and nobody may play or register, before signing in.
    pub private: bool,
}

impl AccountRules {
    pub fn allows_registration(&self) -> bool {
        self.registration && !self.private
    }

    pub fn allows_guests(&self) -> bool {
        self.guests && !self.private
    }
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chat {
    pub enabled: bool,
    /// The limit for each connection. A challenge to a person counts as a line.
    pub lines_per_minute: NonZeroU32,
}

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
        config.resolve_paths(folder)?;
        Ok(config)
    }

    fn resolve_paths(&mut self, folder: &Path) -> std::io::Result<()> {
        if let Some(tls) = &mut self.tls {
            tls.certificate = folder.join(&tls.certificate);
            tls.key = folder.join(&tls.key);
        }
        if let Some(data) = &mut self.data {
            *data = folder.join(&data);
        }
        for path in &mut self.hosting.expose {
            *path = std::path::absolute(folder.join(&path))?;
        }
        Ok(())
    }

    /// Reads a config that has no file, and so cannot name a game's folder.
    #[cfg(any(test, fuzzing))]
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        Self::read(text, Catalogue::default(), None)
    }

    fn read(text: &str, mut catalogue: Catalogue, folder: Option<&Path>) -> anyhow::Result<Self> {
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let is_valid_toml = text.parse::<toml::Table>().is_ok();
            if is_valid_toml {
                anyhow!(error)
            } else {
                anyhow!("{error}Put addresses, times and paths in single quotes, such as '30s'.")
            }
        })?;
        config.configured_games = game_tables::read(&config.games, text, &mut catalogue, folder)?;
        config.catalogue = catalogue;
        Ok(config)
    }

    /// Has every game from a folder run in a copy, inside the data folder, which must exist.
    pub fn copy_game_folders(&mut self) -> anyhow::Result<()> {
        let data = self.data().to_owned();
        self.catalogue.copy_folders_into(&data)?;
        for ConfiguredGame { rules, .. } in &mut self.configured_games {
            let game = self.catalogue.find(rules.game.name)?;
            *rules = Arc::new(Rules::new(game, rules.public.clone())?);
        }
        Ok(())
    }

    /// The listeners that are not turned off.
    pub fn ports(&self) -> Vec<Port> {
        let mut ports = Port::all();
        ports.retain(|port| self.listen.off.iter().all(|off| off.name != port.name));
        for ConfiguredGame { rules, port } in &self.configured_games {
            if let Some(port) = *port {
                ports.push(Port {
                    name: rules.game.name,
                    number: PortNumber::Fixed(port),
                    kind: ListenerKind::Raw(rules.game),
                });
            }
        }
        ports
    }

    /// By default the WebSocket is off if it would be the only unencrypted way into the lobby.
    pub fn has_websocket(&self) -> bool {
        let is_lobby = |port: &Port| matches!(port.kind, ListenerKind::Lobby);
        let has_lobby = !self.listen.off.iter().any(is_lobby);
        self.web.websocket.unwrap_or(has_lobby || self.web.https)
    }

    pub fn data(&self) -> &Path {
        self.data.as_deref().unwrap_or(Path::new(DEFAULT_DATA))
    }

    /// The rules of each game's public queue.
    pub fn public_rules(&self) -> Result<Vec<Arc<Rules>>, SettingError> {
        let games = self.catalogue.games();
        games.iter().map(|game| self.queue_rules(game)).collect()
    }

    pub fn queue_rules(&self, game: &'static Game) -> Result<Arc<Rules>, SettingError> {
        for configured in &self.configured_games {
            if configured.rules.game.name == game.name {
                return Ok(configured.rules.clone());
            }
        }
        Rules::shared(game, Settings::default())
    }

    /// The settings in which the public queue differs from the game's defaults.
    pub fn queue_changes(&self, game: &'static Game) -> Result<Settings, SettingError> {
        let defaults = Rules::shared(game, Settings::default())?;
        let mut changes = Settings::default();
        for (key, value) in self.queue_rules(game)?.public.iter() {
            if defaults.public.value(key) != Some(value) {
                changes.set(key, value);
            }
        }
        Ok(changes)
    }
}

impl Default for AccountRules {
    fn default() -> Self {
        Self {
            registration: true,
            guests: true,
            private: false,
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
