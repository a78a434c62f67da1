//! The lobby's commands, as typed.

use matchline_protocol::{Control, quote};

use self::HelpPage::{First, More, Programs};
use crate::games::Level;

#[derive(Debug, PartialEq)]
pub enum Command {
    Help(Option<String>),
    Games,
    Who,
    Login {
        name: String,
        token: Option<String>,
    },
    Register(String),
    Play(Vec<String>),
    Practice(Vec<String>),
    Meet(Vec<String>),
    Join(String),
    Fill(Level),
    Challenge {
        name: String,
        words: Vec<String>,
    },
    Accept(Option<String>),
    Decline(Option<String>),
    Rematch,
    Rooms(Option<String>),
    Ratings(String),
    Tournaments,
    Say(Speech),
    Hearers,
    Undo,
    Manual(bool),
    Plain(bool),
    View(bool),
    Watch(u64),
    Leave,
    /// Unlike `Leave`, it never leaves a table.
    LeaveWait,
    Resign,
    Hangup,
    Resumable,
    Resume {
        secret: String,
        got: u64,
    },
    Hosting,
    Submit {
        game: String,
        bytes: u64,
        is_gzip: bool,
    },
    Languages,
    Verdict {
        game: String,
        version: Option<u32>,
    },
    Restore {
        game: String,
        version: u32,
    },
    Log(u64),
    Worker {
        token: String,
        protocol: u32,
    },
    Quit,
}

#[derive(Debug, PartialEq)]
pub struct Speech {
    pub text: String,
    /// The only place in which it may be said, as `@said` names places.
    pub only_in: Option<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadCommand {
    #[error("{0} is not a command; type help to see them")]
    Unknown(String),
    #[error("write it as: {0}")]
    Usage(&'static str),
}

/// Which page of `help` lists a command.
#[derive(Clone, Copy, PartialEq)]
pub enum HelpPage {
    First,
    More,
    Programs,
}

/// Each command's page, its form, and what it does.
#[rustfmt::skip]
pub const COMMANDS: &[(HelpPage, &str, &str)] = &[
    (First, "plain [on|off]", "read just the text, without the lines for programs"),
    (First, "login NAME [TOKEN]", "take a name, so that friends can find you"),
    (First, "practice GAME [KEY=VALUE ...]", "play a house bot"),
    (First, "who", "list who is here"),
    (First, "challenge NAME [GAME] [KEY=VALUE ...]", "play someone who is here"),
    (First, "meet GAME room=NAME [KEY=VALUE ...]", "wait for friends in a room"),
    (First, "say TEXT", "talk to the lobby, your room, or your match"),
    (First, "help [TOPIC]", "explain a GAME, a command, or: more, friends, play, clock"),
    (First, "quit", "close the connection"),
    (More, "games", "list the games"),
    (More, "accept [NAME]", "take up a challenge"),
    (More, "decline [NAME]", "turn a challenge down"),
    (More, "rematch", "play your last opponents again"),
    (More, "fill [house|house-random]", "start your room's match, with bots in the empty seats"),
    (More, "rooms [NAME]", "list the waiting rooms, and who takes any challenge"),
    (More, "join NAME", "take a seat in a room in which someone waits"),
    (More, "hearers", "list who would hear you say something"),
    (More, "ratings GAME", "show the top of a ladder"),
    (More, "tournaments", "list the latest tournaments"),
    (More, "register NAME", "claim a name, for rated play and tournaments"),
    (More, "play GAME [KEY=VALUE ...]", "wait for one match, as a bot does"),
    (More, "manual on|off", "explanations and time to think, in rooms and house matches"),
    (More, "watch MATCH", "follow a match, by its number in who"),
    (More, "leave [wait]", "stop waiting or watching, or leave your last match's table"),
    (More, "undo", "take back what you typed out of turn"),
    (More, "resign", "give up the match"),
    (Programs, "hangup", "the bot has ended, and will send no more lines"),
    (Programs, "view on|off", "in manual play, get values in place of explanations"),
    (Programs, "say-in lobby|room|match TEXT", "say, but only if you are there"),
    (Programs, "resumable", "be pinged, and get a secret for resume"),
    (Programs, "resume SECRET LINES", "go on with a session after its connection broke"),
    (Programs, "hosting", "the limits on a bot that is handed in"),
    (Programs, "submit GAME BYTES [gzip]", "hand in a bot"),
    (Programs, "languages", "what a hosted bot can be written in"),
    (Programs, "verdict GAME [VERSION]", "the log of your hosted bot's build and trial"),
    (Programs, "restore GAME VERSION", "put an earlier version of your hosted bot back in play"),
    (Programs, "log MATCH", "what your hosted bot wrote to stderr"),
    (Programs, "worker TOKEN PROTOCOL", "offer a worker's slot"),
];

impl Command {
    pub fn parse(line: &str) -> Result<Self, BadCommand> {
        let mut words = line.strip_prefix('@').unwrap_or(line).split_whitespace();
        let typed = words.next().unwrap_or_default();
        let word = typed.to_ascii_lowercase();
        let rest: Vec<_> = words.collect();
        let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        let optional = |index: usize| rest.get(index).map(|&word| word.to_owned());
        Ok(match (word.as_str(), rest.as_slice()) {
            ("help", [] | [_]) => Self::Help(rest.first().map(|topic| topic.to_ascii_lowercase())),
            ("games", []) => Self::Games,
            ("who", []) => Self::Who,
            ("login", &[name] | &[name, _]) => Self::Login {
                name: name.into(),
                token: optional(1),
            },
            ("register", &[name]) => Self::Register(name.into()),
            ("play", words) => Self::Play(owned(words)),
            ("practice", words) => Self::Practice(owned(words)),
            ("meet", words) => Self::Meet(owned(words)),
            ("join", &[room]) => Self::Join(room.into()),
            ("fill", []) => Self::Fill(Level::Strong),
            ("fill", [name]) if let Some(level) = Level::from_house_name(name) => Self::Fill(level),
            ("challenge", [name, words @ ..]) => Self::Challenge {
                name: name.to_string(),
                words: owned(words),
            },
            ("accept", [] | [_]) => Self::Accept(optional(0)),
            ("decline", [] | [_]) => Self::Decline(optional(0)),
            ("rematch", []) => Self::Rematch,
            ("rooms", [] | [_]) => Self::Rooms(optional(0)),
            ("ratings", &[game]) => Self::Ratings(game.into()),
            ("tournaments", []) => Self::Tournaments,
            ("say", [_, ..]) => Self::Say(Speech {
                text: rest.join(" "),
                only_in: None,
            }),
            ("say-in", [place, words @ ..]) if !words.is_empty() => Self::Say(Speech {
                text: words.join(" "),
                only_in: Some(place.to_ascii_lowercase()),
            }),
            ("hearers", []) => Self::Hearers,
            ("undo", []) => Self::Undo,
            ("manual", [word]) if let Some(is_on) = switch(word) => Self::Manual(is_on),
            ("plain", []) => Self::Plain(true),
            ("plain", [word]) if let Some(is_on) = switch(word) => Self::Plain(is_on),
            ("view", [word]) if let Some(is_on) = switch(word) => Self::View(is_on),
            ("watch", [id]) if let Ok(id) = id.trim_start_matches('#').parse() => Self::Watch(id),
            ("leave", []) => Self::Leave,
            ("leave", [what]) if what.eq_ignore_ascii_case("wait") => Self::LeaveWait,
            ("resign", []) => Self::Resign,
            ("hangup", []) => Self::Hangup,
            ("resumable", []) => Self::Resumable,
            ("resume", &[secret, got]) if let Ok(got) = got.parse() => Self::Resume {
                secret: secret.into(),
                got,
            },
            ("hosting", []) => Self::Hosting,
            ("submit", &[game, bytes] | &[game, bytes, "gzip"])
                if let Ok(bytes) = bytes.parse() =>
            {
                Self::Submit {
                    game: game.into(),
                    bytes,
                    is_gzip: rest.len() == 3,
                }
            }
            ("languages", []) => Self::Languages,
            ("verdict", &[game]) => Self::Verdict {
                game: game.into(),
                version: None,
            },
            ("verdict", &[game, version]) if let Ok(version) = version.parse() => Self::Verdict {
                game: game.into(),
                version: Some(version),
            },
            ("restore", &[game, version]) if let Ok(version) = version.parse() => Self::Restore {
                game: game.into(),
                version,
            },
            ("log", [id]) if let Ok(id) = id.trim_start_matches('#').parse() => Self::Log(id),
            ("worker", &[token, protocol]) if let Ok(protocol) = protocol.parse() => Self::Worker {
                token: token.into(),
                protocol,
            },
            ("quit", []) => Self::Quit,
            _ => {
                return Err(match usage_of(&word) {
                    Some(usage) => BadCommand::Usage(usage),
                    None => BadCommand::Unknown(quote(typed)),
                });
            }
        })
    }

    /// Whether a private server obeys it before the client has logged in.
    pub fn precedes_login(&self) -> bool {
        matches!(
            self,
            Self::Login { token: Some(_), .. }
                | Self::Plain(_)
                | Self::View(_)
                | Self::Resumable
                | Self::Resume { .. }
                | Self::Hosting
                | Self::Worker { .. }
                | Self::Quit
        )
    }

    /// Whether it may be obeyed before the moves that were typed ahead of it.
    pub fn overtakes_moves(&self) -> bool {
        matches!(
            self,
            Self::Undo
                | Self::Say(_)
                | Self::Plain(_)
                | Self::Help(_)
                | Self::Who
                | Self::Games
                | Self::Hearers
                | Self::Rooms(_)
                | Self::Tournaments
        )
    }

    /// Whether only a person would send it, even with an `@`.
    pub fn is_personal(&self) -> bool {
        matches!(
            self,
            Self::Manual(true)
                | Self::Plain(true)
                | Self::View(true)
                | Self::Practice(_)
                | Self::Meet(_)
                | Self::Join(_)
                | Self::Challenge { .. }
                | Self::Accept(_)
                | Self::Rematch
                | Self::Say(_)
        )
    }
}

fn switch(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    }
}

fn usage_of(word: &str) -> Option<&'static str> {
    let mut usages = COMMANDS.iter().map(|&(_page, usage, _purpose)| usage);
    usages.find(|usage| usage.split(' ').next() == Some(word))
}

impl From<BadCommand> for Control {
    fn from(error: BadCommand) -> Self {
        let code = match error {
            BadCommand::Unknown(_) => "unknown-command",
            BadCommand::Usage(_) => "bad-command",
        };
        Self::error(code, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_and_the_at_sign_do_not_matter() {
        let login = Command::Login {
            name: "Ann".into(),
            token: None,
        };
        assert_eq!(Command::parse("@LOGIN \t Ann"), Ok(login));
        assert_eq!(Command::parse("Manual ON"), Ok(Command::Manual(true)));
    }

    #[test]
    fn a_known_word_with_wrong_arguments_gets_its_usage() {
        assert_eq!(
            Command::parse("manual maybe"),
            Err(BadCommand::Usage("manual on|off"))
        );
        assert_eq!(Command::parse("@"), Err(BadCommand::Unknown("\"\"".into())));
    }
}
