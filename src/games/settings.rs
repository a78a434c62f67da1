//! `KEY=VALUE` settings, as text and on their way to being checked.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

use matchline_protocol::quote;
use serde::{Deserialize, Serialize};

/// Unchecked settings, with keys and values in lower case.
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
    Value { key: &'static str, value: String, why: String },
}

impl Settings {
    pub fn parse<S: AsRef<str>>(pairs: impl IntoIterator<Item = S>) -> Result<Self, SettingError> {
        let mut settings = Self::default();
        for pair in pairs {
            let pair = pair.as_ref().trim().to_ascii_lowercase();
            let (key, value) = pair
                .split_once('=')
                .filter(|(key, value)| !key.is_empty() && !value.is_empty() && !pair.contains(char::is_whitespace))
                .ok_or_else(|| SettingError::Malformed(quote(&pair)))?;
            if settings.0.insert(key.into(), value.into()).is_some_and(|earlier| earlier != value) {
                return Err(SettingError::Repeated(quote(key)));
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
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// These settings, with `others` added and winning.
    pub fn overlaid(&self, others: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(others.0.clone()).collect())
    }
}

impl Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" "))
    }
}

/// Hands out settings as typed values, and notes each in one spelling, so that equal values compare equal.
pub struct SettingsReader {
    given: Settings,
    known: Vec<&'static str>,
    public: Settings,
    secret: Settings,
}

impl SettingsReader {
    pub(super) fn new(given: Settings) -> Self {
        Self { given, known: Vec::new(), public: Settings::default(), secret: Settings::default() }
    }

    pub fn optional<T: FromStr<Err: Display> + Display>(
        &mut self,
        key: &'static str,
    ) -> Result<Option<T>, SettingError> {
        let value = self.read::<T>(key)?;
        value.iter().for_each(|value| self.public.set(key, value));
        Ok(value)
    }

    /// A setting that other players must not learn.
    pub fn secret<T: FromStr<Err: Display> + Display>(&mut self, key: &'static str) -> Result<Option<T>, SettingError> {
        let value = self.read::<T>(key)?;
        value.iter().for_each(|value| self.secret.set(key, value));
        Ok(value)
    }

    pub fn or<T: FromStr<Err: Display> + Display>(&mut self, key: &'static str, default: T) -> Result<T, SettingError> {
        let value = self.read(key)?.unwrap_or(default);
        self.public.set(key, &value);
        Ok(value)
    }

    pub fn number<T>(&mut self, key: &'static str, default: T, range: RangeInclusive<T>) -> Result<T, SettingError>
    where
        T: FromStr<Err: Display> + Display + PartialOrd,
    {
        self.or(key, default).ok().filter(|value| range.contains(value)).ok_or_else(|| match range.into_inner() {
            (least, most) if least == most => self.refuse(key, format!("it is always {least}")),
            (least, most) => self.refuse(key, format!("give a whole number from {least} to {most}")),
        })
    }

    pub fn refuse(&self, key: &'static str, why: impl Display) -> SettingError {
        let value = self.given.value(key).or(self.public.value(key)).map_or("left out".into(), quote);
        SettingError::Value { key, value, why: why.to_string() }
    }

    fn read<T: FromStr<Err: Display>>(&mut self, key: &'static str) -> Result<Option<T>, SettingError> {
        self.known.push(key);
        self.given.value(key).map(|text| text.parse().map_err(|why| self.refuse(key, why))).transpose()
    }

    /// The public and the secret settings, if none was left unread.
    pub(super) fn finish(self) -> Result<(Settings, Settings), SettingError> {
        match self.given.iter().find(|(key, _)| !self.known.contains(key)) {
            Some((key, _)) => Err(SettingError::Unknown { key: key.into(), known: self.known.join(", ") }),
            None => Ok((self.public.clone(), self.secret.clone())),
        }
    }
}
