//! Freezes that a test brings about.

use crate::{Running, Server};

/// Stops a process until another server's clock has run out after so many ms.
pub fn freeze(process: &Running, ms: u64, meanwhile: impl FnOnce()) {
    let witness = Server::start("");
    let mut silent_player = witness.client();
    process.signal("STOP");
    meanwhile();
    silent_player.send(&format!("play pentago vs=house time={ms} startup=0"));
    silent_player.until("@end *timeout*");
    process.signal("CONT");
}
