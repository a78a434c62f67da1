//! The replay file that an engine wrote, as one line of its match's journal.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::journal::{Entry, EntryKind};

/// Text becomes a JSON string, which compresses better than the base64 of anything else.
#[cfg(unix)]
pub(super) fn encode(file: &[u8]) -> String {
    match str::from_utf8(file) {
        Ok(text) => serde_json::Value::from(text).to_string(),
        Err(_) => BASE64_STANDARD.encode(file),
    }
}

/// `None` if the journal holds none.
pub fn replay_file(journal: &str) -> Option<Vec<u8>> {
    let EntryKind::File(encoded) = Entry::read_all(journal).next_back()??.kind else {
        return None;
    };
    if encoded.starts_with('"') {
        serde_json::from_str::<String>(encoded).ok().map(Vec::from)
    } else {
        BASE64_STANDARD.decode(encoded).ok()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_file_comes_back_as_it_was() {
        for file in [&b""[..], b"\"a\"\r\n\0\n", b"\xff\n\""] {
            let journal = format!("0 0 =1 0\n0 0 #{}\n", encode(file));
            assert_eq!(replay_file(&journal).as_deref(), Some(file));
        }
        assert_eq!(replay_file("0 0 =1 0\n"), None);
    }
}
