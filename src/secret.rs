//! Numbers that nobody can guess.

pub fn fresh_seed() -> u64 {
    getrandom::u64().expect("the operating system supplies randomness")
}
