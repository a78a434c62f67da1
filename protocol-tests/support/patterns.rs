//! Matches text against patterns with wildcards.

/// Whether `text` matches a pattern in which `*` stands for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}

#[track_caller]
pub fn assert_fits(text: &str, pattern: &str) {
    assert!(fits(pattern, text), "expected {pattern:?}, got:\n{text}");
}
