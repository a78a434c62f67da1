//! What a person who plays by hand is told about whose turn it is.

use matchline_protocol::{Control, Name, quote};

use crate::games::Guide;
use crate::server::session::client::Client;
use crate::server::session::command::Command;
use crate::server::session::inbox::Inbox;

pub struct ByHand {
    pub guide: Box<dyn Guide>,
    /// What the guide answered for the person.
    pub standing_answer: Option<String>,
    /// So many lines at the front of the inbox came out of turn, and the person has been told.
    held_lines: usize,
    /// The seats that it has been told of waiting for, since it last saw a prompt.
    pub awaited: Vec<usize>,
    /// The last line that was taken as a move was `say` and a word.
    pub may_have_meant_talk: bool,
}

impl ByHand {
    pub fn new(guide: Box<dyn Guide>) -> Self {
        Self {
            guide,
            standing_answer: None,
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

    /// The first line, and whether it was held.
    pub fn pop(&mut self, inbox: &mut Inbox) -> Option<(String, bool)> {
        let was_held = self.held_lines > 0;
        self.held_lines = self.held_lines.saturating_sub(1);
        Some((inbox.pop()?, was_held))
    }

    /// Says that new lines are kept for the person's turn. Takes out a command that does not wait
    /// for it.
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
                client.tell(
                    &Control::new("info")
                        .with("held", self.held_lines)
                        .text(text),
                );
            }
        }
        None
    }

    /// Drops the lines that are held, and returns their number.
    pub fn undo(&mut self, inbox: &mut Inbox) -> usize {
        (0..std::mem::take(&mut self.held_lines))
            .filter_map(|_| inbox.pop())
            .count()
    }

    /// The line that says whom the person waits for, if that is news.
    pub fn waiting_line(
        &mut self,
        seats: &[usize],
        has_person: bool,
        players: &[Name],
    ) -> Option<Control> {
        if players.len() > 2 && !self.guide.has_open_turns() {
            // The pause for a person shows anyway. A word about a quick bot would tell that it acts
            // by night.
            if !has_person {
                return None;
            }
            let is_news = std::mem::replace(&mut self.awaited, seats.to_vec()).is_empty();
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
