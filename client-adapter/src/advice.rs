//! What the user is told about a match besides its result.

use std::collections::HashSet;

use matchline_protocol::Control;

use crate::options::Options;
use crate::output::say;
use crate::relay::Relay;

/// Remembers what has been said, so that a long series does not repeat itself.
#[derive(Default)]
pub struct Advice {
    kinds_said: HashSet<String>,
}

impl Advice {
    pub fn say_once(&mut self, kind: &str, text: &str) {
        if self.kinds_said.insert(kind.into()) {
            say(text);
        }
    }

    pub fn on_control_line(&mut self, line: &Control, relay: &Relay, options: &Options) {
        let field = |key| line.field(key).unwrap_or_default();
        let count = |key| field(key).parse::<usize>().unwrap_or_default();
        let needs_others = options.vs.is_none() && !options.accept_challenges;
        match (line.word(), &options.tournament) {
            ("queued", Some(tournament)) if count("waiting") > 0 => {
                let text = format!("entered in {tournament}; waiting for its matches");
                self.say_once("queued", &text);
            }
            ("queued", None) if needs_others && count("waiting") < count("seats") => {
                let waiting = field("waiting");
                let seats = field("seats");
                let text = format!("waiting for a match ({waiting} of {seats} seats)");
                self.say_once("queued", &text);
            }
            ("info", _) if field("warning") == "overdue" => self.explain_silence(relay),
            ("info", _) => {
                let text = field("text");
                let kind = line.field("warning").unwrap_or(text);
                self.say_once(kind, text);
            }
            _ => {}
        }
    }

    /// Stops the bot, and explains its fault if it had one.
    pub async fn after_match(&mut self, end: &Control, relay: &mut Relay) {
        if end.field("fault") == Some("timeout") {
            self.explain_silence(relay);
        }
        let exit = if end.field("fault") == Some("bad-reply") {
            relay.bot.stop_after_bad_reply().await
        } else {
            relay.bot.stop().await
        };
        if end.field("fault").is_some() && exit.is_worth_reporting() {
            say(format_args!("your bot {exit}"));
        }
    }

    fn explain_silence(&mut self, relay: &Relay) {
        if !relay.has_replied() {
            let text = format!("your bot {}", relay.bot.explain_silence());
            self.say_once(&text, &text);
        }
    }
}
