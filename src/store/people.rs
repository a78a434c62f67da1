//! The people behind the players' names. Every read takes the viewer who is to see it.

use std::collections::{BTreeMap, HashMap};

use matchline_protocol::Name;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use super::sql::execute;
use crate::access::Viewer;
use crate::secret::SecretHash;

/// One row of a class list. Databases hold this as JSON, so fields may be added but never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub display_name: Option<String>,
    pub email: Option<String>,
    /// Each with the heading of its column, the most telling first.
    pub ids: Vec<(String, String)>,
    pub team: Option<String>,
    /// The cells by which a course system knows the person, each with its heading, as they came.
    pub columns: Vec<(String, String)>,
    /// Of the token that a team's member has of its own.
    pub token_hash: Option<SecretHash>,
    /// The Unix time of the import that gave the person this name, or 0 if it was theirs before.
    pub joined_ms: i64,
    /// The oldest first.
    pub earlier_names: Vec<EarlierName>,
}

/// A name under which a person played, between two Unix times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlierName {
    pub name: Name,
    pub joined_ms: i64,
    pub left_ms: i64,
}

/// All that is known of those who play under one name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub display_name: Option<String>,
    pub people: Vec<Person>,
}

/// Each display name, keyed by the player's name in lower case.
#[derive(Default, Serialize)]
pub struct DisplayNames(BTreeMap<String, String>);

impl Person {
    pub fn id(&self) -> Option<&str> {
        self.ids.first().map(|(_, id)| id.as_str())
    }
}

impl DisplayNames {
    pub fn of(&self, player: &Name) -> Option<&str> {
        self.0
            .get(&player.as_str().to_ascii_lowercase())
            .map(String::as_str)
    }
}

pub fn write(db: &Connection, player: &Name, details: &Details) -> anyhow::Result<()> {
    let player = player.as_str();
    match &details.display_name {
        Some(name) => execute(
            db,
            "REPLACE INTO display_names VALUES (?, ?)",
            [player, name],
        )?,
        None => execute(db, "DELETE FROM display_names WHERE player = ?", [player])?,
    };
    let people = serde_json::to_string(&details.people)?;
    execute(db, "REPLACE INTO people VALUES (?, ?)", [player, &people])?;
    Ok(())
}

impl Reader {
    pub fn display_names(&self, viewer: &Viewer) -> anyhow::Result<DisplayNames> {
        let mut pairs = self.all_display_names()?;
        pairs.retain(|(player, _)| viewer.sees_display_name_of(player));
        let by_key = |(player, name): (Name, String)| (player.as_str().to_ascii_lowercase(), name);
        Ok(DisplayNames(pairs.into_iter().map(by_key).collect()))
    }

    pub fn display_name(&self, player: &Name, viewer: &Viewer) -> anyhow::Result<Option<String>> {
        if !viewer.sees_display_name_of(player) {
            return Ok(None);
        }
        let sql = "SELECT display_name FROM display_names WHERE player = ?";
        self.row(sql, [player.as_str()], |row| Ok(row.get(0)?))
    }

    pub fn people_of(&self, player: &Name, viewer: &Viewer) -> anyhow::Result<Vec<Person>> {
        if !viewer.sees_details_of(player) {
            return Ok(Vec::new());
        }
        let sql = "SELECT people FROM people WHERE player = ?";
        let people = self.row(sql, [player.as_str()], |row| {
            Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?)
        })?;
        let mut people: Vec<Person> = people.unwrap_or_default();
        if !viewer.sees_ids_among(people.len()) {
            for person in &mut people {
                *person = Person {
                    display_name: person.display_name.take(),
                    ..Person::default()
                };
            }
        }
        Ok(people)
    }

    /// Of each player who has been in a class list.
    pub fn class(&self, viewer: &Viewer) -> anyhow::Result<HashMap<Name, Details>> {
        viewer.ensure_staff()?;
        let mut class: HashMap<Name, Details> = HashMap::new();
        for (player, display_name) in self.all_display_names()? {
            class.entry(player).or_default().display_name = Some(display_name);
        }
        self.rows("SELECT player, people FROM people", [], |row| {
            let (player, people): (String, String) = row.try_into()?;
            class.entry(player.parse()?).or_default().people = serde_json::from_str(&people)?;
            Ok(())
        })?;
        Ok(class)
    }

    pub fn publishes_display_names(&self) -> anyhow::Result<bool> {
        let sql = "SELECT publishes_display_names FROM server";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }

    fn all_display_names(&self) -> anyhow::Result<Vec<(Name, String)>> {
        self.rows(
            "SELECT player, display_name FROM display_names",
            [],
            |row| Ok((row.get_ref(0)?.as_str()?.parse()?, row.get(1)?)),
        )
    }
}
