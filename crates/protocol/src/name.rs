//! Names of players, rooms and tournaments.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use crate::text::quote;

/// A name that is safe in any line, path or page. It keeps its spelling, and equals itself in any
/// letter case.
#[derive(Clone, Debug)]
pub struct Name(Arc<str>);

const MAX_NAME: usize = 31;

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} cannot be a name: use 1 to {MAX_NAME} letters, digits, `_`, `.` or `-`, and start with a \
     letter or digit"
)]
pub struct BadName(String);

impl Name {
    /// The valid name that is closest to `text`. A `number` above 1 is appended, to tell equal
    /// names apart.
    pub fn resembling(text: &str, number: usize) -> Self {
        let suffix = if number > 1 {
            format!("-{number}")
        } else {
            String::new()
        };
        let stem = text
            .trim_start_matches(|c: char| !c.is_ascii_alphanumeric())
            .replace(|c| !is_allowed(c), "_");
        let stem = if stem.is_empty() {
            "bot"
        } else {
            &stem[..stem.len().min(MAX_NAME - suffix.len())]
        };
        Self(format!("{stem}{suffix}").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether only the server may hand out this name.
    pub fn is_reserved(&self) -> bool {
        let prefix = self.0.get(..6).unwrap_or_default();
        prefix.eq_ignore_ascii_case("guest-") || prefix.eq_ignore_ascii_case("house-")
    }
}

impl FromStr for Name {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        let valid = text.len() <= MAX_NAME
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(is_allowed);
        if valid {
            Ok(Self(text.into()))
        } else {
            Err(BadName(quote(text)))
        }
    }
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for Name {}

/// Alphabetical, whatever the case. Tournaments' deals depend on this order, so it must stay.
impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        let fold = |byte: u8| byte.to_ascii_lowercase();
        self.0.bytes().map(fold).cmp(other.0.bytes().map(fold))
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut folded = [0; MAX_NAME];
        let folded = &mut folded[..self.0.len()];
        folded.copy_from_slice(self.0.as_bytes());
        folded.make_ascii_lowercase();
        folded.hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_match_in_any_case_and_keep_their_spelling() {
        let names: HashSet<Name> = ["Ann", "aNN"]
            .iter()
            .map(|name| name.parse().unwrap())
            .collect();
        assert_eq!(names.iter().map(Name::as_str).collect::<Vec<_>>(), ["Ann"]);
        assert!("HOUSE-1".parse::<Name>().unwrap().is_reserved());
    }

    #[test]
    fn names_sort_whatever_their_case() {
        let mut names = ["Cy", "bob", "Ann2", "ann"].map(|name| name.parse::<Name>().unwrap());
        names.sort();
        assert_eq!(
            names.map(|name| name.to_string()),
            ["ann", "Ann2", "bob", "Cy"]
        );
    }

    #[test]
    fn only_plain_names_pass() {
        for bad in ["", "-a", ".", "a b", "é", "a/b", "=1", &"a".repeat(32)] {
            assert!(bad.parse::<Name>().is_err(), "{bad}");
        }
        assert!("7".repeat(31).parse::<Name>().is_ok());
    }
}
