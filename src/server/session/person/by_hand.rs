//! What a person who plays by hand is told about whose turn it is.

use std::time::Duration;

use matchline_protocol::{Control, Name, quote};

use crate::games::{Guide, Presentation, Screen};
use crate::server::session::client::Client;
use crate::server::session::command::Command;
use crate::server::session::inbox::Inbox;

/// With more choices than this, a person is offered none, and types the reply.
const MOST_CHOICES: usize = 500;

pub struct ByHand {
    pub guide: Box<dyn Guide>,
    /// A reply that the guide has made for the person, and that the runner has yet to take.
    pub guide_reply: Option<String>,
    /// The prompt that the person has yet to answer, to show again in another view.
    pub open_prompt: Option<Screen>,
    /// Whether a page has been told that it owes a reply, and not yet that the reply is whole.
    is_page_asked: bool,
    /// How many lines at the front of the inbox came out of turn. The person has been told of
    /// these.
    held_lines: usize,
    /// The seats that the person has been told it waits for, since it last saw a prompt.
    pub awaited: Vec<usize>,
    /// Whether the last line that was taken as a move was `say` and a word.
    pub may_have_meant_talk: bool,
}

pub struct TypedLine {
    pub text: String,
    /// Whether it came out of turn.
    pub was_held: bool,
}

impl ByHand {
    pub fn new(guide: Box<dyn Guide>) -> Self {
        Self {
            guide,
            guide_reply: None,
            open_prompt: None,
            is_page_asked: false,
            held_lines: 0,
            awaited: Vec::new(),
            may_have_meant_talk: false,
        }
    }

    pub fn is_command(&self, client: &Client, line: &str, asked: bool) -> bool {
        // Where `say` is a move, it must not become talk by being early.
        let may_be_move = asked || matches!(Command::parse(line), Ok(Command::Say(_)));
        client.is_bare_command(line) && !(may_be_move && self.guide.claims(line))
    }

    pub fn pop(&mut self, inbox: &mut Inbox) -> Option<TypedLine> {
        let was_held = self.held_lines > 0;
        self.held_lines = self.held_lines.saturating_sub(1);
        let text = inbox.pop()?;
        Some(TypedLine { text, was_held })
    }

    /// Keeps new lines for the person's turn, and tells the person so. If one is a command that
    /// need not wait, takes it out and returns it.
    pub fn hold(&mut self, client: &mut Client, inbox: &mut Inbox) -> Option<String> {
        let mut has_told = false;
        while let Some(line) = inbox.get(self.held_lines) {
            if Command::parse(line).is_ok_and(|command| command.overtakes_moves())
                && self.is_command(client, line, false)
            {
                return inbox.remove(self.held_lines);
            }
            self.held_lines += 1;
            if !has_told {
                has_told = true;
                let mut text = format!(
                    "It is not your turn. {} is kept for when it is; undo takes it back.",
                    quote(line)
                );
                if let Ok(Command::Resign | Command::Quit) = Command::parse(line) {
                    text += &format!(" To do it at once, type: @{line}");
                }
                let note = Control::new("info").with("held", self.held_lines);
                client.tell(&note.text(text));
            }
        }
        None
    }

    /// Ends a prompt with the replies that the game offers. A page also learns how long it has.
    pub fn announce_turn(&mut self, client: &mut Client, allowance: Duration, choices: &[String]) {
        if self.guide_reply.is_some() {
            return;
        }
        let choices = if choices.len() > MOST_CHOICES {
            &[]
        } else {
            choices
        };
        if client.presentation() == Presentation::Values {
            for choice in choices {
                client.tell(&Control::new("choice").text(choice));
            }
            client.tell(&Control::new("asked").with("ms", allowance.as_millis()));
            self.is_page_asked = true;
        } else if !choices.is_empty() {
            client.explain(format_args!("Your choices: {}", choices.join(", ")));
        }
    }

    pub fn ask_again(&mut self, client: &mut Client, why: &str) {
        if client.presentation() == Presentation::Values {
            self.is_page_asked = true;
            return client.tell(&Control::new("refused").text(why));
        }
        client.explain(format_args!("Try again: {why}"));
        // The game has a `say` of its own.
        if self.may_have_meant_talk && client.services.config.chat.enabled {
            client.explain("To talk to the people in this match, type: @say TEXT");
        }
    }

    pub fn close_prompt(&mut self, client: &mut Client) {
        self.open_prompt = None;
        if std::mem::take(&mut self.is_page_asked) {
            client.tell(&Control::new("answered"));
        }
    }

    /// Drops the lines that are held, and returns their number.
    pub fn undo(&mut self, inbox: &mut Inbox) -> usize {
        let held = std::mem::take(&mut self.held_lines);
        (0..held).filter_map(|_| inbox.pop()).count()
    }

    /// The line that says whom the person waits for, if that is news.
    pub fn waiting_line(
        &mut self,
        seats: &[usize],
        has_person: bool,
        players: &[Name],
    ) -> Option<Control> {
        if players.len() > 2 && !self.guide.has_open_turns() {
            // The pause for a person shows anyway. But mentioning a wait for a quick bot would
            // reveal that the bot acts at night.
            if !has_person {
                return None;
            }
            let is_news = self.awaited.is_empty();
            self.awaited = seats.to_vec();
            return is_news.then(|| {
                Control::new("info")
                    .with("waiting", "others")
                    .text("Waiting for the others.")
            });
        }
        let known = self.awaited.len();
        for seat in seats {
            if !self.awaited.contains(seat) {
                self.awaited.push(*seat);
            }
        }
        (self.awaited.len() > known).then(|| {
            let names: Vec<_> = seats
                .iter()
                .filter_map(|&seat| players.get(seat))
                .map(Name::as_str)
                .collect();
            Control::new("info")
                .with("waiting", "players")
                .with("players", names.join(","))
                .text(format_args!("Waiting for {}.", names.join(", ")))
        })
    }
}
