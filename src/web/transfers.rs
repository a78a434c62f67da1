//! Limits each account's uploads and downloads, since each takes room on the disk while it lasts.

use std::sync::Arc;

use axum::http::StatusCode;
use matchline_protocol::Name;
use parking_lot::Mutex;

use super::response::{ApiError, refused};

const MOST_PER_ACCOUNT: usize = 3;

/// The account of each transfer that is under way.
#[derive(Clone, Default)]
pub struct Transfers(Arc<Mutex<Vec<Name>>>);

/// It counts until it is dropped.
pub struct Transfer {
    all: Transfers,
    account: Name,
}

impl Transfers {
    pub fn begin(&self, account: &Name) -> Result<Transfer, ApiError> {
        let mut accounts = self.0.lock();
        if accounts.iter().filter(|other| *other == account).count() >= MOST_PER_ACCOUNT {
            let advice = format!(
                "{account} has {MOST_PER_ACCOUNT} uploads or downloads under way; let one end"
            );
            return Err(refused(StatusCode::TOO_MANY_REQUESTS, &advice));
        }
        accounts.push(account.clone());
        Ok(Transfer {
            all: self.clone(),
            account: account.clone(),
        })
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        let mut accounts = self.all.0.lock();
        if let Some(index) = accounts.iter().position(|it| *it == self.account) {
            accounts.swap_remove(index);
        }
    }
}
