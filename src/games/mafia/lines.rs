//! Every sentence that the referee says, written and read back.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::roles::Role;

/// The messages that a player can say. Those from [`FIRST_WITH_SUBJECT`] on are followed by a name.
pub const MESSAGES: [&str; 17] = [
    "No",
    "Yes",
    "I am the cop",
    "I am the doctor",
    "I am a normal villager",
    "I trust this player: ",
    "I think this player is suspicious: ",
    "I think this player is the cop: ",
    "I think this player is the doctor: ",
    "I think this player is a normal villager: ",
    "I think this player is mafia: ",
    "Do you think this player is mafia? ",
    "I tried to save this player: ",
    "I successfully saved this player: ",
    "I investigated this player and found that they were mafia-aligned: ",
    "I investigated this player and found that they were village-aligned: ",
    "Will you please use your power on this player tonight? ",
];
pub const FIRST_WITH_SUBJECT: usize = 5;
pub const CLAIMS_COP: usize = 2;
pub const SUSPECTS: usize = 6;
pub const FOUND_MAFIA: usize = 14;
pub const FOUND_VILLAGE: usize = 15;

/// The original controller says a few things differently from its own documentation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wording {
    Published,
    Controller,
}

/// One thing that the referee tells a player. Some take more than one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub enum Announcement<'a> {
    Day(u32),
    /// The player's own role. The allies are told only to a mafioso.
    Dealt {
        role: Role,
        allies: Vec<&'a str>,
    },
    Said {
        speaker: &'a str,
        message: usize,
        subject: Option<&'a str>,
        recipient: Option<&'a str>,
    },
    Voted {
        voter: &'a str,
        target: Option<&'a str>,
    },
    Lynched {
        name: &'a str,
        role: Role,
    },
    NoLynch,
    Night(Role),
    /// Only the controller's wording tells the role.
    Killed {
        name: &'a str,
        role: Option<Role>,
    },
    Investigated {
        suspect: &'a str,
        is_mafia: bool,
    },
    Alive(Vec<&'a str>),
}

/// `DEALT` and `NIGHT` are in the order of [`Role::ALL`]. A villager is told neither.
const DEALT: [&str; 3] = [
    "You are a member of the mafia",
    "You are the cop",
    "You are the doctor",
];
const NIGHT: [&str; 3] = [
    "It is night. Vote for a victim.",
    "It is night. Who would you like to investigate?",
    "It is night. Who would you like to save?",
];
const FIRST_DAY: &str = "Rise and shine! Today is day 0.";
const NO_LYNCH: &str = "The town opted to lynch no one today.";

impl<'a> Announcement<'a> {
    /// The lines to send, each with its line break. Empty if there is nothing to say.
    pub fn text(&self, wording: Wording) -> String {
        let worded = |published, controller| match wording {
            Wording::Published => published,
            Wording::Controller => controller,
        };
        let stop = worded("", ".");
        match self {
            Self::Day(0) => format!(
                "{FIRST_DAY}\n\
                 No voting will occur today.\n\
                 Be warned: Tonight the mafia will strike.\n"
            ),
            Self::Day(day) => format!("Dawn of day {day}.\n"),
            Self::Dealt { role, allies } => match role {
                Role::Villager => String::new(),
                Role::Mafia => format!("{}.\nYour allies are:\n{}\n", DEALT[0], allies.join("\n")),
                Role::Cop | Role::Doctor => format!("{}{stop}\n", DEALT[*role as usize]),
            },
            Self::Said {
                speaker,
                message,
                subject,
                recipient,
            } => {
                let address = match recipient {
                    Some(name) => format!("{name}{} ", worded(":", ",")),
                    None => String::new(),
                };
                let message = MESSAGES[*message];
                let subject = subject.unwrap_or_default();
                format!("{speaker} says \"{address}{message}{subject}\"\n")
            }
            Self::Voted { voter, target } => {
                let verb = worded("votes to kill", "has voted to lynch");
                let target = target.unwrap_or("no one");
                format!("{voter} {verb} {target}{stop}\n")
            }
            Self::NoLynch => format!("{NO_LYNCH}\n"),
            Self::Lynched { name, role } => {
                let title = role.title();
                format!("The town has killed {name}!\nThey were {title}{stop}\n")
            }
            Self::Night(Role::Villager) => String::new(),
            Self::Night(role) => format!("{}\n", NIGHT[*role as usize]),
            Self::Killed { name, role } => match role {
                Some(role) if wording == Wording::Controller => {
                    let title = role.title();
                    format!("Last night, {name} was killed. They were {title}.\n")
                }
                _ => format!("Last night, {name} was killed.\n"),
            },
            Self::Investigated { suspect, is_mafia } => {
                let side = if *is_mafia { "mafia" } else { "village" };
                format!("Investigations showed that {suspect} is {side}-aligned.\n")
            }
            Self::Alive(_) if wording == Wording::Controller => String::new(),
            Self::Alive(names) => format!("These players are still alive: {}\n", names.join(", ")),
        }
    }

    /// Reads the announcements in one block of lines, in either wording.
    pub fn read(block: &'a str) -> Vec<Self> {
        let lines: Vec<_> = block.lines().collect();
        (0..lines.len())
            .filter_map(|index| Self::talk(lines[index]).or_else(|| Self::event(&lines[index..])))
            .collect()
    }

    /// Reads a player's vote or message.
    fn talk(line: &'a str) -> Option<Self> {
        let (speaker, rest) = line.split_once(' ')?;
        if let Some(target) = rest
            .strip_prefix("votes to kill ")
            .or_else(|| between(rest, "has voted to lynch ", "."))
        {
            return Some(Self::Voted {
                voter: speaker,
                target: (target != "no one").then_some(target),
            });
        }
        let mut speech = between(rest, "says \"", "\"")?;
        let mut recipient = None;
        if let Some((first_word, rest)) = speech.split_once(' ')
            && let Some(name) = first_word.strip_suffix([':', ','])
        {
            recipient = Some(name);
            speech = rest;
        }
        let (message, subject) = MESSAGES
            .iter()
            .enumerate()
            .find_map(|(id, text)| Some((id, speech.strip_prefix(text)?)))?;
        Some(Self::Said {
            speaker,
            message,
            subject: (!subject.is_empty()).then_some(subject),
            recipient,
        })
    }

    /// Reads the announcement that starts at the first of `lines`. It may go on in the later ones.
    fn event(lines: &[&'a str]) -> Option<Self> {
        let (&line, after) = lines.split_first()?;
        let role_in = |text: &str| {
            Role::ALL
                .into_iter()
                .find(|role| text.trim_end_matches('.').ends_with(role.title()))
        };
        let role_for = |sentences: [&str; 3]| {
            let index = sentences.iter().position(|text| line.starts_with(text))?;
            Some(Role::ALL[index])
        };
        if line == FIRST_DAY {
            return Some(Self::Day(0));
        }
        if line == NO_LYNCH {
            return Some(Self::NoLynch);
        }
        if let Some(day) = between(line, "Dawn of day ", ".") {
            return day.parse().ok().map(Self::Day);
        }
        if let Some(name) = between(line, "The town has killed ", "!") {
            let role = role_in(after.first()?)?;
            return Some(Self::Lynched { name, role });
        }
        if let Some(names) = line.strip_prefix("These players are still alive: ") {
            return Some(Self::Alive(names.split(", ").collect()));
        }
        if let Some(role) = role_for(NIGHT) {
            return Some(Self::Night(role));
        }
        if let Some(role) = role_for(DEALT) {
            let allies = after.iter().skip(1).copied().collect();
            return Some(Self::Dealt { role, allies });
        }
        if let Some(rest) = line.strip_prefix("Last night, ") {
            let (name, rest) = rest.split_once(' ')?;
            let role = role_in(rest);
            return Some(Self::Killed { name, role });
        }
        let (suspect, side) =
            between(line, "Investigations showed that ", "-aligned.")?.split_once(" is ")?;
        Some(Self::Investigated {
            suspect,
            is_mafia: side == "mafia",
        })
    }
}

fn between<'a>(text: &'a str, prefix: &str, suffix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix)?.strip_suffix(suffix)
}

impl FromStr for Wording {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Published, Self::Controller]
            .into_iter()
            .find(|wording| wording.to_string() == text)
            .ok_or("it is published or controller")
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Published => "published",
            Self::Controller => "controller",
        })
    }
}
