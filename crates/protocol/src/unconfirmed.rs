//! Lines that have been sent, and may have to be sent again on a new connection.

use bytes::{Buf, BytesMut};

use crate::line_buffers::free_if_large;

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
        let Some(end) = end_of_lines(&self.text, newly_confirmed) else {
            return false;
        };
        self.text.advance(end);
        free_if_large(&mut self.text);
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

/// Where the first `lines` lines end. Counting newlines is far quicker than finding each.
fn end_of_lines(text: &[u8], mut lines: usize) -> Option<usize> {
    let mut start = 0;
    for chunk in text.chunks(128) {
        let count = memchr::memchr_iter(b'\n', chunk).count();
        if count >= lines {
            break;
        }
        lines -= count;
        start += chunk.len();
    }
    let line_ends = memchr::memchr_iter(b'\n', &text[start..]).map(|newline| start + newline + 1);
    std::iter::once(start).chain(line_ends).nth(lines)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_end_at_their_newlines_wherever_the_chunks_do() {
        let lines: Vec<_> = (0..300).map(|length| "x".repeat(length) + "\n").collect();
        let text = lines.concat();
        for count in 0..=lines.len() {
            let end = super::end_of_lines(text.as_bytes(), count);
            assert_eq!(end, Some(lines[..count].concat().len()));
        }
        assert_eq!(super::end_of_lines(text.as_bytes(), 301), None);
    }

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
