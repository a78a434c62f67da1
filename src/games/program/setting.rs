//! One setting that a manifest declares.

use std::cmp::Ordering;
use std::fmt;
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::games::DeclaredSetting;

const LONGEST_TEXT: usize = 256;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub default: SettingValue,
    min: Option<SettingValue>,
    max: Option<SettingValue>,
    choices: Option<Vec<SettingValue>>,
    #[serde(default)]
    pub help: String,
    #[serde(default)]
    pub secret: bool,
    /// Whether a text must be safe in a command, since players choose it.
    #[serde(skip)]
    pub is_one_word: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "give a number, true or false, or a string in quotes"
)]
pub enum SettingValue {
    Integer(i64),
    Decimal(f64),
    Boolean(bool),
    Text(String),
}

impl fmt::Display for SettingValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Decimal(value) => value.fmt(f),
            Self::Boolean(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

impl PartialOrd for SettingValue {
    /// Only numbers of one type have an order.
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(own), Self::Integer(other)) => own.partial_cmp(other),
            (Self::Decimal(own), Self::Decimal(other)) => own.partial_cmp(other),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

impl Setting {
    /// Checks that the default, the range and the choices agree with each other.
    pub fn check(&mut self) -> Result<(), String> {
        let has_range = self.min.is_some() || self.max.is_some();
        let is_decimal = matches!(self.default, SettingValue::Decimal(_));
        let is_number = is_decimal || matches!(self.default, SettingValue::Integer(_));
        if has_range && (self.choices.is_some() || !is_number) {
            return Err("min and max are for a number without choices; remove them".into());
        }
        let bounds = self.min.iter_mut().chain(&mut self.max);
        for value in bounds.chain(self.choices.iter_mut().flatten()) {
            if is_decimal && let SettingValue::Integer(whole) = *value {
                *value = SettingValue::Decimal(whole as f64);
            }
            if discriminant(value) != discriminant(&self.default) {
                return Err(
                    "its choices, min and max must be of the same type as its default".into(),
                );
            }
        }
        match self.parse(&self.default.to_string()) {
            Ok(_) => Ok(()),
            Err(why) => Err(format!("its default is not allowed: {why}")),
        }
    }

    pub fn describe(&self, key: &str) -> DeclaredSetting {
        let choices = match (&self.choices, &self.default) {
            (Some(choices), _) => choices.iter().map(ToString::to_string).collect(),
            (None, SettingValue::Boolean(_)) => vec!["true".into(), "false".into()],
            (None, _) => Vec::new(),
        };
        DeclaredSetting {
            key: key.into(),
            help: self.help.clone(),
            allowed: self.allowed(),
            choices,
            secret: self.secret,
        }
    }

    /// An allowed value that says nothing of the default.
    pub fn stand_in(&self) -> SettingValue {
        let first_choice = self.choices.iter().flatten().next().cloned();
        let zero = match self.default {
            SettingValue::Integer(_) => SettingValue::Integer(0),
            SettingValue::Decimal(_) => SettingValue::Decimal(0.0),
            SettingValue::Boolean(_) => SettingValue::Boolean(false),
            SettingValue::Text(_) => SettingValue::Text(String::new()),
        };
        let max_below_zero = self.max.clone().filter(|max| *max < zero);
        let bound = self.min.clone().or(max_below_zero);
        first_choice.or(bound).unwrap_or(zero)
    }

    /// Reads a value as a player types it. An error says what to give instead.
    pub fn parse(&self, text: &str) -> Result<SettingValue, String> {
        let mut value = self.parse_as_own_type(text).filter(|value| {
            self.min.as_ref().is_none_or(|min| value >= min)
                && self.max.as_ref().is_none_or(|max| value <= max)
        });
        if let Some(choices) = &self.choices {
            value = value.and_then(|value| matching_choice(choices, &value).cloned());
        }
        value.ok_or_else(|| format!("give {}", self.allowed()))
    }

    /// Reads a value of the same type as the default, without looking at the range or the choices.
    fn parse_as_own_type(&self, text: &str) -> Option<SettingValue> {
        match self.default {
            SettingValue::Integer(_) => text.parse().ok().map(SettingValue::Integer),
            SettingValue::Decimal(_) => {
                let number: f64 = text.parse().ok()?;
                // Adding zero turns -0 into 0.
                (number.abs() < 1e15).then_some(SettingValue::Decimal(number + 0.0))
            }
            SettingValue::Boolean(_) => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Some(SettingValue::Boolean(true)),
                "false" | "no" | "off" | "0" => Some(SettingValue::Boolean(false)),
                _ => None,
            },
            SettingValue::Text(ref default) => {
                let is_free = !self.is_one_word || self.choices.is_some() || text == default;
                let is_valid = text.len() <= LONGEST_TEXT
                    && !text.contains(char::is_control)
                    && (is_free || is_safe_word(text));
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
        let number = match self.default {
            SettingValue::Boolean(_) => return "true or false".into(),
            SettingValue::Text(_) if self.is_one_word => {
                return "a word of letters, digits, _, . and -, with a letter or digit first"
                    .into();
            }
            SettingValue::Text(_) => return format!("a text of at most {LONGEST_TEXT} bytes"),
            SettingValue::Integer(_) => "a whole number",
            SettingValue::Decimal(_) => "a number",
        };
        match (&self.min, &self.max) {
            (Some(min), Some(max)) => format!("{number} from {min} to {max}"),
            (Some(min), None) => format!("{number} of at least {min}"),
            (None, Some(max)) => format!("{number} of at most {max}"),
            (None, None) => number.into(),
        }
    }
}

/// Whether it can be neither an option, nor a path out of a folder, nor code for a shell.
fn is_safe_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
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
