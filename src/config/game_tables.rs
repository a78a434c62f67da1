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
    /// The raw port of a game from a folder. A built-in game's port follows from the lobby's.
    pub port: Option<u16>,
}

/// One table, with the file's text for naming lines.
struct GameTable<'a> {
    text: &'a str,
    name: &'a Spanned<String>,
    entries: &'a BTreeMap<String, Spanned<toml::Value>>,
}

/// Reads every table, and adds the folders that they name to the catalogue. Folders are relative to
/// `base`.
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
            let why = format!("{} has two tables; merge them", game.name);
            return Err(table.table_error(why));
        }
        games.push(ConfiguredGame {
            rules: Arc::new(table.rules(game)?),
            port: table.port(game)?,
        });
    }
    Ok(games)
}

impl GameTable<'_> {
    /// An error that names the line of `key`, or the table's first line if it has no such key.
    fn error(&self, key: &str, why: impl Display) -> anyhow::Error {
        match self.entries.get(key) {
            Some(value) => self.error_at(value.span().start, why),
            None => self.table_error(why),
        }
    }

    /// An error that names the table's first line.
    fn table_error(&self, why: impl Display) -> anyhow::Error {
        self.error_at(self.name.span().start, why)
    }

    fn error_at(&self, offset: usize, why: impl Display) -> anyhow::Error {
        let line = self.text[..offset].split('\n').count();
        anyhow!("line {line}: {why:#}")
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
                .map_err(|why| self.table_error(format!("{why}. {advice}")));
        };
        let (Some(base), Some(folder)) = (base, folder.as_ref().as_str()) else {
            return Err(self.error("folder", "give the folder's path in single quotes"));
        };
        let game = catalogue
            .add_folder(&base.join(folder))
            .map_err(|why| self.error("folder", why))?;
        if !game.name.eq_ignore_ascii_case(name) {
            let name = game.name;
            let why = format!("that folder's game is {name}; name the table [games.{name}]");
            return Err(self.table_error(why));
        }
        Ok(game)
    }

    fn port(&self, game: &Game) -> anyhow::Result<Option<u16>> {
        let Some(port) = self.entries.get("port") else {
            return Ok(None);
        };
        if built_in(game.name).is_some() {
            let why = "a built-in game's port follows from listen.port; remove this one";
            return Err(self.error("port", why));
        }
        match port.as_ref().as_integer().map(u16::try_from) {
            Some(Ok(number)) => Ok(Some(number)),
            _ => Err(self.error("port", "give a number up to 65535")),
        }
    }

    fn rules(&self, game: &'static Game) -> anyhow::Result<Rules> {
        let mut settings = Settings::default();
        for (key, value) in self.entries {
            if key == "folder" || key == "port" {
                continue;
            }
            let text = match value.as_ref() {
                toml::Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let setting =
                Settings::parse([format!("{key}={text}")]).map_err(|why| self.error(key, why))?;
            settings = settings.overlaid(&setting);
        }
        let rules = Rules::new(game, settings).map_err(|why| match &why {
            SettingError::Unknown { key, .. } => self.error(key, &why),
            SettingError::Value { key, .. } => self.error(key, &why),
            _ => self.table_error(&why),
        })?;
        if let Some((key, _)) = rules.secret.iter().next() {
            let why = format!("public matches draw their {key} afresh; remove it");
            return Err(self.error(key, why));
        }
        Ok(rules)
    }
}
