//! Chooses the old versions whose files go, when a new archive needs their room.

use std::collections::{HashMap, VecDeque};

use matchline_protocol::Name;

use super::versions::Version;

/// How many bytes must be freed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Excess {
    /// Of the account that the new archive is for.
    pub own: u64,
    /// Of any accounts.
    pub overall: u64,
}

/// Which excess the versions that may go are too few for.
#[derive(Debug, PartialEq)]
pub enum Shortage {
    Own,
    Overall,
}

/// `spare` are the versions that may go. Each account loses its oldest first. Room for everyone is
/// taken from whoever has the most to spare, so that one account's bulk costs no other its history.
pub fn choose_discards(
    mut spare: Vec<Version>,
    owner: &Name,
    excess: Excess,
) -> Result<Vec<Version>, Shortage> {
    spare.sort_by_key(|version| (version.submitted_ms, version.number));
    let mut accounts = HashMap::<Name, (u64, VecDeque<Version>)>::new();
    for version in spare {
        let (bytes, versions) = accounts.entry(version.name.clone()).or_default();
        *bytes += version.bytes;
        versions.push_back(version);
    }
    let mut chosen = Vec::new();
    let mut freed = 0;
    while freed < excess.own.max(excess.overall) {
        let (account, shortage) = if freed < excess.own {
            (accounts.get_mut(owner), Shortage::Own)
        } else {
            let largest = accounts.values_mut().max_by_key(|(bytes, _)| *bytes);
            (largest, Shortage::Overall)
        };
        let oldest = account.and_then(|(bytes, versions)| {
            let oldest = versions.pop_front()?;
            *bytes -= oldest.bytes;
            Some(oldest)
        });
        let oldest = oldest.ok_or(shortage)?;
        freed += oldest.bytes;
        chosen.push(oldest);
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(own: u64, overall: u64) -> Result<String, Shortage> {
        let spare = [("ann", 1, 1), ("bob", 1, 50), ("bob", 2, 50), ("ann", 2, 1)].map(
            |(name, number, bytes)| Version {
                bytes,
                ..Version::new("pentago", name.parse().unwrap(), number, String::new(), 0)
            },
        );
        let chosen = choose_discards(
            spare.into(),
            &"ann".parse().unwrap(),
            Excess { own, overall },
        )?;
        let titles = chosen.iter().map(|it| format!("{}@{}", it.name, it.number));
        Ok(titles.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn an_account_pays_for_its_own_limit_and_the_largest_for_everyones() {
        assert_eq!(choose(0, 0), Ok(String::new()));
        assert_eq!(choose(1, 0), Ok("ann@1".into()));
        assert_eq!(choose(0, 60), Ok("bob@1 bob@2".into()));
        assert_eq!(choose(1, 20), Ok("ann@1 bob@1".into()));
        assert_eq!(choose(3, 0), Err(Shortage::Own));
        assert_eq!(choose(0, 103), Err(Shortage::Overall));
    }
}
