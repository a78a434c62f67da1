//! Reads settings as typed values, and checks them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use matchline_protocol::quote;

use super::{SettingError, Settings};

/// Records each setting that it reads in one canonical spelling, so that equal values compare
/// equal.
pub struct SettingsReader {
    given: Settings,
    rules_version: u32,
    known: Vec<&'static str>,
    public: Settings,
    secret: Settings,
}

/// The settings that were read, each in its canonical spelling.
pub(super) struct CanonicalSettings {
    pub public: Settings,
    pub secret: Settings,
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

    /// Reads a setting that other players must not learn.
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

    /// A setting as it was typed. The caller parses it, and then records it with
    /// [`Self::note_public`] or [`Self::note_secret`].
    pub fn verbatim(&mut self, key: &'static str) -> Option<&str> {
        self.known.push(key);
        self.given.value(key)
    }

    pub fn note_public(&mut self, key: &str, value: impl Display) {
        self.public.set(key, value);
    }

    /// Leaves a setting that has been read out of those that players are told.
    pub(super) fn leave_unsaid(&mut self, key: &str) {
        self.public.remove(key);
    }

    pub fn note_secret(&mut self, key: &str, value: impl Display) {
        self.secret.set(key, value);
    }

    pub fn refuse(&self, key: &'static str, why: impl Display) -> SettingError {
        let text = self.given.value(key).or(self.public.value(key));
        let value = text.map_or("left out".into(), quote);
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

    /// Fails if a setting was given that the game never read.
    pub(super) fn finish(self) -> Result<CanonicalSettings, SettingError> {
        if let Some((key, _)) = self.given.iter().find(|(key, _)| !self.known.contains(key)) {
            return Err(SettingError::Unknown {
                key: key.into(),
                known: self.known.join(", "),
            });
        }
        Ok(CanonicalSettings {
            public: self.public,
            secret: self.secret,
        })
    }
}
