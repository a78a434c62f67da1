//! The lobby's commands, as typed.

use matchline_protocol::{Control, quote};

#[derive(Debug, PartialEq)]
pub enum Command {
    Help(Option<String>),
    Games,
    Who,
    Login(String, Option<String>),
    Register(String),
    Play(Vec<String>),
    Practice(Vec<String>),
    Manual(bool),
    Watch(u64),
    Leave,
    Resign,
    Hangup,
    Resumable,
    Resume(String, u64),
    Quit,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadCommand {
    #[error("{0} is not a command; type help to see them")]
    Unknown(String),
    #[error("write it as: {0}")]
    Usage(&'static str),
}

/// Each command's form, and what it does.
pub const COMMANDS: &[(&str, &str)] = &[
    ("practice GAME [KEY=VALUE ...]", "play by hand against a house bot; start here"),
    ("games", "list the games"),
    ("help [TOPIC]", "explain a game, or: play, clock"),
    ("who", "list who is here"),
    ("login NAME [TOKEN]", "take a name as a guest, or a registered one with its token"),
    ("register NAME", "claim a name, for rated play and tournaments"),
    ("play GAME [KEY=VALUE ...]", "wait for one match"),
    ("manual on|off", "explanations and time to think, in rooms and house matches"),
    ("watch MATCH", "follow a match, by its number in who"),
    ("leave", "stop waiting or watching"),
    ("resign", "give up the match"),
    ("hangup", "for adapters: the bot has ended, and will send no more lines"),
    ("resumable", "for adapters: be pinged, and get a secret for resume"),
    ("resume SECRET LINES", "for adapters: go on with a session after its connection broke"),
    ("quit", "close the connection"),
];

impl Command {
    pub fn parse(line: &str) -> Result<Self, BadCommand> {
        let mut words = line.strip_prefix('@').unwrap_or(line).split_whitespace();
        let typed = words.next().unwrap_or_default();
        let (word, rest) = (typed.to_ascii_lowercase(), words.collect::<Vec<_>>());
        let owned = || rest.iter().map(|&word| word.to_owned()).collect();
        Ok(match (word.as_str(), rest.as_slice()) {
            ("help", [] | [_]) => Self::Help(rest.first().map(|topic| topic.to_ascii_lowercase())),
            ("games", []) => Self::Games,
            ("who", []) => Self::Who,
            ("login", [name] | [name, _]) => Self::Login((*name).into(), rest.get(1).map(|&token| token.into())),
            ("register", [name]) => Self::Register((*name).into()),
            ("play", _) => Self::Play(owned()),
            ("practice", _) => Self::Practice(owned()),
            ("manual", [on]) if on.eq_ignore_ascii_case("on") => Self::Manual(true),
            ("manual", [off]) if off.eq_ignore_ascii_case("off") => Self::Manual(false),
            ("watch", [id]) if let Ok(id) = id.trim_start_matches('#').parse() => Self::Watch(id),
            ("leave", []) => Self::Leave,
            ("resign", []) => Self::Resign,
            ("hangup", []) => Self::Hangup,
            ("resumable", []) => Self::Resumable,
            ("resume", [secret, got]) if let Ok(got) = got.parse() => Self::Resume((*secret).into(), got),
            ("quit", []) => Self::Quit,
            _ => {
                let usage = COMMANDS.iter().find(|(usage, _)| usage.split(' ').next() == Some(&word));
                return Err(
                    usage.map_or_else(|| BadCommand::Unknown(quote(typed)), |(usage, _)| BadCommand::Usage(usage))
                );
            }
        })
    }
}

impl From<BadCommand> for Control {
    fn from(error: BadCommand) -> Self {
        Self::error(if matches!(error, BadCommand::Unknown(_)) { "unknown-command" } else { "bad-command" }, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spacing_and_the_at_sign_do_not_matter() {
        assert_eq!(Command::parse("@LOGIN \t Ann"), Ok(Command::Login("Ann".into(), None)));
        assert_eq!(Command::parse("Manual ON"), Ok(Command::Manual(true)));
    }

    #[test]
    fn a_known_word_with_wrong_arguments_gets_its_usage() {
        assert_eq!(Command::parse("manual maybe"), Err(BadCommand::Usage("manual on|off")));
        assert_eq!(Command::parse("@"), Err(BadCommand::Unknown("\"\"".into())));
    }
}
