//! Splits bytes into trimmed lines.

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

/// The most bytes in a line, not counting its ending.
pub const MAX_LINE: usize = 4096;

/// The highest line limit that a game can set.
pub const LONGEST_LINE: usize = 1 << 20;

/// A line that is not text. Its `Display` form stands in for it as a reply, and is a move in no
/// game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unreadable {
    #[error("(a line longer than {0} bytes)")]
    TooLong(usize),
    #[error("(a line that is not UTF-8)")]
    NotUtf8,
}

impl Unreadable {
    /// Whether a line is the stand-in for one that was too long.
    pub fn stands_for_long_line(line: &str) -> bool {
        let limit = line
            .strip_prefix("(a line longer than ")
            .and_then(|rest| rest.strip_suffix(" bytes)"));
        limit.is_some_and(|limit| limit.parse::<usize>().is_ok())
    }
}

/// A bad line is an item and not an error, because the stream goes on after it.
pub(crate) struct LineCodec {
    pub(crate) limit: usize,
    /// Whether a line loses only its ending, and not the spaces around it.
    pub(crate) keeps_padding: bool,
    /// How much of the buffer is known to hold no newline.
    searched: usize,
    /// The rest of an over-long line is still to come.
    skipping: bool,
}

impl LineCodec {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            keeps_padding: false,
            searched: 0,
            skipping: false,
        }
    }

    fn line(&self, bytes: &[u8]) -> Result<String, Unreadable> {
        if without_return(bytes).len() > self.limit {
            return Err(Unreadable::TooLong(self.limit));
        }
        let text = str::from_utf8(without_return(bytes)).map_err(|_| Unreadable::NotUtf8)?;
        if self.keeps_padding {
            return Ok(text.to_owned());
        }
        // Trimming twice must change nothing, or a game line that the adapter relayed could turn
        // into a command at the server.
        let is_padding = |c: char| c.is_whitespace() || c == '\u{feff}';
        Ok(text.trim_matches(is_padding).to_owned())
    }
}

fn without_return(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r").unwrap_or(bytes)
}

impl Decoder for LineCodec {
    type Item = Result<String, Unreadable>;
    type Error = std::io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Self::Item>, Self::Error> {
        while let Some(found) = memchr::memchr(b'\n', &buffer[self.searched..]) {
            let end = std::mem::take(&mut self.searched) + found;
            if self.skipping {
                self.skipping = false;
                buffer.advance(end + 1);
                continue;
            }
            let line = self.line(&buffer[..end]);
            if end + 1 == buffer.len() {
                buffer.clear();
            } else {
                buffer.advance(end + 1);
            }
            return Ok(Some(line));
        }
        let overflows = !self.skipping && without_return(buffer).len() > self.limit;
        self.skipping |= overflows;
        if self.skipping {
            buffer.clear();
        }
        self.searched = buffer.len();
        Ok(overflows.then_some(Err(Unreadable::TooLong(self.limit))))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Self::Item>, Self::Error> {
        let line = self.decode(buffer)?;
        if line.is_some() || buffer.is_empty() {
            return Ok(line);
        }
        self.searched = 0;
        Ok(Some(self.line(&buffer.split())))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ClientLine;

    const ALPHABET: &[u8] = b"\n\r ab@\xff\xc3\xa9";

    fn decode<'a>(
        limit: usize,
        chunks: impl IntoIterator<Item = &'a [u8]>,
    ) -> Vec<Result<String, Unreadable>> {
        let mut codec = LineCodec::new(limit);
        let mut buffer = BytesMut::new();
        let mut lines = Vec::new();
        for chunk in chunks {
            buffer.extend_from_slice(chunk);
            lines.extend(std::iter::from_fn(|| codec.decode(&mut buffer).unwrap()));
            assert!(buffer.len() <= limit + 1);
        }
        lines.extend(std::iter::from_fn(|| {
            codec.decode_eof(&mut buffer).unwrap()
        }));
        lines
    }

    #[test]
    fn lines_as_people_save_them_are_clean() {
        let lines = decode(20, ["\u{feff} a b \r\n\n\tlast".as_bytes()]);
        assert_eq!(
            lines,
            [Ok("a b".into()), Ok(String::new()), Ok("last".into())]
        );
    }

    #[test]
    fn a_bad_line_is_one_item_and_the_next_is_whole() {
        let lines = decode(4, [&b"1234\r"[..], b"\n12345", b"6789", b"0\n\xff\nok\n"]);
        assert_eq!(
            lines,
            [
                Ok("1234".into()),
                Err(Unreadable::TooLong(4)),
                Err(Unreadable::NotUtf8),
                Ok("ok".into())
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn how_bytes_are_cut_into_packets_does_not_matter(
            bytes in prop::collection::vec(prop::sample::select(ALPHABET), 0..200),
            size in 1..20usize,
        ) {
            prop_assert_eq!(decode(8, bytes.chunks(size)), decode(8, [&bytes[..]]));
        }

        #[test]
        fn nothing_a_bot_prints_becomes_a_command(printed in "[ \t\r\u{feff}\u{a0}@a]{0,12}\n") {
            let at_adapter = decode(99, [printed.as_bytes()]).remove(0).unwrap();
            let sent = format!("{}\n", crate::escape_game_line(&at_adapter));
            let at_server = decode(99, [sent.as_bytes()]).remove(0).unwrap();
            prop_assert_eq!(ClientLine::parse(at_server), ClientLine::Game(at_adapter));
        }
    }
}
