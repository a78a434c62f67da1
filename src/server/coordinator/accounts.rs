//! Registered names. This copy in memory answers every question, and each change goes on to the
//! store.

use std::collections::HashMap;
use std::sync::Arc;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use crate::rating::Rating;
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Account, Change, Reader, Receipt, Writer};

/// One row of a class list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Student {
    pub name: Name,
    /// Absent if the list has no such column.
    pub display_name: Option<String>,
}

pub struct Accounts {
    by_name: HashMap<Name, Account>,
    /// By game, and then by player.
    ratings: HashMap<String, HashMap<Name, Rating>>,
    pub seasons_started: u64,
    registration_open: bool,
    store: Arc<Writer>,
}

impl Accounts {
    pub fn load(reader: &Reader, store: Arc<Writer>) -> anyhow::Result<Self> {
        let by_name = reader
            .accounts()?
            .into_iter()
            .map(|account| (account.name.clone(), account))
            .collect();
        let mut accounts = Self {
            by_name,
            ratings: HashMap::new(),
            seasons_started: 0,
            registration_open: reader.registration_open()?,
            store,
        };
        for (game, name, rating) in reader.all_ratings()? {
            accounts.set_rating(name.parse()?, &game, rating);
        }
        Ok(accounts)
    }

    pub fn is_registered(&self, name: &Name) -> bool {
        self.by_name
            .get(name)
            .is_some_and(|account| account.token_hash.is_some())
    }

    pub fn is_banned(&self, name: &Name) -> bool {
        self.by_name.get(name).is_some_and(|account| account.banned)
    }

    /// The name as it was registered.
    pub fn spelling(&self, name: &Name) -> Option<Name> {
        self.by_name.get(name).map(|account| account.name.clone())
    }

    /// The names that are registered and not banned, in alphabetical order.
    pub fn eligible_players(&self) -> Vec<Name> {
        let accounts = self
            .by_name
            .values()
            .filter(|account| account.token_hash.is_some() && !account.banned);
        let mut names: Vec<_> = accounts.map(|account| account.name.clone()).collect();
        names.sort_by_cached_key(|name| name.as_str().to_ascii_lowercase());
        names
    }

    /// The name as it was registered, if the token is its own.
    pub fn verify(&self, name: &Name, token: &str) -> Option<Name> {
        let account = self.by_name.get(name)?;
        is_hash_of(token, account.token_hash.as_ref()?).then(|| account.name.clone())
    }

    /// Registers the name if it is new. Any earlier token stops working.
    pub fn issue_token(&mut self, name: &Name) -> (String, Receipt) {
        let token = fresh_token();
        let receipt = self.change(name, |account| account.token_hash = Some(hash(&token)));
        (token, receipt)
    }

    /// Registers all or none. Returns a token for each student, except those who have one already.
    pub fn import(&mut self, class: Vec<Student>) -> (Vec<Option<String>>, Receipt) {
        let mut tokens = Vec::new();
        let mut accounts = Vec::new();
        let mut display_names = Vec::new();
        for Student { name, display_name } in class {
            let token = (!self.is_registered(&name)).then(fresh_token);
            if let Some(token) = &token {
                let account = Account {
                    name: name.clone(),
                    token_hash: Some(hash(token)),
                    banned: self.is_banned(&name),
                };
                self.by_name.insert(name.clone(), account.clone());
                accounts.push(account);
            }
            tokens.push(token);
            if let Some(display_name) = display_name {
                display_names.push((name, display_name));
            }
        }
        let change = Change::Class {
            accounts,
            display_names,
        };
        (tokens, self.store.submit(change))
    }

    pub fn set_banned(&mut self, name: &Name, banned: bool) {
        self.change(name, |account| account.banned = banned);
    }

    pub fn is_registration_open(&self) -> bool {
        self.registration_open
    }

    pub fn set_registration(&mut self, open: bool) {
        self.registration_open = open;
        self.store.submit(Change::Registration { open });
    }

    /// Resets every rating to a newcomer's.
    pub fn start_season(&mut self) {
        self.ratings.clear();
        self.seasons_started += 1;
        self.store.submit(Change::Season {
            now_ms: jiff::Timestamp::now().as_millisecond(),
        });
    }

    pub fn rating(&self, name: &Name, game: &str) -> Rating {
        self.ratings
            .get(game)
            .and_then(|ladder| ladder.get(name).copied())
            .unwrap_or_default()
    }

    pub fn set_rating(&mut self, name: Name, game: &str, rating: Rating) {
        self.ratings
            .entry(game.into())
            .or_default()
            .insert(name, rating);
    }

    fn change(&mut self, name: &Name, change: impl FnOnce(&mut Account)) -> Receipt {
        let account = self.by_name.entry(name.clone()).or_insert(Account {
            name: name.clone(),
            token_hash: None,
            banned: false,
        });
        change(account);
        self.store.submit(Change::Account(account.clone()))
    }
}
