//! Reads the line in which an engine gives its result.

use matchline_protocol::Name;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::games::Outcome;
use crate::games::program::referee::RULES_VERSION;
use crate::games::program::scoring::by_scores;
use crate::games::program::step::{End, check_length};

const FORMS: &str = concat!(
    r#"print a number for each seat on one line, or {"scores": [...]}, or {"ranks": [...]}; "#,
    "a `result` command can make that of the engine's own output"
);

#[derive(Debug)]
pub struct EngineResult {
    end: End,
    /// If this is false, the scores of `end` only stand for ranks.
    has_scores: bool,
    /// The seats that the engine says were at fault.
    pub errors: Vec<usize>,
}

/// The form of psyleague and CG Arena, whose other keys are theirs.
#[derive(Deserialize)]
struct Ranks {
    ranks: Vec<f64>,
    scores: Option<Vec<f64>>,
}

impl EngineResult {
    pub fn parse(line: &str, seats: usize) -> Result<Self, String> {
        let mut object = if line.starts_with('{') {
            serde_json::from_str(line).map_err(|error| format!("it is not JSON: {error}"))?
        } else {
            Map::from_iter([("scores".into(), numbers(line).ok_or(FORMS)?.into())])
        };
        if let Some(Value::Object(end)) = object.remove("end") {
            object.extend(end);
        }
        let errors = match object.remove("errors") {
            Some(flags) => flagged_seats(&flags, seats)?,
            None => Vec::new(),
        };
        let mut has_scores = true;
        if object.contains_key("ranks") {
            let Ranks { ranks, scores } = read(object)?;
            check_length("ranks", ranks.len(), seats)?;
            let scores = scores.filter(|scores| agree(scores, &ranks));
            has_scores = scores.is_some();
            let scores = scores.unwrap_or_else(|| ranks.iter().map(|rank| -rank).collect());
            object = Map::from_iter([("scores".into(), scores.into())]);
        }
        let reason = if has_scores { "scores" } else { "ranks" };
        object.entry("reason").or_insert(reason.into());
        let end: End = read(object)?;
        end.check(seats)?;
        end.check_team_scores()?;
        Ok(Self {
            end,
            has_scores,
            errors,
        })
    }

    pub fn outcome(self, at_fault: &[bool], players: &[Name]) -> Outcome {
        let mut outcome = by_scores(self.end, at_fault, players, RULES_VERSION);
        for placing in &mut outcome.placings {
            placing.score.take_if(|_| !self.has_scores);
        }
        outcome
    }
}

fn read<T: serde::de::DeserializeOwned>(object: Map<String, Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(object)).map_err(|error| error.to_string())
}

/// Reads `3 1`, `3,1` or `[3, 1]`.
fn numbers(line: &str) -> Option<Vec<f64>> {
    let bare = line.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let words = bare.unwrap_or(line).split([' ', '\t', ',']);
    let number = |word: &str| word.parse().ok().filter(|it: &f64| it.is_finite());
    words.filter(|word| !word.is_empty()).map(number).collect()
}

fn flagged_seats(flags: &Value, seats: usize) -> Result<Vec<usize>, String> {
    let is_set = |flag: &Value| flag.as_bool().or(flag.as_f64().map(|count| count != 0.0));
    let flags: Option<Vec<_>> = flags
        .as_array()
        .and_then(|it| it.iter().map(is_set).collect());
    let flags = flags.ok_or("errors is a list with 0 or 1 for each seat")?;
    check_length("errors", flags.len(), seats)?;
    Ok((0..seats).filter(|&seat| flags[seat]).collect())
}

/// Whether the scores put the seats in the order of the ranks.
fn agree(scores: &[f64], ranks: &[f64]) -> bool {
    let seats = || scores.iter().zip(ranks);
    scores.len() == ranks.len()
        && seats().all(|(score, rank)| seats().all(|(other, its)| (score > other) == (rank < its)))
}
