//! Reads what a player's line means. Only the names and who is alive are consulted, so no warning
//! can reveal a secret.

use matchline_protocol::{Name, quote};

use super::lines::{FIRST_WITH_SUBJECT, MESSAGES};
use crate::games::Mistake;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    #[default]
    Nothing,
    Say {
        message: usize,
        subject: Option<usize>,
        recipient: Option<usize>,
    },
    /// A vote by day, or a name by night. `None` is no one.
    Choose(Option<usize>),
}

pub struct ParsedLine {
    /// What the line does, even if it has a slip.
    pub intent: Intent,
    pub slip: Option<Mistake>,
}

/// Why a line cannot be taken as it was written.
struct LineFlaw {
    /// The kind of the [`Mistake::Slip`].
    kind: &'static str,
    why: &'static str,
}

/// The public facts that a line is read against.
pub struct Town<'a> {
    pub names: &'a [Name],
    pub alive: &'a [bool],
}

impl Town<'_> {
    pub fn read_day(&self, line: &str, may_vote: bool) -> ParsedLine {
        let lower_case = line.to_ascii_lowercase();
        let words: Vec<_> = lower_case.split_ascii_whitespace().collect();
        let flaw = match words.as_slice() {
            [] => return ParsedLine::valid(Intent::Nothing),
            ["vote", target @ ..] if may_vote => return self.choose(line, target, false),
            ["vote", ..] => LineFlaw {
                kind: "vote-on-day-0",
                why: "there is no voting on day 0",
            },
            ["say", words @ ..] => match self.say(words) {
                Ok(intent) => return ParsedLine::valid(intent),
                Err(flaw) => flaw,
            },
            _ => LineFlaw {
                kind: "unknown-answer",
                why: "by day, answer say ID [SUBJECT] [RECIPIENT], vote NAME or a blank line",
            },
        };
        ParsedLine {
            intent: Intent::Nothing,
            slip: Some(flaw.into_slip(line, "does nothing")),
        }
    }

    pub fn read_night(&self, line: &str, may_name_the_dead: bool) -> ParsedLine {
        let lower_case = line.to_ascii_lowercase();
        let words: Vec<_> = lower_case.split_ascii_whitespace().collect();
        match words.as_slice() {
            [] => ParsedLine::valid(Intent::Nothing),
            ["vote" | "say", _, ..] => {
                let flaw = LineFlaw {
                    kind: "night-syntax",
                    why: "by night, answer a bare name",
                };
                ParsedLine {
                    intent: Intent::Nothing,
                    slip: Some(flaw.into_slip(line, "names no one")),
                }
            }
            target => self.choose(line, target, may_name_the_dead),
        }
    }

    fn choose(&self, line: &str, words: &[&str], may_name_the_dead: bool) -> ParsedLine {
        let flaw = match words {
            ["no", "one"] => return ParsedLine::valid(Intent::Choose(None)),
            &[name] if let Some(seat) = self.seat(name) => {
                if self.alive[seat] || may_name_the_dead {
                    return ParsedLine::valid(Intent::Choose(Some(seat)));
                }
                LineFlaw {
                    kind: "dead-target",
                    why: "that player is dead",
                }
            }
            _ => LineFlaw {
                kind: "unknown-target",
                why: "name one living player, or no one",
            },
        };
        ParsedLine {
            intent: Intent::Choose(None),
            slip: Some(flaw.into_slip(line, "counts as no one")),
        }
    }

    /// Reads the words after `say`.
    fn say(&self, words: &[&str]) -> Result<Intent, LineFlaw> {
        let mut words = words.iter();
        let id = words.next().and_then(|id| id.parse::<usize>().ok());
        let message = id.filter(|&id| id < MESSAGES.len()).ok_or(LineFlaw {
            kind: "unknown-message",
            why: "say takes a message number from 0 to 16",
        })?;
        let subject = if message >= FIRST_WITH_SUBJECT {
            let name = words.next().ok_or(LineFlaw {
                kind: "missing-subject",
                why: "messages 5 to 16 need the name of a subject",
            })?;
            Some(self.mentioned_seat(name)?)
        } else {
            None
        };
        let recipient = match words.next() {
            Some(name) => Some(self.mentioned_seat(name)?),
            None => None,
        };
        if words.next().is_some() {
            return Err(LineFlaw {
                kind: "extra-words",
                why: "nothing may follow the recipient",
            });
        }
        Ok(Intent::Say {
            message,
            subject,
            recipient,
        })
    }

    fn mentioned_seat(&self, name: &str) -> Result<usize, LineFlaw> {
        self.seat(name).ok_or(LineFlaw {
            kind: "unknown-player",
            why: "it names no player",
        })
    }

    fn seat(&self, name: &str) -> Option<usize> {
        self.names
            .iter()
            .position(|player| player.as_str().eq_ignore_ascii_case(name))
    }
}

impl ParsedLine {
    fn valid(intent: Intent) -> Self {
        Self { intent, slip: None }
    }
}

impl LineFlaw {
    /// `effect` says what the line does instead, such as `does nothing`.
    fn into_slip(self, line: &str, effect: &str) -> Mistake {
        Mistake::Slip {
            kind: self.kind,
            why: format!("{} {effect}: {}", quote(line), self.why),
        }
    }
}
