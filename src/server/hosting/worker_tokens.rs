//! The tokens with which workers log in.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Change, HostedChange, Writer};

pub struct WorkerTokens {
    valid: Mutex<ValidTokens>,
    store: Arc<Writer>,
}

#[derive(Default)]
struct ValidTokens {
    hashes: Vec<[u8; 32]>,
    revoked: CancellationToken,
}

impl WorkerTokens {
    pub fn new(hashes: Vec<[u8; 32]>, store: Arc<Writer>) -> Self {
        let revoked = CancellationToken::new();
        Self {
            valid: Mutex::new(ValidTokens { hashes, revoked }),
            store,
        }
    }

    pub fn issue(&self, revokes_others: bool) -> String {
        let token = fresh_token();
        let hash = hash(&token);
        let mut valid = self.valid.lock();
        if revokes_others {
            std::mem::take(&mut *valid).revoked.cancel();
        }
        valid.hashes.push(hash);
        self.store.submit(Change::Hosted(HostedChange::WorkerToken {
            hash,
            revokes_others,
        }));
        token
    }

    /// For a valid token, returns what is cancelled when it is revoked.
    pub fn admit(&self, token: &str) -> Option<CancellationToken> {
        let valid = self.valid.lock();
        let is_valid = valid.hashes.iter().any(|known| is_hash_of(token, known));
        is_valid.then(|| valid.revoked.clone())
    }
}
