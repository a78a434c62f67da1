//! What a player's line means. Only names and who is alive go into it, so no warning can betray a
//! secret.

use matchline_protocol::{Name, quote};

use super::lines::{FIRST_WITH_SUBJECT, MESSAGES};
use crate::games::Mistake;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Answer {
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

/// What an answer does, which it does even if it was a slip.
pub type Reading = (Answer, Result<(), Mistake>);

pub struct Town<'a> {
    pub names: &'a [Name],
    pub alive: &'a [bool],
}

impl Town<'_> {
    pub fn read_day(&self, line: &str, may_vote: bool) -> Reading {
        let lower = line.to_ascii_lowercase();
        let nothing =
            |kind, why: &str| (Answer::Nothing, Err(slip(kind, line, "does nothing", why)));
        match lower.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [] => (Answer::Nothing, Ok(())),
            ["vote", ..] if !may_vote => nothing("vote-on-day-0", "there is no voting on day 0"),
            ["vote", ref target @ ..] => self.choose(line, target, false),
            ["say", ref words @ ..] => self
                .say(words)
                .map_or_else(|(kind, why)| nothing(kind, why), |say| (say, Ok(()))),
            _ => nothing(
                "unknown-answer",
                "by day, answer say ID [SUBJECT] [RECIPIENT], vote NAME or a blank line",
            ),
        }
    }

    pub fn read_night(&self, line: &str, may_name_the_dead: bool) -> Reading {
        match line
            .to_ascii_lowercase()
            .split_ascii_whitespace()
            .collect::<Vec<_>>()[..]
        {
            [] => (Answer::Nothing, Ok(())),
            ["vote" | "say", _, ..] => (
                Answer::Nothing,
                Err(slip(
                    "night-syntax",
                    line,
                    "names no one",
                    "by night, answer a bare name",
                )),
            ),
            ref target => self.choose(line, target, may_name_the_dead),
        }
    }

    fn choose(&self, line: &str, words: &[&str], may_name_the_dead: bool) -> Reading {
        let no_one = |kind, why| {
            (
                Answer::Choose(None),
                Err(slip(kind, line, "counts as no one", why)),
            )
        };
        match words {
            ["no", "one"] => (Answer::Choose(None), Ok(())),
            &[name] if let Some(seat) = self.seat(name) => {
                if self.alive[seat] || may_name_the_dead {
                    (Answer::Choose(Some(seat)), Ok(()))
                } else {
                    no_one("dead-target", "that player is dead")
                }
            }
            _ => no_one("unknown-target", "name one living player, or no one"),
        }
    }

    fn say(&self, words: &[&str]) -> Result<Answer, (&'static str, &'static str)> {
        let id = words
            .first()
            .and_then(|id| id.parse().ok())
            .filter(|&id| id < MESSAGES.len());
        let message = id.ok_or(("unknown-message", "say takes a message number from 0 to 16"))?;
        let mut named = words[1..].iter().map(|name| {
            self.seat(name)
                .ok_or(("unknown-player", "it names no player"))
        });
        let subject = match message {
            ..FIRST_WITH_SUBJECT => None,
            _ => Some(named.next().ok_or((
                "missing-subject",
                "messages 5 to 16 need the name of a subject",
            ))??),
        };
        match (named.next().transpose()?, named.next()) {
            (recipient, None) => Ok(Answer::Say {
                message,
                subject,
                recipient,
            }),
            _ => Err(("extra-words", "nothing may follow the recipient")),
        }
    }

    fn seat(&self, name: &str) -> Option<usize> {
        self.names
            .iter()
            .position(|player| player.as_str().eq_ignore_ascii_case(name))
    }
}

fn slip(kind: &'static str, line: &str, effect: &str, why: &str) -> Mistake {
    Mistake::Slip {
        kind,
        why: format!("{} {effect}: {why}", quote(line)),
    }
}
