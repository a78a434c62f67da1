//! A setting that takes several values in one tournament, such as a list of maps.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, ensure};
use matchline_protocol::quote;
use serde::{Deserialize, Serialize};

use crate::games::Settings;

const MOST_VALUES: usize = 100;

/// In JSON it is its text, as in `map=a,b,c`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Variation {
    pub key: String,
    pub values: Vec<String>,
}

impl FromStr for Variation {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let advice = || {
            format!(
                "{} is no list: write KEY=A,B,C, with two values or more",
                quote(text)
            )
        };
        let (key, list) = text.split_once('=').with_context(advice)?;
        let key = key.trim().to_ascii_lowercase();
        let values = list.split(',').map(str::trim).filter(|it| !it.is_empty());
        let values: Vec<String> = values.map(Into::into).collect();
        ensure!(values.len() >= 2, advice());
        ensure!(
            values.len() <= MOST_VALUES,
            "a list may have {MOST_VALUES} values; leave some out"
        );
        ensure!(
            key != "seats",
            "all tables have the same seats; give those with --set"
        );
        for value in &values {
            Settings::parse([format!("{key}={value}")])?;
        }
        Ok(Self { key, values })
    }
}

impl fmt::Display for Variation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.values.join(","))
    }
}

impl TryFrom<String> for Variation {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

impl From<Variation> for String {
    fn from(variation: Variation) -> Self {
        variation.to_string()
    }
}
