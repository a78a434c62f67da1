//! The registered players, as staff see them.

use matchline_protocol::Name;
use serde::Serialize;

use crate::access::{Role, Viewer};
use crate::store::{Person, Reader};

#[derive(Serialize)]
pub struct ListedPlayer {
    pub name: Name,
    pub display_name: Option<String>,
    pub banned: bool,
    pub role: Role,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub baseline: bool,
    /// One, or a team's members, or none for a player who was in no class list.
    pub people: Vec<ListedPerson>,
}

#[derive(Serialize)]
pub struct ListedPerson {
    pub display_name: Option<String>,
    pub id: Option<String>,
    pub email: Option<String>,
}

impl From<Person> for ListedPerson {
    fn from(person: Person) -> Self {
        Self {
            id: person.id().map(Into::into),
            display_name: person.display_name,
            email: person.email,
        }
    }
}

/// In alphabetical order.
pub fn players(reader: &Reader, viewer: &Viewer) -> anyhow::Result<Vec<ListedPlayer>> {
    let mut class = reader.class(viewer)?;
    let bots = reader.hosted_bots()?;
    let mut players = Vec::new();
    for account in reader.accounts()?.into_iter().filter(|it| it.has_holder()) {
        let details = class.remove(&account.name).unwrap_or_default();
        players.push(ListedPlayer {
            baseline: bots.is_baseline(&account.name),
            name: account.name,
            display_name: details.display_name,
            banned: account.banned,
            role: account.role,
            people: details.people.into_iter().map(Into::into).collect(),
        });
    }
    Ok(players)
}
