//! Numbers the matches. A number is given out only once the store knows that it may be, so that no
//! crash can give it to a second match.

use std::sync::Arc;

use tokio::sync::Mutex;

use crate::store::{Change, Receipt, Writer};

/// How many numbers are reserved at a time. A crash skips what is left of them.
const BLOCK: u64 = 1000;

pub struct MatchNumbers {
    state: Mutex<NumberState>,
    store: Arc<Writer>,
}

struct NumberState {
    last_given: u64,
    /// The highest number that the store is known to have reserved.
    reserved: u64,
    /// The reservation that is on its way, and its highest number.
    pending: Option<(Receipt, u64)>,
}

impl MatchNumbers {
    pub fn after(last_given: u64, store: Arc<Writer>) -> Self {
        let state = NumberState {
            last_given,
            reserved: last_given,
            pending: None,
        };
        Self {
            state: Mutex::new(state),
            store,
        }
    }

    /// The next block is reserved ahead, so only the first match waits. Fails if the store has
    /// ended.
    pub async fn next(&self) -> Result<u64, String> {
        let mut state = self.state.lock().await;
        if state.pending.is_none() && state.reserved - state.last_given <= BLOCK / 2 {
            let highest = state.last_given + BLOCK;
            state.pending = Some((self.store.submit(Change::MatchNumbers(highest)), highest));
        }
        if state.last_given == state.reserved
            && let Some((receipt, highest)) = state.pending.take()
        {
            receipt.stored_or_lost().await?;
            state.reserved = highest;
        }
        state.last_given += 1;
        Ok(state.last_given)
    }

    /// Gives back what is reserved and unused, so that the next server skips no number. It does
    /// nothing while a match waits for the store.
    pub fn release_unused(&self) {
        if let Ok(mut state) = self.state.try_lock() {
            state.reserved = state.last_given;
            state.pending = None;
            self.store.submit(Change::MatchNumbers(state.last_given));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::server::test_server::TestServer;
    use crate::store::Reader;

    #[tokio::test]
    async fn every_number_is_on_the_disk_before_it_is_given_out() {
        let server = TestServer::open("");
        let reader = Reader::open(server.folder.path()).unwrap();
        for expected in 1..=3 * super::BLOCK {
            let number = server.services.coordinator.match_numbers.next().await;
            assert_eq!(number, Ok(expected));
            assert!(reader.last_match().unwrap() >= expected);
        }
    }
}
