//! Tells whether two rows of class lists are the same person.

use std::collections::HashMap;

use super::columns::{normalised, position_under};
use crate::store::Person;

/// `None` if they have nothing to compare. Ids decide, since addresses are given out again.
pub fn is_same_person(one: &Person, other: &Person) -> Option<bool> {
    let ids = compared_ids(one, other);
    if ids.is_empty() {
        return has_same_address(one, other);
    }
    Some(ids.iter().any(|&(_, is_equal)| is_equal))
}

/// Of two who share an id: its heading, if the rest suggests that they are two people all the same,
/// as when the column only numbers the rows. `has_same_name` is about their names as players.
pub fn doubtful_id<'a>(
    one: &'a Person,
    other: &Person,
    has_same_name: Option<bool>,
) -> Option<&'a str> {
    let ids = compared_ids(one, other);
    let first_equal = ids.iter().position(|&(_, is_equal)| is_equal)?;
    let display_names = one.display_name.as_ref().zip(other.display_name.as_ref());
    let signs = [
        has_same_name,
        has_same_address(one, other),
        display_names.map(|(one, other)| normalised(one) == normalised(other)),
    ];
    let all_differ = signs.contains(&Some(false)) && !signs.contains(&Some(true));
    (first_equal > 0 || all_differ).then_some(ids[first_equal].0)
}

/// For each kind of id that both have, the most telling first: its heading, and whether it is equal.
fn compared_ids<'a>(one: &'a Person, other: &Person) -> Vec<(&'a str, bool)> {
    let compare = |(heading, id): &'a (String, String)| {
        let (_, other_id) = &other.ids[position_under(heading, &other.ids)?];
        Some((heading.as_str(), comparable(id) == comparable(other_id)))
    };
    one.ids.iter().filter_map(compare).collect()
}

fn has_same_address(one: &Person, other: &Person) -> Option<bool> {
    let (one, other) = (one.email.as_ref()?, other.email.as_ref()?);
    Some(one.eq_ignore_ascii_case(other))
}

pub fn has_identity(person: &Person) -> bool {
    person.email.is_some() || !person.ids.is_empty()
}

/// A spreadsheet drops an id's leading zeros when it saves the list again.
fn comparable(id: &str) -> String {
    id.trim_start_matches('0').to_lowercase()
}

/// Finds people again by their ids, and perhaps by their addresses.
pub struct PersonIndex<'a, T> {
    by_key: HashMap<(String, String), (&'a Person, T)>,
    uses_addresses: bool,
}

impl<'a, T: Copy> PersonIndex<'a, T> {
    pub fn new(uses_addresses: bool) -> Self {
        Self {
            by_key: HashMap::new(),
            uses_addresses,
        }
    }

    pub fn add(&mut self, person: &'a Person, value: T) {
        for key in self.keys(person) {
            self.by_key.insert(key, (person, value));
        }
    }

    pub fn find(&self, person: &Person) -> Option<(&'a Person, T)> {
        let keys = self.keys(person);
        let mut found = keys.iter().filter_map(|key| self.by_key.get(key).copied());
        found.find(|(other, _)| is_same_person(person, other) == Some(true))
    }

    fn keys(&self, person: &Person) -> Vec<(String, String)> {
        let ids = person.ids.iter();
        let ids = ids.map(|(heading, id)| (normalised(heading), comparable(id)));
        let address = person.email.iter().filter(|_| self.uses_addresses);
        ids.chain(address.map(|it| ("@".into(), it.to_lowercase())))
            .collect()
    }
}
