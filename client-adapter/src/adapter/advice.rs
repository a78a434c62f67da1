//! What the user is told about a match besides its result.

use std::collections::HashSet;

use matchline_protocol::Control;

use crate::options::Options;
use crate::relay::Relay;
use crate::say;

/// Remembers what has been said, so that a long series does not repeat itself.
#[derive(Default)]
pub struct Advice(HashSet<String>);

impl Advice {
    pub fn say_once(&mut self, kind: &str, text: &str) {
        if self.0.insert(kind.into()) {
            say(text);
        }
    }

    pub fn hear(&mut self, line: &Control, relay: &Relay, options: &Options) {
        let field = |key| line.field(key).unwrap_or_default();
        match (line.word(), &options.tournament) {
            ("queued", Some(tournament)) => {
                self.say_once("queued", &format!("entered in {tournament}; waiting for its matches"))
            }
            ("queued", None) if options.vs.is_none() && field("waiting") != field("seats") => {
                self.say_once(
                    "queued",
                    &format!("waiting for a match ({} of {} seats)", field("waiting"), field("seats")),
                );
            }
            ("info", _) if field("warning") == "overdue" => self.explain_silence(relay),
            ("info", _) => self.say_once(line.field("warning").unwrap_or(field("text")), field("text")),
            _ => {}
        }
    }

    /// Stops the bot, and explains its fault if it had one.
    pub async fn after_match(&mut self, end: &Control, relay: &mut Relay) {
        if end.field("fault") == Some("timeout") {
            self.explain_silence(relay);
        }
        let exit = relay.bot.stop().await;
        if end.field("fault").is_some() && exit.has_news() {
            say(format_args!("your bot {exit}"));
        }
    }

    fn explain_silence(&mut self, relay: &Relay) {
        match (relay.has_replied(), relay.bot.has_printed()) {
            (true, _) => {}
            (false, true) => {
                self.say_once("no-newline", "your bot printed no whole line: does its reply end with a newline?")
            }
            (false, false) => self.say_once("no-output", "your bot printed nothing: is stdout flushed?"),
        }
    }
}
