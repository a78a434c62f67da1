//! Derives numbers from a seed that the organiser chose. The method must never change, or a seeded
//! tournament could not be played again.

use sha2::{Digest, Sha256};

/// The first eight bytes of the SHA-256 of `SEED TEXT`, with the text in lower case.
pub fn draw(seed: u64, text: &str) -> u64 {
    let digest: [u8; 32] = Sha256::digest(format!("{seed} {}", text.to_ascii_lowercase())).into();
    u64::from_be_bytes(*digest.first_chunk().expect("a digest is longer"))
}
