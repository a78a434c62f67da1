//! Tells whether two rows of class lists are the same person.

use std::collections::HashMap;

use super::columns::normalised;
use crate::store::Person;

/// `None` if they have nothing to compare. Ids decide, since addresses are given out again.
pub fn is_same_person(one: &Person, other: &Person) -> Option<bool> {
    let mut pairs = Vec::new();
    for (heading, id) in &one.ids {
        let is_alike = |(other, _): &&(String, String)| normalised(other) == normalised(heading);
        pairs.extend(
            other
                .ids
                .iter()
                .find(is_alike)
                .map(|(_, other)| (id, other)),
        );
    }
    if pairs.is_empty() {
        return Some(
            one.email
                .as_ref()?
                .eq_ignore_ascii_case(other.email.as_ref()?),
        );
    }
    Some(
        pairs
            .iter()
            .any(|(one, other)| comparable(one) == comparable(other)),
    )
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
