//! The sessions of browsers, and the links that begin one. Each change goes on to the store.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Name;

use crate::secret::{SecretHash, fresh_token, hash};
use crate::store::{Change, SignIn, Writer};

pub const LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);
/// Long enough for a term.
pub const SESSION_LIFETIME: Duration = Duration::from_secs(180 * 24 * 60 * 60);
/// Past this many sessions and links of one account, the oldest ends.
const MOST_PER_ACCOUNT: usize = 50;

pub struct SignIns {
    /// The oldest first.
    by_name: HashMap<Name, Vec<SignIn>>,
    by_hash: HashMap<SecretHash, Name>,
    store: Arc<Writer>,
}

impl SignIn {
    /// Returns its secret too.
    pub(super) fn fresh(is_link: bool, now_ms: i64) -> (Self, String) {
        let lifetime = if is_link {
            LINK_LIFETIME
        } else {
            SESSION_LIFETIME
        };
        let secret = fresh_token();
        let sign_in = Self {
            hash: hash(&secret),
            is_link,
            expires_ms: now_ms + lifetime.as_millis() as i64,
        };
        (sign_in, secret)
    }

    pub(super) fn opens(&self, hash: &SecretHash, is_link: bool, now_ms: i64) -> bool {
        self.hash == *hash && self.is_link == is_link && now_ms < self.expires_ms
    }
}

impl SignIns {
    pub fn new(stored: Vec<(Name, SignIn)>, store: Arc<Writer>) -> Self {
        let by_hash = stored
            .iter()
            .map(|(name, it)| (it.hash, name.clone()))
            .collect();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (name, sign_in) in stored {
            by_name.entry(name).or_default().push(sign_in);
        }
        Self {
            by_name,
            by_hash,
            store,
        }
    }

    /// Returns the secret of a new link or session.
    pub fn issue(&mut self, name: &Name, is_link: bool, now_ms: i64) -> String {
        let (sign_in, secret) = SignIn::fresh(is_link, now_ms);
        self.change(name, |sign_ins| {
            sign_ins.retain(|earlier| now_ms < earlier.expires_ms);
            sign_ins.push(sign_in);
            sign_ins.drain(..sign_ins.len().saturating_sub(MOST_PER_ACCOUNT));
        });
        secret
    }

    pub fn holder_of(&self, hash: &SecretHash, is_link: bool, now_ms: i64) -> Option<&Name> {
        let name = self.by_hash.get(hash)?;
        let mut sign_ins = self.by_name[name].iter();
        sign_ins
            .any(|it| it.opens(hash, is_link, now_ms))
            .then_some(name)
    }

    pub fn end(&mut self, hash: &SecretHash) {
        if let Some(name) = self.by_hash.get(hash).cloned() {
            self.change(&name, |sign_ins| sign_ins.retain(|it| it.hash != *hash));
        }
    }

    pub fn end_all(&mut self, name: &Name) {
        if self.by_name.contains_key(name) {
            self.change(name, Vec::clear);
        }
    }

    fn change(&mut self, name: &Name, change: impl FnOnce(&mut Vec<SignIn>)) {
        let mut sign_ins = self.by_name.remove(name).unwrap_or_default();
        for sign_in in &sign_ins {
            self.by_hash.remove(&sign_in.hash);
        }
        change(&mut sign_ins);
        self.by_hash
            .extend(sign_ins.iter().map(|it| (it.hash, name.clone())));
        self.store
            .submit(Change::SignIns(name.clone(), sign_ins.clone()));
        if !sign_ins.is_empty() {
            self.by_name.insert(name.clone(), sign_ins);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Folder, Retention};

    #[test]
    fn a_link_expires_soon_and_is_no_session() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::claim(scratch.path()).unwrap();
        let store = Writer::open(&folder, Retention::default()).unwrap();
        let mut sign_ins = SignIns::new(Vec::new(), store.into());
        let ann = "ann".parse().unwrap();
        let [link, session] = [true, false].map(|is_link| hash(&sign_ins.issue(&ann, is_link, 0)));
        let opens = |hash, is_link, minutes: i64| {
            sign_ins
                .holder_of(hash, is_link, minutes * 60_000)
                .is_some()
        };
        assert_eq!(
            [opens(&link, true, 29), opens(&link, true, 30)],
            [true, false]
        );
        assert_eq!(
            [opens(&link, false, 0), opens(&session, true, 0)],
            [false, false]
        );
        assert!(opens(&session, false, 30) && !opens(&session, false, 181 * 24 * 60));

        for _ in 1..MOST_PER_ACCOUNT {
            sign_ins.issue(&ann, false, 0);
        }
        assert_eq!(sign_ins.holder_of(&link, true, 0), None);
        assert_eq!(sign_ins.holder_of(&session, false, 0), Some(&ann));
    }
}
