//! Registered names. This copy in memory answers every question, and each change goes on to the store.

use std::collections::HashMap;

use matchline_protocol::Name;

use crate::games::GAMES;
use crate::rating::Rating;
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Account, Change, Reader, Receipt, Writer};

pub struct Accounts {
    by_name: HashMap<Name, Account>,
    /// By game.
    ratings: HashMap<&'static str, HashMap<Name, f64>>,
    pub registration_open: bool,
}

impl Accounts {
    pub fn load(reader: &Reader) -> anyhow::Result<Self> {
        let by_name = reader.accounts()?.into_iter().map(|account| (account.name.clone(), account)).collect();
        let mut accounts = Self { by_name, ratings: HashMap::new(), registration_open: reader.registration_open()? };
        for game in GAMES {
            for rung in reader.ladder(game.name, 0, u64::MAX)? {
                accounts.set_rating(rung.name.parse()?, game.name, rung.rating);
            }
        }
        Ok(accounts)
    }

    pub fn is_registered(&self, name: &Name) -> bool {
        self.by_name.get(name).is_some_and(|account| account.token_hash.is_some())
    }

    pub fn is_banned(&self, name: &Name) -> bool {
        self.by_name.get(name).is_some_and(|account| account.banned)
    }

    /// The name as it was registered, if the token is its own.
    pub fn verify(&self, name: &Name, token: &str) -> Option<Name> {
        let account = self.by_name.get(name)?;
        is_hash_of(token, account.token_hash.as_ref()?).then(|| account.name.clone())
    }

    /// Registers the name if it is new. Any earlier token stops working.
    pub fn issue_token(&mut self, name: &Name, store: &Writer) -> (String, Receipt) {
        let token = fresh_token();
        let receipt = self.change(name, store, |account| account.token_hash = Some(hash(&token)));
        (token, receipt)
    }

    pub fn set_banned(&mut self, name: &Name, banned: bool, store: &Writer) {
        self.change(name, store, |account| account.banned = banned);
    }

    pub fn set_registration(&mut self, open: bool, store: &Writer) {
        self.registration_open = open;
        store.submit(Change::Registration { open });
    }

    pub fn rating(&self, name: &Name, game: &str) -> f64 {
        self.ratings.get(game).and_then(|ladder| ladder.get(name).copied()).unwrap_or(Rating::default().rating)
    }

    pub fn set_rating(&mut self, name: Name, game: &'static str, rating: f64) {
        self.ratings.entry(game).or_default().insert(name, rating);
    }

    fn change(&mut self, name: &Name, store: &Writer, change: impl FnOnce(&mut Account)) -> Receipt {
        let account =
            self.by_name.entry(name.clone()).or_insert(Account { name: name.clone(), token_hash: None, banned: false });
        change(account);
        store.submit(Change::Account(account.clone()))
    }
}
