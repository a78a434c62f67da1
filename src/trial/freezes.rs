//! A match that a freeze has aborted says nothing of a bot or a game.

use anyhow::anyhow;

use super::finding::CheckError;

const MOST_TRIES: usize = 5;

/// Calls `try_to_play` until it returns `Some`. `None` stands for such an abort.
pub async fn again_if_frozen<T>(
    mut try_to_play: impl AsyncFnMut() -> Result<Option<T>, CheckError>,
) -> Result<T, CheckError> {
    for _ in 0..MOST_TRIES {
        if let Some(played) = try_to_play().await? {
            return Ok(played);
        }
    }
    Err(anyhow!("this machine keeps stalling; check again when it is less busy").into())
}
