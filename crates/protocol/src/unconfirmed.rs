//! Lines that have been sent, and may have to be sent again on a new connection.

use bytes::{Buf, BytesMut};

#[derive(Default)]
pub struct Unconfirmed {
    text: BytesMut,
    /// How many lines came before `text`.
    confirmed: u64,
}

impl Unconfirmed {
    pub fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    /// Forgets the lines that the peer has received. `got` counts from the start of the session.
    /// Returns `false`, and changes nothing, if that count is impossible.
    pub fn confirm(&mut self, got: u64) -> bool {
        let Some(newly_confirmed) = got.checked_sub(self.confirmed) else {
            return false;
        };
        let Ok(newly_confirmed) = usize::try_from(newly_confirmed) else {
            return false;
        };
        let line_ends = memchr::memchr_iter(b'\n', &self.text).map(|newline| newline + 1);
        let Some(end) = std::iter::once(0).chain(line_ends).nth(newly_confirmed) else {
            return false;
        };
        self.text.advance(end);
        self.confirmed = got;
        true
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.text).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_possible_count_forgets_lines() {
        let mut sent = super::Unconfirmed::default();
        sent.push("a\n\nc\n");
        assert_eq!(
            [2, 2, 1, 4, u64::MAX].map(|got| sent.confirm(got)),
            [true, true, false, false, false]
        );
        assert_eq!(sent.as_str(), "c\n");
    }
}
