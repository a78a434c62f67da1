//! Who stood behind each name in a tournament, whatever the class lists have changed since.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::store::{Details, Person};

/// The people who have one name.
#[derive(Default)]
pub struct Members {
    /// Those who had the name when it counted.
    pub in_time: Vec<Person>,
    /// Those who had no name then, and have this one now.
    pub newcomers: Vec<Person>,
}

/// `deadline_ms` is the tournament's, and `last_chance_ms` gives the time up to which one could join
/// a name that had more time. Each person is listed once.
pub fn members_as_of(
    class: HashMap<Name, Details>,
    deadline_ms: i64,
    last_chance_ms: impl Fn(&Name) -> i64,
) -> HashMap<Name, Members> {
    let mut members: HashMap<Name, Members> = HashMap::new();
    let mut class = Vec::from_iter(class);
    class.sort_by(|(one, _), (other, _)| one.as_str().cmp(other.as_str()));
    for (present_name, details) in class {
        for person in people(details) {
            let earlier = person.earlier_names.iter().rev();
            let earlier = earlier
                .filter(|earlier| earlier.left_ms > deadline_ms)
                .map(|earlier| (&earlier.name, earlier.joined_ms));
            let name_then = std::iter::once((&present_name, person.joined_ms))
                .chain(earlier)
                .find(|&(name, joined_ms)| joined_ms <= deadline_ms.max(last_chance_ms(name)))
                .map(|(name, _)| name.clone());
            match name_then {
                Some(name) => members.entry(name).or_default().in_time.push(person),
                None => {
                    let of_name = members.entry(present_name.clone()).or_default();
                    of_name.newcomers.push(person);
                }
            }
        }
    }
    members
}

/// A player who has only a display name counts as one person.
fn people(details: Details) -> Vec<Person> {
    if !details.people.is_empty() || details.display_name.is_none() {
        return details.people;
    }
    vec![Person {
        display_name: details.display_name,
        ..Person::default()
    }]
}
