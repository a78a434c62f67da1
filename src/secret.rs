//! Seeds and tokens, which nobody can guess.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// The SHA-256 of a token, or of the secret of a session or a link.
pub type SecretHash = [u8; 32];

/// What a request offers as proof of an account.
#[derive(Clone, Copy, PartialEq)]
pub enum Credential {
    Token(SecretHash),
    Session(SecretHash),
}

pub fn fresh_seed() -> u64 {
    getrandom::u64().expect("the operating system supplies randomness")
}

/// A number that follows from the seed and the text, whatever its letter case, and from which the
/// seed cannot be worked out. The method must never change, or stored seeds would give other
/// numbers.
pub fn derive(seed: u64, text: &str) -> u64 {
    let digest = hash(&format!("{seed} {text}"));
    u64::from_be_bytes(*digest.first_chunk().expect("a digest is longer"))
}

/// What the hosted bot in a seat gets in `MATCHLINE_SEED`.
pub fn bot_seed(match_seed: u64, seat: usize) -> u64 {
    derive(match_seed, &format!("seat {seat}"))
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
pub fn hash(token: &str) -> SecretHash {
    Sha256::digest(token.to_ascii_lowercase()).into()
}

/// Takes the same time wherever the difference is.
pub fn is_hash_of(token: &str, expected: &SecretHash) -> bool {
    hash(token).ct_eq(expected).into()
}

/// The secret follows the `#`, so that no proxy logs it and no preview of the link uses it up.
pub fn sign_in_link(site: &str, secret: &str) -> String {
    format!("{site}/#/signin/{secret}")
}
