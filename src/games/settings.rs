//! `KEY=VALUE` settings, as text and on their way to being checked.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

use matchline_protocol::quote;
use serde::{Deserialize, Serialize};

/// Unchecked settings, with keys in lower case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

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
        let mut settings = Self::default();
        for pair in pairs {
            let pair = pair.as_ref().trim();
            let (key, value) = pair
                .split_once('=')
                .filter(|(key, value)| {
                    !key.is_empty() && !value.is_empty() && !pair.contains(char::is_whitespace)
                })
                .ok_or_else(|| SettingError::Malformed(quote(pair)))?;
            let key = key.to_ascii_lowercase();
            if settings
                .0
                .insert(key.clone(), value.into())
                .is_some_and(|earlier| !earlier.eq_ignore_ascii_case(value))
            {
                return Err(SettingError::Repeated(quote(&key)));
            }
        }
        Ok(settings)
    }

    pub fn set(&mut self, key: &str, value: impl Display) {
        self.0.insert(key.into(), value.to_string());
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// These settings, with `others` added and winning.
    pub fn overlaid(&self, others: &Self) -> Self {
        let mut settings = self.clone();
        settings.0.extend(others.0.clone());
        settings
    }
}

impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .iter()
                .map(|(key, value)| format!("{key}={value}"))
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}

/// Hands out settings as typed values, and notes each in one spelling, so that equal values compare
/// equal.
pub struct SettingsReader {
    given: Settings,
    rules_version: u32,
    known: Vec<&'static str>,
    public: Settings,
    secret: Settings,
}

impl SettingsReader {
    pub(super) fn new(given: Settings, rules_version: u32) -> Self {
        Self {
            given,
            rules_version,
            known: Vec::new(),
            public: Settings::default(),
            secret: Settings::default(),
        }
    }

    /// The version of the rules to play by. It is older than the game's when a stored match is
    /// replayed.
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "each game has had only one version")
    )]
    pub fn rules_version(&self) -> u32 {
        self.rules_version
    }

    pub fn optional<T: FromStr<Err: Display> + Display>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, SettingError> {
        let value = self.read::<T>(key)?;
        if let Some(value) = &value {
            self.public.set(key, value);
        }
        Ok(value)
    }

    /// A setting that other players must not learn.
    pub fn secret<T: FromStr<Err: Display> + Display>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, SettingError> {
        let value = self.read::<T>(key)?;
        if let Some(value) = &value {
            self.secret.set(key, value);
        }
        Ok(value)
    }

    pub fn or<T: FromStr<Err: Display> + Display>(
        &mut self,
        key: &'static str,
        default: T,
    ) -> Result<T, SettingError> {
        let value = self.read(key)?.unwrap_or(default);
        self.public.set(key, &value);
        Ok(value)
    }

    pub fn number<T>(
        &mut self,
        key: &'static str,
        default: T,
        range: RangeInclusive<T>,
    ) -> Result<T, SettingError>
    where
        T: FromStr<Err: Display> + Display + PartialOrd,
    {
        if let Ok(value) = self.or(key, default)
            && range.contains(&value)
        {
            return Ok(value);
        }
        let (least, most) = range.into_inner();
        if least == most {
            Err(self.refuse(key, format!("it is always {least}")))
        } else {
            Err(self.refuse(key, format!("give a whole number from {least} to {most}")))
        }
    }

    /// A setting as it was typed, for the caller to read and then note.
    pub fn verbatim(&mut self, key: &'static str) -> Option<&str> {
        self.known.push(key);
        self.given.value(key)
    }

    pub fn note_public(&mut self, key: &str, value: impl Display) {
        self.public.set(key, value);
    }

    pub fn note_secret(&mut self, key: &str, value: impl Display) {
        self.secret.set(key, value);
    }

    pub fn refuse(&self, key: &'static str, why: impl Display) -> SettingError {
        let value = self
            .given
            .value(key)
            .or(self.public.value(key))
            .map_or("left out".into(), quote);
        SettingError::Value {
            key,
            value,
            why: why.to_string(),
        }
    }

    fn read<T: FromStr<Err: Display>>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, SettingError> {
        let Some(text) = self.verbatim(key) else {
            return Ok(None);
        };
        text.to_ascii_lowercase()
            .parse()
            .map(Some)
            .map_err(|why| self.refuse(key, why))
    }

    /// The public and the secret settings, if none was left unread.
    pub(super) fn finish(self) -> Result<(Settings, Settings), SettingError> {
        match self.given.iter().find(|(key, _)| !self.known.contains(key)) {
            Some((key, _)) => Err(SettingError::Unknown {
                key: key.into(),
                known: self.known.join(", "),
            }),
            None => Ok((self.public.clone(), self.secret.clone())),
        }
    }
}
