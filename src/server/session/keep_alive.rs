//! Waiting for the store, a tournament or a pool, without letting the client think that the server
//! is gone.

use std::future::poll_fn;
use std::pin::pin;

use crate::net::Link;
use crate::uptime::Uptime;

/// Pings the client until `wait` is ready. A session uses this for everything that it awaits, other
/// than its own client.
pub async fn pinging<T>(link: &mut Link, uptime: &Uptime, wait: impl Future<Output = T>) -> T {
    let mut wait = pin!(wait);
    poll_fn(|cx| {
        let outcome = wait.as_mut().poll(cx);
        if outcome.is_pending() {
            link.keep_alive(cx, uptime.now());
        }
        outcome
    })
    .await
}
