//! `KEY=VALUE` settings as text, and the errors in them.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::sync::Arc;

use matchline_protocol::quote;
use serde::{Deserialize, Serialize};

/// Unchecked settings, with keys in lower case. Clones share them until one is changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(Arc<BTreeMap<String, String>>);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SettingError {
    #[error("{0} is not a setting: write KEY=VALUE, with no spaces inside")]
    Malformed(String),
    #[error("{0} is given twice, with different values; keep one")]
    Repeated(String),
    #[error("there is no setting {}; the settings are {known}", quote(key))]
    Unknown { key: String, known: String },
    #[error("{key} cannot be {value}: {why}")]
    Value {
        key: &'static str,
        value: String,
        why: String,
    },
}

impl Settings {
    pub fn parse<S: AsRef<str>>(pairs: impl IntoIterator<Item = S>) -> Result<Self, SettingError> {
        let mut settings = BTreeMap::<String, String>::new();
        for pair in pairs {
            let pair = pair.as_ref().trim();
            let (key, value) = pair.split_once('=').unwrap_or_default();
            if key.is_empty() || value.is_empty() || pair.contains(char::is_whitespace) {
                return Err(SettingError::Malformed(quote(pair)));
            }
            let key = key.to_ascii_lowercase();
            let earlier = settings.insert(key.clone(), value.into());
            if earlier.is_some_and(|earlier| !earlier.eq_ignore_ascii_case(value)) {
                return Err(SettingError::Repeated(quote(&key)));
            }
        }
        Ok(Self(settings.into()))
    }

    pub fn set(&mut self, key: &str, value: impl Display) {
        Arc::make_mut(&mut self.0).insert(key.into(), value.to_string());
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.get(key)?;
        Arc::make_mut(&mut self.0).remove(key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// These settings together with `others`. Where both have a key, `others` has priority.
    pub fn overlaid(&self, others: &Self) -> Self {
        let mut settings = self.clone();
        for (key, value) in others.iter() {
            settings.set(key, value);
        }
        settings
    }
}

impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        f.write_str(&pairs.join(" "))
    }
}
