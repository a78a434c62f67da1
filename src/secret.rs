//! Seeds and tokens, which nobody can guess.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub fn fresh_seed() -> u64 {
    getrandom::u64().expect("the operating system supplies randomness")
}

/// 160 random bits, in hexadecimal.
pub fn fresh_token() -> String {
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).expect("the operating system supplies randomness");
    hex::encode(bytes)
}

/// Returns 64 unguessable bits in hexadecimal. The same number gives the same bits until the
/// process ends.
pub fn stamp(number: u64) -> String {
    static KEY: LazyLock<String> = LazyLock::new(fresh_token);
    let digest = hash(&format!("{}{number}", *KEY));
    hex::encode(&digest[..8])
}

/// Tokens are too random to search for, so a plain hash protects them.
pub fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token.to_ascii_lowercase()).into()
}

/// Takes the same time wherever the difference is.
pub fn is_hash_of(token: &str, expected: &[u8; 32]) -> bool {
    hash(token).ct_eq(expected).into()
}
