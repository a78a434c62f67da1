//! Descriptions of what a player or a program did, which fit after any name.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// A sentence without its subject, such as `ran out of time`. The code that shows it adds the
/// subject: `ann ran out of time`, `you ran out of time`, `the bot ran out of time`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerbPhrase(String);

impl From<String> for VerbPhrase {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for VerbPhrase {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Deref for VerbPhrase {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for VerbPhrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
