//! Works out all that the import of a class list changes, and the tokens that it gives out.

use std::collections::{HashMap, HashSet};

use matchline_protocol::{JoinLink, Name};
use serde::{Deserialize, Serialize};

use super::columns::{ColumnChoices, position_under};
use super::list::{ClassList, PassedOver};
use super::naming::{self, Place, Registered};
use crate::secret::{SecretHash, fresh_token, hash};
use crate::sheet::{Cell, Row, Sheet};
use crate::store::{Details, EarlierName, Person};

const TOKEN_COLUMNS: [&str; 4] = ["name", "display name", "token", "link"];

#[derive(Clone, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct ImportOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub columns: ColumnChoices,
    /// When in doubt, take a row and an existing account for one person
    #[arg(long)]
    pub same_people: bool,
    /// Only show what would happen
    #[arg(long)]
    pub dry_run: bool,
}

pub struct Enrolment {
    pub accounts: Vec<AccountChange>,
    pub report: ImportReport,
}

pub struct AccountChange {
    pub name: Name,
    /// Present if the account is new.
    pub token_hash: Option<SecretHash>,
    pub added_members: Vec<SecretHash>,
    pub removed_members: Vec<SecretHash>,
    /// Whether all its people have gone to other names.
    pub is_vacated: bool,
    pub details: Details,
}

#[derive(Serialize, Deserialize)]
pub struct ImportReport {
    /// Each purpose, with the headings of the columns that serve it.
    pub columns: Vec<(String, Vec<String>)>,
    pub passed_over: Vec<PassedOver>,
    pub placements: Vec<Placement>,
    /// The names that nobody has any more, and that are therefore banned.
    pub vacated: Vec<Name>,
    /// A row for each person who has a new token.
    pub tokens: Sheet,
}

#[derive(Serialize, Deserialize)]
pub struct Placement {
    pub line: u64,
    pub name: Name,
    pub display_name: Option<String>,
    /// The name under which the person has played so far, if any.
    pub earlier_name: Option<Name>,
}

impl Enrolment {
    /// Fails unless every row is good, and names the line of each mistake. Each new player gets
    /// `link` with her name and token in it.
    pub fn plan(
        bytes: &[u8],
        options: &ImportOptions,
        registered: &Registered,
        link: Option<&JoinLink>,
        unix_ms: i64,
    ) -> anyhow::Result<Self> {
        let (list, mistakes) = ClassList::parse(bytes, &options.columns)?;
        let places = naming::places(&list, registered, options.same_people, mistakes)?;
        let mut accounts = HashMap::new();
        for name in naming::touched(&places) {
            accounts.insert(name, AccountChange::new(name, registered.get(name)));
        }
        let mut tokens = Sheet::default();
        tokens.add_headings(TOKEN_COLUMNS);
        let mut placements = Vec::new();
        let mut leavers: HashMap<&Name, Vec<&Person>> = HashMap::new();
        let mut arrivals: HashMap<&Name, Vec<Person>> = HashMap::new();
        for (entry, place) in list.entries.iter().zip(&places) {
            let mut person = merged(&entry.person, place, &list, registered);
            let earlier_name = place.earlier.map(|(name, _)| name);
            if let Some((name, Some(earlier))) = place.earlier {
                leavers.entry(name).or_default().push(earlier);
            }
            if earlier_name != Some(&place.name)
                && let Some(account) = accounts.get_mut(&place.name)
            {
                person
                    .earlier_names
                    .extend(earlier_name.map(|name| EarlierName {
                        name: name.clone(),
                        joined_ms: person.joined_ms,
                        left_ms: unix_ms,
                    }));
                person.joined_ms = unix_ms;
                let token = account.admit(&mut person);
                tokens.add_headings(person.columns.iter().map(|(heading, _)| heading.as_str()));
                tokens
                    .rows
                    .push(token_row(&place.name, &person, &token, link));
            }
            placements.push(Placement {
                line: entry.line,
                name: place.name.clone(),
                display_name: person.display_name.clone(),
                earlier_name: earlier_name.cloned(),
            });
            arrivals.entry(&place.name).or_default().push(person);
        }
        for (name, account) in &mut accounts {
            let leavers = leavers.remove(name).unwrap_or_default();
            let before = registered.get(name).map_or(&[][..], |it| &it.people);
            account.settle(before, &leavers, arrivals.remove(name).unwrap_or_default());
        }
        let accounts: Vec<_> = accounts.into_values().collect();
        let vacated = accounts.iter().filter(|account| account.is_vacated);
        let mut vacated: Vec<_> = vacated.map(|account| account.name.clone()).collect();
        vacated.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        let report = ImportReport {
            columns: list.columns,
            passed_over: list.passed_over,
            placements,
            vacated,
            tokens,
        };
        Ok(Self { accounts, report })
    }
}

impl AccountChange {
    fn new(name: &Name, registered: Option<&Details>) -> Self {
        Self {
            name: name.clone(),
            // Nobody is told this token. One who plays alone gets another in its place.
            token_hash: registered.is_none().then(|| hash(&fresh_token())),
            added_members: Vec::new(),
            removed_members: Vec::new(),
            is_vacated: false,
            details: Details::default(),
        }
    }

    /// Returns the newcomer's token.
    fn admit(&mut self, person: &mut Person) -> String {
        let token = fresh_token();
        person.token_hash = person.team.as_ref().map(|_| hash(&token));
        match person.token_hash {
            Some(hash) => self.added_members.push(hash),
            None => self.token_hash = Some(hash(&token)),
        }
        token
    }

    /// All who were there before and are in the list are `leavers`. Those of them who stay are
    /// among the `arrivals` too.
    fn settle(&mut self, before: &[Person], leavers: &[&Person], mut arrivals: Vec<Person>) {
        let gone: HashSet<_> = leavers.iter().map(|&it| std::ptr::from_ref(it)).collect();
        let unlisted = before
            .iter()
            .filter(|&it| !gone.contains(&std::ptr::from_ref(it)));
        arrivals.extend(unlisted.cloned());
        let members: HashSet<_> = arrivals.iter().filter_map(|it| it.token_hash).collect();
        let earlier_members = leavers.iter().filter_map(|it| it.token_hash);
        self.removed_members = earlier_members.filter(|it| !members.contains(it)).collect();
        self.is_vacated = arrivals.is_empty();
        let first = arrivals.first();
        self.details.display_name =
            first.and_then(|it| it.team.clone().or(it.display_name.clone()));
        self.details.people = arrivals;
    }
}

/// What the list does not say of a person stays as it was.
fn merged(listed: &Person, place: &Place<'_>, list: &ClassList, registered: &Registered) -> Person {
    let Some((name, earlier)) = place.earlier else {
        return listed.clone();
    };
    let mut person = earlier.cloned().unwrap_or_else(|| Person {
        display_name: registered[name].display_name.clone(),
        ..Person::default()
    });
    person.email = listed.email.clone().or(person.email);
    let mut ids = listed.ids.clone();
    person
        .ids
        .retain(|(heading, _)| position_under(heading, &ids).is_none());
    ids.append(&mut person.ids);
    person.ids = ids;
    for (heading, cell) in &listed.columns {
        match position_under(heading, &person.columns) {
            Some(index) => person.columns[index].1.clone_from(cell),
            None => person.columns.push((heading.clone(), cell.clone())),
        }
    }
    if list.has_display_names {
        person.display_name.clone_from(&listed.display_name);
    }
    if list.has_teams {
        person.team.clone_from(&listed.team);
    }
    person
}

fn token_row(name: &Name, person: &Person, token: &str, link: Option<&JoinLink>) -> Row {
    let link = link.map(|link| {
        let own = JoinLink {
            name: Some(name.clone()),
            token: Some(token.into()),
            ..link.clone()
        };
        own.to_string()
    });
    let own = [
        name.as_str(),
        person.display_name.as_deref().unwrap_or_default(),
        token,
        link.as_deref().unwrap_or_default(),
    ];
    let own = TOKEN_COLUMNS.into_iter().zip(own);
    let kept = person
        .columns
        .iter()
        .map(|(heading, cell)| (heading.as_str(), cell.as_str()));
    own.chain(kept)
        .map(|(heading, cell)| (heading.into(), Cell::text(cell)))
        .collect()
}
