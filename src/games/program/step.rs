//! Reads one line from a referee's program, and checks all that does not depend on the state of the
//! match.

use std::collections::BTreeMap;

use matchline_protocol::{printable, quote};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::games::time_control::DAY_MS;
use crate::games::{Audience, Extent, ReplyShape};

const MOST_LINES_IN_A_REPLY: usize = 1 << 16;
const LONGEST_REASON: usize = 32;
const LONGEST_CHOICE: usize = 256;

/// The keys of its maps are seats.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a JSON object")]
pub struct Step {
    pub send: BTreeMap<usize, Vec<String>>,
    pub ask: Option<BTreeMap<usize, Ask>>,
    pub reject: Option<BTreeMap<usize, String>>,
    pub out: BTreeMap<usize, String>,
    pub hint: BTreeMap<usize, Vec<String>>,
    pub choices: BTreeMap<usize, Vec<String>>,
    pub log: Vec<String>,
    pub secret: Vec<String>,
    pub frames: Vec<Frame>,
    pub teams: Option<Vec<i64>>,
    pub end: Option<End>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object, such as {}")]
pub struct Ask {
    lines: Option<usize>,
    until: Option<String>,
    last: bool,
    blank: bool,
    within: Option<u64>,
    startup: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "an object with text, svg or data"
)]
pub struct Frame {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    svg: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    /// The frame to show instead once the match is over. It may hold secrets, so it is never
    /// serialized as a part of this frame.
    #[serde(skip_serializing)]
    after: Option<Box<Frame>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with scores and a reason")]
pub struct End {
    pub scores: Vec<f64>,
    pub reason: String,
    pub text: Option<String>,
    pub roles: Option<Vec<String>>,
    pub teams: Option<Vec<i64>>,
    /// The seats that are ranked by their scores, though they had a fault.
    #[serde(default)]
    pub pardon: Vec<usize>,
}

impl Step {
    /// An error says what is wrong, and where.
    pub fn parse(line: &str, seats: usize, line_bytes: usize) -> Result<Self, String> {
        if !line.starts_with('{') {
            let why = "it is not a JSON object; print one on each line, and send anything else to \
                       stderr";
            return Err(why.into());
        }
        let step: Self = serde_json::from_str(line).map_err(|_| Self::why_unreadable(line))?;
        step.check_kind()?;
        step.check_seats(seats)?;
        step.check_lines(line_bytes)?;
        step.check_choices()?;
        for (seat, ask) in step.ask.iter().flatten() {
            ask.check().map_err(|why| format!("ask.{seat}: {why}"))?;
        }
        for frame in &step.frames {
            frame.check()?;
        }
        if let Some(teams) = &step.teams {
            check_length("teams", teams.len(), seats)?;
        }
        if let Some(end) = &step.end {
            end.check(seats).map_err(|why| format!("end: {why}"))?;
        }
        Ok(step)
    }

    /// Reads the line again to find the key at fault, since keeping track of keys is slow.
    fn why_unreadable(line: &str) -> String {
        let mut json = serde_json::Deserializer::from_str(line);
        match serde_path_to_error::deserialize::<_, Self>(&mut json) {
            Err(error) => error.to_string(),
            Ok(_) => {
                "there is more after its JSON object; print each step on a line of its own".into()
            }
        }
    }

    fn check_kind(&self) -> Result<(), &'static str> {
        let kinds = [
            self.ask.is_some(),
            self.end.is_some(),
            self.reject.is_some(),
        ];
        if kinds.iter().filter(|&&is_given| is_given).count() != 1 {
            return Err("a step needs exactly one of ask, end and reject");
        }
        let Some(reject) = &self.reject else {
            return Ok(());
        };
        let is_alone = self.send.is_empty()
            && self.out.is_empty()
            && self.hint.is_empty()
            && self.choices.is_empty()
            && self.log.is_empty()
            && self.secret.is_empty()
            && self.frames.is_empty()
            && self.teams.is_none();
        if !is_alone {
            return Err(
                "reject comes alone, since the round has not been acted on; remove the other keys",
            );
        }
        if reject.is_empty() {
            Err("reject names no seat")
        } else {
            Ok(())
        }
    }

    fn check_seats(&self, seats: usize) -> Result<(), String> {
        let asked = self.ask.as_ref().and_then(|ask| ask.keys().last());
        let rejected = self.reject.as_ref().and_then(|reject| reject.keys().last());
        let highest_seats = [
            ("send", self.send.keys().last()),
            ("ask", asked),
            ("reject", rejected),
            ("out", self.out.keys().last()),
            ("hint", self.hint.keys().last()),
        ];
        for (key, highest) in highest_seats {
            if let Some(&seat) = highest
                && seat >= seats
            {
                let last = seats - 1;
                return Err(format!(
                    "{key} names seat {seat}, but the seats go from 0 to {last}"
                ));
            }
        }
        Ok(())
    }

    fn check_choices(&self) -> Result<(), String> {
        for (seat, choices) in &self.choices {
            if !self.ask.as_ref().is_some_and(|ask| ask.contains_key(seat)) {
                return Err(format!(
                    "choices names seat {seat}, which this step does not ask"
                ));
            }
            let is_fit = |choice: &&String| {
                choice.len() <= LONGEST_CHOICE && printable(choice) == choice.as_str()
            };
            if let Some(choice) = choices.iter().find(|choice| !is_fit(choice)) {
                return Err(format!(
                    "choices.{seat}: {} is not one printable line of up to {LONGEST_CHOICE} bytes",
                    quote(choice)
                ));
            }
        }
        Ok(())
    }

    fn check_lines(&self, line_bytes: usize) -> Result<(), String> {
        for (seat, lines) in &self.send {
            for line in lines {
                if line.contains('\n') || line.contains('\r') {
                    return Err(format!(
                        "send.{seat}: {} holds a line break; make each line a string of its own",
                        quote(line)
                    ));
                }
                if line.len() > line_bytes {
                    return Err(format!(
                        "send.{seat}: a line has {} bytes, and the limit is {line_bytes}; \
                         cut what it repeats of a reply, or else raise line_bytes in game.toml",
                        line.len()
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Ask {
    fn check(&self) -> Result<(), String> {
        match (self.lines, &self.until) {
            (Some(_), Some(_)) => Err("give lines or until, not both".into()),
            (Some(lines), None) if !(1..=MOST_LINES_IN_A_REPLY).contains(&lines) => {
                Err(format!("lines goes from 1 to {MOST_LINES_IN_A_REPLY}"))
            }
            (None, Some(word)) if word.contains(char::is_whitespace) => {
                Err("until is one word, or empty".into())
            }
            (None, Some(_)) if self.blank => Err("give blank or until, not both".into()),
            _ if self.within.is_some_and(|ms| !(1..=DAY_MS).contains(&ms)) => {
                Err(format!("within goes from 1 to {DAY_MS} ms"))
            }
            _ => Ok(()),
        }
    }

    pub fn shape(self, line_bytes: usize) -> ReplyShape {
        let extent = match self.until {
            Some(word) if word.is_empty() => Extent::UntilBlank,
            Some(word) => Extent::UntilWord(word),
            None => Extent::Lines(self.lines.unwrap_or(1)),
        };
        ReplyShape {
            extent,
            keeps_last_only: self.last,
            counts_blank_lines: self.blank,
            line_bytes,
            within_ms: self.within,
            draws_on_startup: self.startup,
        }
    }
}

impl Frame {
    fn check(&self) -> Result<(), &'static str> {
        if self.text.is_none() && self.svg.is_none() && self.data.is_none() {
            return Err("frames: a frame needs text, svg or data");
        }
        match &self.after {
            Some(after) if after.after.is_some() => {
                Err("frames: an after cannot have an after of its own")
            }
            Some(after) => after.check(),
            None => Ok(()),
        }
    }

    /// The version of this frame that an audience may see.
    pub fn shown_to(&self, audience: Audience) -> &Self {
        match &self.after {
            Some(after) if audience.sees_secrets() => after,
            _ => self,
        }
    }
}

impl End {
    pub fn check(&self, seats: usize) -> Result<(), String> {
        if let Some(seat) = self.pardon.iter().find(|&&seat| seat >= seats) {
            let last = seats - 1;
            return Err(format!(
                "pardon names seat {seat}, but the seats go from 0 to {last}"
            ));
        }
        let lengths = [
            ("scores", Some(self.scores.len())),
            ("roles", self.roles.as_ref().map(Vec::len)),
            ("teams", self.teams.as_ref().map(Vec::len)),
        ];
        for (key, length) in lengths {
            if let Some(length) = length {
                check_length(key, length, seats)?;
            }
        }
        let is_word_character = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if !(1..=LONGEST_REASON).contains(&self.reason.len())
            || !self.reason.chars().all(is_word_character)
        {
            return Err(format!(
                "the reason {} is not one word of up to {LONGEST_REASON} letters, digits and -; \
                 sentences go in text",
                quote(&self.reason)
            ));
        }
        Ok(())
    }

    pub fn check_team_scores(&self) -> Result<(), String> {
        let teams = self.teams.as_deref().unwrap_or_default();
        for (seat, team) in teams.iter().enumerate() {
            let differs =
                |&mate: &usize| teams[mate] == *team && self.scores[mate] != self.scores[seat];
            if let Some(mate) = (0..seat).find(differs) {
                return Err(format!(
                    "end: seats {mate} and {seat} are in one team, so they need the same score"
                ));
            }
        }
        Ok(())
    }
}

pub fn check_length(key: &str, length: usize, seats: usize) -> Result<(), String> {
    if length == seats {
        return Ok(());
    }
    Err(format!(
        "{key} has {length} entries; give one for each of the {seats} seats"
    ))
}
