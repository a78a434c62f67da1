//! The tokens with which workers log in.

use std::sync::Arc;

use parking_lot::Mutex;

use super::slots::SlotPool;
use crate::secret::{fresh_token, hash, is_hash_of};
use crate::store::{Change, HostedChange, Writer};

pub struct WorkerTokens {
    hashes: Mutex<Vec<[u8; 32]>>,
    pool: Arc<SlotPool>,
    store: Arc<Writer>,
}

impl WorkerTokens {
    pub fn new(hashes: Vec<[u8; 32]>, pool: Arc<SlotPool>, store: Arc<Writer>) -> Self {
        Self {
            hashes: Mutex::new(hashes),
            pool,
            store,
        }
    }

    /// Revoking the others also disconnects every slot, so that each has to log in again.
    pub fn issue(&self, revokes_others: bool) -> String {
        let token = fresh_token();
        let hash = hash(&token);
        let mut hashes = self.hashes.lock();
        if revokes_others {
            hashes.clear();
            self.pool.disconnect_all();
        }
        hashes.push(hash);
        self.store.submit(Change::Hosted(HostedChange::WorkerToken {
            hash,
            revokes_others,
        }));
        token
    }

    pub fn is_valid(&self, token: &str) -> bool {
        let hashes = self.hashes.lock();
        hashes.iter().any(|known| is_hash_of(token, known))
    }
}
