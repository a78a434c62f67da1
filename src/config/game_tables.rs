//! The `[games.NAME]` tables: where a game comes from, and the settings of its public queue.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use toml::Spanned;

use crate::catalogue::Catalogue;
use crate::games::{Game, Rules, SettingError, Settings, built_in};

pub type GameTables = BTreeMap<Spanned<String>, BTreeMap<String, Spanned<toml::Value>>>;

pub struct ConfiguredGame {
    pub rules: Arc<Rules>,
    /// A raw port, for a game that has none by itself.
    pub port: Option<u16>,
}

/// One table, with the file's text for naming lines.
struct GameTable<'a> {
    text: &'a str,
    name: &'a Spanned<String>,
    entries: &'a BTreeMap<String, Spanned<toml::Value>>,
}

/// Adds the folders that the tables name to the catalogue. They are relative to `base`.
pub fn read(
    tables: &GameTables,
    text: &str,
    catalogue: &mut Catalogue,
    base: Option<&Path>,
) -> anyhow::Result<Vec<ConfiguredGame>> {
    let mut games: Vec<ConfiguredGame> = Vec::new();
    for (name, entries) in tables {
        let table = GameTable {
            text,
            name,
            entries,
        };
        let game = table.game(catalogue, base)?;
        if games.iter().any(|other| other.rules.game.name == game.name) {
            return Err(table.error("", format!("{} has two tables; merge them", game.name)));
        }
        games.push(ConfiguredGame {
            rules: Arc::new(table.rules(game)?),
            port: table.port(game)?,
        });
    }
    Ok(games)
}

impl GameTable<'_> {
    /// On the line of `key`, or of the table's name if it has no such key.
    fn error(&self, key: &str, why: impl Display) -> anyhow::Error {
        let start = self
            .entries
            .get(key)
            .map_or(self.name.span(), Spanned::span)
            .start;
        anyhow!("line {}: {why:#}", self.text[..start].split('\n').count())
    }

    fn game(
        &self,
        catalogue: &mut Catalogue,
        base: Option<&Path>,
    ) -> anyhow::Result<&'static Game> {
        let name = self.name.as_ref();
        let Some(folder) = self.entries.get("folder") else {
            let advice = "For a game from a folder, add folder = 'DIR'";
            return catalogue
                .find(name)
                .map_err(|why| self.error("", format!("{why}. {advice}")));
        };
        let folder = base
            .zip(folder.as_ref().as_str())
            .map(|(base, folder)| base.join(folder));
        let folder = folder
            .ok_or_else(|| self.error("folder", "give the folder's path in single quotes"))?;
        let game = catalogue
            .add_folder(&folder)
            .map_err(|why| self.error("folder", why))?;
        if !game.name.eq_ignore_ascii_case(name) {
            return Err(self.error(
                "",
                format!(
                    "that folder's game is {0}; name the table [games.{0}]",
                    game.name
                ),
            ));
        }
        Ok(game)
    }

    fn port(&self, game: &Game) -> anyhow::Result<Option<u16>> {
        let Some(port) = self.entries.get("port") else {
            return Ok(None);
        };
        if built_in(game.name).is_some() {
            return Err(self.error(
                "port",
                "a built-in game's port follows from listen.port; remove this one",
            ));
        }
        let number = port
            .as_ref()
            .as_integer()
            .and_then(|number| number.try_into().ok());
        number
            .map(Some)
            .ok_or_else(|| self.error("port", "give a number up to 65535"))
    }

    fn rules(&self, game: &'static Game) -> anyhow::Result<Rules> {
        let mut settings = Settings::default();
        for (key, value) in self
            .entries
            .iter()
            .filter(|(key, _)| !matches!(key.as_str(), "folder" | "port"))
        {
            let text = value
                .as_ref()
                .as_str()
                .map_or_else(|| value.as_ref().to_string(), Into::into);
            let setting =
                Settings::parse([format!("{key}={text}")]).map_err(|why| self.error(key, why))?;
            settings = settings.overlaid(&setting);
        }
        let rules = Rules::new(game, settings).map_err(|why| match &why {
            SettingError::Unknown { key, .. } => self.error(key, &why),
            SettingError::Value { key, .. } => self.error(key, &why),
            _ => self.error("", &why),
        })?;
        if let Some((key, _)) = rules.secret.iter().next() {
            return Err(self.error(
                key,
                format!("public matches draw their {key} afresh; remove it"),
            ));
        }
        Ok(rules)
    }
}
