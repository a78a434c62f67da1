//! Registered names. This copy in memory answers every question, and each change goes on to the
//! store.

use std::collections::HashMap;
use std::sync::Arc;

use matchline_protocol::Name;

use crate::access::{Identity, Role};
use crate::class::AccountChange;
use crate::rating::Rating;
use crate::secret::{SecretHash, fresh_token, hash};
use crate::store::{Account, Change, Reader, Receipt, Writer};

pub struct Accounts {
    by_name: HashMap<Name, Account>,
    by_token: HashMap<SecretHash, Name>,
    /// By game, and then by player.
    ratings: HashMap<String, HashMap<Name, Rating>>,
    pub seasons_started: u64,
    registration_open: bool,
    publishes_display_names: bool,
    store: Arc<Writer>,
}

impl Accounts {
    pub fn load(reader: &Reader, store: Arc<Writer>) -> anyhow::Result<Self> {
        let mut accounts = Self {
            by_name: HashMap::new(),
            by_token: HashMap::new(),
            ratings: HashMap::new(),
            seasons_started: 0,
            registration_open: reader.registration_open()?,
            publishes_display_names: reader.publishes_display_names()?,
            store,
        };
        for account in reader.accounts()? {
            accounts.put(account);
        }
        for (game, name, rating) in reader.all_ratings()? {
            accounts.set_rating(name.parse()?, &game, rating);
        }
        Ok(accounts)
    }

    pub fn get(&self, name: &Name) -> Option<&Account> {
        self.by_name.get(name)
    }

    pub fn is_registered(&self, name: &Name) -> bool {
        self.get(name)
            .is_some_and(|account| account.token_hash.is_some())
    }

    pub fn is_banned(&self, name: &Name) -> bool {
        self.get(name).is_some_and(|account| account.banned)
    }

    pub fn is_staff(&self, name: &Name) -> bool {
        self.get(name)
            .is_some_and(|account| account.role.is_staff())
    }

    pub fn has_organiser(&self) -> bool {
        self.by_name
            .values()
            .any(|account| account.role == Role::Organiser)
    }

    /// The name as it was registered.
    pub fn spelling(&self, name: &Name) -> Option<Name> {
        self.get(name).map(|account| account.name.clone())
    }

    /// The names that are registered, and neither banned nor of staff, in alphabetical order.
    pub fn eligible_players(&self) -> Vec<Name> {
        let accounts = self
            .by_name
            .values()
            .filter(|account| account.has_holder() && !account.banned && !account.role.is_staff());
        let mut names: Vec<_> = accounts.map(|account| account.name.clone()).collect();
        names.sort();
        names
    }

    /// The name as it was registered.
    pub fn holder_of(&self, token_hash: &SecretHash) -> Option<&Name> {
        self.by_token.get(token_hash)
    }

    /// `None` unless the account may be used.
    pub fn identity(&self, name: &Name) -> Option<Identity> {
        let account = self.get(name)?;
        (account.has_holder() && !account.banned).then(|| Identity {
            name: account.name.clone(),
            role: account.role,
        })
    }

    /// The stem, or that with a number, which no account has.
    pub fn unused_name(&self, stem: &str) -> Name {
        let mut names = (1..).map(|number| Name::resembling(stem, number));
        names
            .find(|name| self.get(name).is_none())
            .expect("there are more numbers than accounts")
    }

    /// Registers the name if it is new. Any earlier token stops working, its members' too.
    pub fn issue_token(&mut self, name: &Name) -> (String, Receipt) {
        let token = fresh_token();
        let receipt = self.change(name, |account| {
            account.token_hash = Some(hash(&token));
            account.member_token_hashes.clear();
        });
        (token, receipt)
    }

    /// Stores all the changes or none.
    pub fn enrol(&mut self, changes: Vec<AccountChange>) -> Receipt {
        let mut accounts = Vec::new();
        let mut details = Vec::new();
        for change in changes {
            let mut account = self.take(&change.name);
            account.token_hash = change.token_hash.or(account.token_hash);
            let members = &mut account.member_token_hashes;
            members.retain(|hash| !change.removed_members.contains(hash));
            members.extend(change.added_members);
            account.banned |= change.is_vacated;
            accounts.push(account.clone());
            self.put(account);
            details.push((change.name, change.details));
        }
        self.store.submit(Change::Class { accounts, details })
    }

    pub fn erase(&mut self, name: &Name, neutral: &Name) -> Receipt {
        self.take(name);
        for ladder in self.ratings.values_mut() {
            let rating = ladder.remove(name);
            ladder.extend(rating.map(|rating| (neutral.clone(), rating)));
        }
        let neutral = Account {
            token_hash: Some(hash(&fresh_token())),
            is_erased: true,
            ..Account::new(neutral.clone())
        };
        self.put(neutral.clone());
        let name = name.clone();
        self.store.submit(Change::Erasure { name, neutral })
    }

    pub fn set_banned(&mut self, name: &Name, banned: bool) {
        self.change(name, |account| account.banned = banned);
    }

    pub fn set_role(&mut self, name: &Name, role: Role) {
        self.change(name, |account| account.role = role);
    }

    pub fn is_registration_open(&self) -> bool {
        self.registration_open
    }

    pub fn set_registration(&mut self, open: bool) {
        self.registration_open = open;
        self.store.submit(Change::Registration { open });
    }

    pub fn publishes_display_names(&self) -> bool {
        self.publishes_display_names
    }

    pub fn publish_display_names(&mut self, are_published: bool) {
        self.publishes_display_names = are_published;
        self.store.submit(Change::DisplayNames { are_published });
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
        let mut account = self.take(name);
        change(&mut account);
        self.put(account.clone());
        self.store.submit(Change::Account(account))
    }

    /// Takes the account out, with its tokens. A name that has none gets a new one.
    fn take(&mut self, name: &Name) -> Account {
        let account = self.by_name.remove(name);
        let account = account.unwrap_or_else(|| Account::new(name.clone()));
        for hash in account.token_hashes() {
            self.by_token.remove(hash);
        }
        account
    }

    fn put(&mut self, account: Account) {
        for &hash in account.token_hashes() {
            self.by_token.insert(hash, account.name.clone());
        }
        self.by_name.insert(account.name.clone(), account);
    }
}
