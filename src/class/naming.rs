//! Decides under which name each person of a class list plays. Nobody gets another's account.

use std::collections::{HashMap, HashSet};

use anyhow::{bail, ensure};
use matchline_protocol::{Name, quote};

use super::identity::{PersonIndex, doubtful_id, has_identity, is_same_person};
use super::list::{ClassList, Entry, Mistakes, name_from};
use crate::store::{Details, Person};

/// Every registered name, with what is known of it.
pub type Registered = HashMap<Name, Details>;

/// Where a person is to be.
pub struct Place<'a> {
    pub name: Name,
    /// The account that the person has now, and what it knows of them.
    pub earlier: Option<(&'a Name, Option<&'a Person>)>,
}

struct Naming<'a> {
    list: &'a ClassList,
    registered: &'a Registered,
    /// The organiser has said that, in doubt, an account is that of the person in the row.
    trusts_names: bool,
    /// The names that are given out, each with the first entry that has it.
    claimed: HashMap<Name, &'a Entry>,
    /// By each team's text in lower case.
    teams: HashMap<String, Name>,
    /// For each wanted name, the last number that was appended to it.
    numbers: HashMap<Name, usize>,
}

/// Gives a place for each entry, in order. `mistakes` are those that the list already has.
pub fn places<'a>(
    list: &'a ClassList,
    registered: &'a Registered,
    trusts_names: bool,
    mut mistakes: Mistakes,
) -> anyhow::Result<Vec<Place<'a>>> {
    // A list that gives the names itself may well have one address for several of them.
    let mut known = PersonIndex::new(!list.has_exact_names);
    let mut listed = PersonIndex::new(!list.has_exact_names);
    for (name, details) in registered {
        details
            .people
            .iter()
            .for_each(|person| known.add(person, name));
    }
    let mut naming = Naming {
        list,
        registered,
        trusts_names,
        claimed: HashMap::new(),
        teams: HashMap::new(),
        numbers: HashMap::new(),
    };
    // Those who stay where they are come first, so that no newcomer is given their names.
    let mut found = Vec::new();
    for entry in &list.entries {
        if let Some((_, line)) = listed.find(&entry.person) {
            mistakes.add(
                entry.line,
                format!("this person is on line {line} too; keep one"),
            );
        }
        listed.add(&entry.person, entry.line);
        let earlier = known.find(&entry.person);
        if let Some((person, name)) = earlier.filter(|_| !trusts_names)
            && let Err(why) = check_found(entry, person, name)
        {
            mistakes.add(entry.line, why);
        }
        let stays = earlier.is_some_and(|(person, name)| naming.keep(entry, person, name));
        found.push((earlier.map(|(person, name)| (name, Some(person))), stays));
    }
    let mut places = Vec::new();
    for (entry, (earlier, stays)) in list.entries.iter().zip(found) {
        let place = match earlier {
            Some((name, _)) if stays => Ok(Place {
                name: name.clone(),
                earlier,
            }),
            _ => naming.place(entry, earlier),
        };
        match place {
            Ok(place) => places.push(place),
            Err(why) => mistakes.add(entry.line, why),
        }
    }
    mistakes.ensure_none()?;
    Ok(places)
}

/// Fails if the known person, who plays under `name`, may have no more than a number in common with
/// the entry.
fn check_found(entry: &Entry, known: &Person, name: &Name) -> anyhow::Result<()> {
    let number = name
        .as_str()
        .rsplit('-')
        .next()
        .and_then(|it| it.parse().ok());
    let numbered = number.map(|number| Name::resembling(entry.name.as_str(), number));
    let is_alike = entry.name == *name || numbered.as_ref() == Some(name);
    let has_same_name = known.team.is_none().then_some(is_alike);
    if let Some(heading) = doubtful_id(&entry.person, known, has_same_name) {
        bail!(
            "{name} has this {heading} too, but seems to be someone else. If they are one person, \
             add --same-people; if not, correct or delete that column, or use a new data folder"
        );
    }
    Ok(())
}

impl<'a> Naming<'a> {
    /// Returns whether a known person stays under the same name, and if so claims it.
    fn keep(&mut self, entry: &'a Entry, known: &Person, name: &Name) -> bool {
        let team_of = |person: &Person| person.team.as_ref().map(|team| team.to_lowercase());
        if self.list.has_teams && team_of(known) != team_of(&entry.person) {
            return false;
        }
        self.claimed.entry(name.clone()).or_insert(entry);
        self.teams
            .extend(team_of(known).map(|team| (team, name.clone())));
        true
    }

    fn place(
        &mut self,
        entry: &'a Entry,
        earlier: Option<(&'a Name, Option<&'a Person>)>,
    ) -> anyhow::Result<Place<'a>> {
        let name = match &entry.person.team {
            Some(team) => self.team_name(entry, team)?,
            None if earlier.is_some() => self.free_name(&entry.name),
            None => return self.place_alone(entry),
        };
        self.claimed.entry(name.clone()).or_insert(entry);
        Ok(Place { name, earlier })
    }

    fn team_name(&mut self, entry: &Entry, team: &str) -> anyhow::Result<Name> {
        ensure!(
            has_identity(&entry.person),
            "a team's member needs an id or an address, by which to be known again; add a column"
        );
        if let Some(name) = self.teams.get(&team.to_lowercase()) {
            return Ok(name.clone());
        }
        let mut name = name_from(team)?;
        if self.claimed.contains_key(&name) {
            name = self.free_name(&name);
        }
        ensure!(
            !self.registered.contains_key(&name),
            "{name} is taken, and none of its people is in {} here. Import the whole team, or give \
             it another name, or run `matchline player erase {name}`",
            quote(team)
        );
        self.teams.insert(team.to_lowercase(), name.clone());
        Ok(name)
    }

    fn place_alone(&mut self, entry: &'a Entry) -> anyhow::Result<Place<'a>> {
        let mut name = entry.name.clone();
        if let Some(first) = self.claimed.get(&name) {
            let are_two = is_same_person(&first.person, &entry.person) == Some(false);
            // Whoever gets a number must be known again by something other than the name.
            let can_get_number = if self.list.has_exact_names {
                are_two && entry.person.id().is_some()
            } else {
                has_identity(&entry.person)
            };
            ensure!(
                can_get_number,
                "{name} is on line {} too; keep one, or give each an id",
                first.line
            );
            name = self.free_name(&name);
        }
        self.claimed.insert(name.clone(), entry);
        let Some((name, details)) = self.registered.get_key_value(&name) else {
            let earlier = None;
            return Ok(Place { name, earlier });
        };
        self.check_holder(entry, name, details)?;
        Ok(Place {
            name: name.clone(),
            earlier: Some((name, details.people.first())),
        })
    }

    /// Fails unless the account is this person's.
    fn check_holder(&self, entry: &Entry, name: &Name, details: &Details) -> anyhow::Result<()> {
        let new = &entry.person;
        let unknown = Person::default();
        let old = details.people.first().unwrap_or(&unknown);
        let is_same = is_same_person(old, new).filter(|_| old.team.is_none());
        if is_same == Some(false) || old.team.is_some() {
            bail!(
                "{name} belongs to someone else, with another id or address. Give this person \
                 another name, or run `matchline player erase {name}`, or use a new data folder"
            );
        }
        let is_renamed = new.display_name.is_some() && new.display_name != details.display_name;
        let is_in_doubt = has_identity(new) || (has_identity(old) && is_renamed);
        ensure!(
            is_same.is_some() || !is_in_doubt || self.trusts_names,
            "{name} is registered, and nothing shows whether to this person. If it is, add \
             --same-people; if not, run `matchline player erase {name}`"
        );
        Ok(())
    }

    /// The name itself, or that with a number, which nobody has.
    fn free_name(&mut self, wanted: &Name) -> Name {
        let number = self.numbers.entry(wanted.clone()).or_insert(0);
        loop {
            *number += 1;
            let name = Name::resembling(wanted.as_str(), *number);
            if !self.claimed.contains_key(&name) && !self.registered.contains_key(&name) {
                return name;
            }
        }
    }
}

/// The accounts that someone is to leave, or to join.
pub fn touched<'a>(places: &'a [Place<'_>]) -> HashSet<&'a Name> {
    let names = |place: &'a Place<'_>| {
        place
            .earlier
            .map(|(name, _)| name)
            .into_iter()
            .chain([&place.name])
    };
    places.iter().flat_map(names).collect()
}
