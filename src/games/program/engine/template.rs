//! An engine's command, with placeholders for what differs between matches.

use std::collections::BTreeMap;

use matchline_protocol::Name;
use toml::Value;

use crate::games::Random;
use crate::games::program::setting::{Setting, SettingValue};

const ADVICE: &str = concat!(
    "give the program and each argument as strings in a list, with an inner list for what each ",
    r#"seat adds, such as ["python3", "{folder}/engine.py", ["{bot}"]]"#
);

#[derive(Debug)]
pub struct Template(Vec<Group>);

/// What one match gives to the placeholders.
pub struct EngineMatch<'a> {
    pub folder: &'a str,
    /// Where the organiser keeps the folder, and so where paths that leave it begin.
    pub origin: &'a str,
    pub seed: u64,
    pub lag_ms: u64,
    pub settings: &'a serde_json::Value,
    pub players: &'a [Name],
    pub stubs: &'a [String],
}

#[derive(Debug)]
struct Group {
    words: Vec<Vec<Piece>>,
    is_for_each_seat: bool,
}

#[derive(Debug, PartialEq)]
enum Piece {
    Text(String),
    Folder,
    Origin,
    Seed,
    Seats,
    Lag,
    Setting(String),
    Sum(Vec<Piece>),
    StubOf(usize),
    /// These three are of the seat for which the word is being repeated.
    Stub,
    Name,
    Number,
}

/// What a placeholder may name.
struct Scope<'a> {
    fewest_seats: usize,
    settings: &'a BTreeMap<String, Setting>,
    is_for_each_seat: bool,
}

pub fn is_own_placeholder(word: &str) -> bool {
    own_placeholder(word).is_some() || word.parse::<i64>().is_ok()
}

fn own_placeholder(word: &str) -> Option<Piece> {
    Some(match word {
        "folder" => Piece::Folder,
        "seed" => Piece::Seed,
        "seats" => Piece::Seats,
        "lag" => Piece::Lag,
        "bot" => Piece::Stub,
        "name" => Piece::Name,
        "n" => Piece::Number,
        _ => Piece::StubOf(word.strip_prefix("bot")?.parse().ok()?),
    })
}

impl Template {
    pub(super) fn parse(
        list: &Value,
        fewest_seats: usize,
        settings: &BTreeMap<String, Setting>,
    ) -> Result<Self, String> {
        let items = list.as_array().ok_or(ADVICE)?;
        if items
            .first()
            .and_then(Value::as_str)
            .is_none_or(str::is_empty)
        {
            return Err(ADVICE.into());
        }
        let mut groups = Vec::new();
        for item in items {
            let scope = Scope {
                fewest_seats,
                settings,
                is_for_each_seat: item.is_array(),
            };
            let words = item
                .as_array()
                .map_or(std::slice::from_ref(item), Vec::as_slice);
            let words = words
                .iter()
                .map(|word| scope.word(word.as_str().ok_or(ADVICE)?));
            groups.push(Group {
                words: words.collect::<Result<_, _>>()?,
                is_for_each_seat: scope.is_for_each_seat,
            });
        }
        Ok(Self(groups))
    }

    fn words(&self) -> impl Iterator<Item = &[Piece]> {
        self.0
            .iter()
            .flat_map(|group| &group.words)
            .map(Vec::as_slice)
    }

    pub(super) fn has_stub_of(&self, seat: usize) -> bool {
        let mut pieces = self.words().flatten();
        pieces.any(|piece| [Piece::Stub, Piece::StubOf(seat)].contains(piece))
    }

    pub(super) fn named_files(&self) -> impl Iterator<Item = &str> {
        self.words().filter_map(|word| match word {
            [.., Piece::Folder, Piece::Text(path)] => path.strip_prefix('/'),
            _ => None,
        })
    }

    /// The program and its arguments.
    pub fn fill(&self, values: &EngineMatch<'_>) -> Vec<String> {
        let mut command = Vec::new();
        for group in &self.0 {
            let repeats = if group.is_for_each_seat {
                values.players.len()
            } else {
                1
            };
            for seat in 0..repeats {
                for word in &group.words {
                    command.push(word.iter().map(|piece| piece.fill(values, seat)).collect());
                }
            }
        }
        command
    }
}

impl Scope<'_> {
    /// Braces around anything but a plain word are text, as in JSON or `awk`. `{{x}}` gives `{x}`.
    fn word(&self, mut rest: &str) -> Result<Vec<Piece>, String> {
        let mut pieces = Vec::new();
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('{') {
            text += before;
            rest = after;
            if let Some((name, after)) = after.strip_prefix('{').and_then(name_in_braces)
                && let Some(after) = after.strip_prefix('}')
            {
                text.extend(["{", name, "}"]);
                rest = after;
            } else if let Some((name, after)) = name_in_braces(after) {
                pieces.push(Piece::Text(std::mem::take(&mut text)));
                pieces.push(match self.placeholder(name)? {
                    Piece::Folder if after.starts_with("/../") => Piece::Origin,
                    piece => piece,
                });
                rest = after;
            } else {
                text.push('{');
            }
        }
        pieces.push(Piece::Text(text + rest));
        Ok(pieces)
    }

    fn placeholder(&self, name: &str) -> Result<Piece, String> {
        if name.contains('+') {
            let terms = name.split('+').map(|term| self.term(term));
            return terms.collect::<Option<_>>().map(Piece::Sum).ok_or_else(|| {
                format!("{{{name}}} can add only whole numbers, lag, and settings that are whole")
            });
        }
        match own_placeholder(name) {
            Some(Piece::Stub | Piece::Name | Piece::Number) if !self.is_for_each_seat => {
                Err(format!(
                    r#"{{{name}}} differs by seat, so put it in an inner list: ["{{{name}}}"]"#
                ))
            }
            Some(Piece::StubOf(seat)) if seat >= self.fewest_seats => Err(format!(
                "a match may have no seat {seat}, since they count from 0; name them from {{bot0}}"
            )),
            Some(piece) => Ok(piece),
            None if self.settings.contains_key(name) => Ok(Piece::Setting(name.into())),
            None => Err(format!(
                "{{{name}}} stands for nothing; declare [settings.{name}], use one of folder, seed, \
                 seats, lag, bot, name and n, or write {{{{{name}}}}} for the braces themselves"
            )),
        }
    }

    fn term(&self, term: &str) -> Option<Piece> {
        match self.settings.get(term).map(|setting| &setting.default) {
            Some(SettingValue::Integer(_)) => Some(Piece::Setting(term.into())),
            _ if term == "lag" => Some(Piece::Lag),
            _ => term.parse::<i64>().ok().map(|_| Piece::Text(term.into())),
        }
    }
}

/// Splits `name}rest`.
fn name_in_braces(text: &str) -> Option<(&str, &str)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-+".contains(c);
    let rest = text.trim_start_matches(is_in_name);
    let name = &text[..text.len() - rest.len()];
    Some((name, rest.strip_prefix('}')?)).filter(|_| !name.is_empty())
}

impl Piece {
    fn fill(&self, values: &EngineMatch<'_>, seat: usize) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Folder => values.folder.into(),
            Self::Origin => values.origin.into(),
            // Many engines read a signed 32-bit number, and take 0 for none.
            Self::Seed => {
                let draw = Random::new(values.seed, "engine").below(i32::MAX as usize);
                (draw + 1).to_string()
            }
            Self::Seats => values.players.len().to_string(),
            Self::Lag => values.lag_ms.to_string(),
            Self::Setting(key) => match &values.settings[key] {
                serde_json::Value::String(text) => text.clone(),
                value => value.to_string(),
            },
            Self::Sum(terms) => {
                let number = |term: &Self| term.fill(values, seat).parse::<i128>().ok();
                terms.iter().filter_map(number).sum::<i128>().to_string()
            }
            Self::StubOf(seat) => values.stubs[*seat].clone(),
            Self::Stub => values.stubs[seat].clone(),
            Self::Name => values.players[seat].to_string(),
            Self::Number => (seat + 1).to_string(),
        }
    }
}
