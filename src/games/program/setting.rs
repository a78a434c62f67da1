//! One setting that a manifest declares.

use std::fmt;

use serde::{Deserialize, Serialize};

const LONGEST_TEXT: usize = 256;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub default: SettingValue,
    min: Option<i64>,
    max: Option<i64>,
    choices: Option<Vec<SettingValue>>,
    #[serde(default)]
    pub help: String,
    #[serde(default)]
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "give a whole number, true or false, or a string in quotes"
)]
pub enum SettingValue {
    Integer(i64),
    Boolean(bool),
    Text(String),
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Boolean(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

impl Setting {
    /// Checks that the default, the range and the choices agree with each other.
    pub fn check(&self) -> Result<(), String> {
        let has_range = self.min.is_some() || self.max.is_some();
        let is_integer = matches!(self.default, SettingValue::Integer(_));
        if has_range && (self.choices.is_some() || !is_integer) {
            return Err("min and max are for a whole number without choices; remove them".into());
        }
        let is_like_default =
            |choice| std::mem::discriminant(choice) == std::mem::discriminant(&self.default);
        if !self.choices.iter().flatten().all(is_like_default) {
            return Err("its choices must be of the same type as its default".into());
        }
        match self.parse(&self.default.to_string()) {
            Ok(_) => Ok(()),
            Err(why) => Err(format!("its default is not allowed: {why}")),
        }
    }

    /// An allowed value that says nothing of the default.
    pub fn stand_in(&self) -> SettingValue {
        let first_choice = self.choices.iter().flatten().next().cloned();
        first_choice.unwrap_or(match self.default {
            SettingValue::Integer(_) => {
                SettingValue::Integer(self.min.unwrap_or(0).min(self.max.unwrap_or(i64::MAX)))
            }
            SettingValue::Boolean(_) => SettingValue::Boolean(false),
            SettingValue::Text(_) => SettingValue::Text(String::new()),
        })
    }

    /// Reads a value as a player types it. An error says what to give instead.
    pub fn parse(&self, text: &str) -> Result<SettingValue, String> {
        let mut value = self.parse_as_own_type(text);
        if let Some(choices) = &self.choices {
            value = value.and_then(|value| matching_choice(choices, &value).cloned());
        }
        value.ok_or_else(|| format!("give {}", self.allowed()))
    }

    /// Reads a value of the same type as the default, without looking at the choices.
    fn parse_as_own_type(&self, text: &str) -> Option<SettingValue> {
        match self.default {
            SettingValue::Integer(_) => {
                let number = text.parse().ok()?;
                let range = self.min.unwrap_or(i64::MIN)..=self.max.unwrap_or(i64::MAX);
                range
                    .contains(&number)
                    .then_some(SettingValue::Integer(number))
            }
            SettingValue::Boolean(_) => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(SettingValue::Boolean(true)),
                "false" | "no" | "off" | "0" => Some(SettingValue::Boolean(false)),
                _ => None,
            },
            SettingValue::Text(_) => {
                let is_valid = text.len() <= LONGEST_TEXT && !text.contains(char::is_control);
                is_valid.then(|| SettingValue::Text(text.into()))
            }
        }
    }

    /// Describes the allowed values, for help and error messages.
    pub fn allowed(&self) -> String {
        if let Some(choices) = &self.choices {
            let choices: Vec<_> = choices.iter().map(ToString::to_string).collect();
            return format!("one of {}", choices.join(", "));
        }
        match (&self.default, self.min, self.max) {
            (SettingValue::Boolean(_), ..) => "true or false".into(),
            (SettingValue::Text(_), ..) => format!("a text of at most {LONGEST_TEXT} bytes"),
            (_, Some(min), Some(max)) => format!("a whole number from {min} to {max}"),
            (_, Some(min), None) => format!("a whole number of at least {min}"),
            (_, None, Some(max)) => format!("a whole number of at most {max}"),
            (_, None, None) => "a whole number".into(),
        }
    }
}

/// The choice that equals `value`, or else one that differs from it only in case.
fn matching_choice<'a>(
    choices: &'a [SettingValue],
    value: &SettingValue,
) -> Option<&'a SettingValue> {
    let exact = choices.iter().find(|&choice| choice == value);
    exact.or_else(|| {
        let text = value.to_string();
        choices
            .iter()
            .find(|choice| choice.to_string().eq_ignore_ascii_case(&text))
    })
}
