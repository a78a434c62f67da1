//! Reads a client's lines within its limits, and tells its commands from its game lines.

use std::task::{Context, Poll, ready};
use std::time::Instant;

use matchline_protocol::{ClientLine, Control, Unreadable};

use super::{Client, ClientKind};
use crate::games::Presentation;
use crate::server::coordinator::{Availability, Channel};
use crate::server::session::command::{BadCommand, Command};
use crate::server::session::inbox::{Inbox, Violation};

/// How many lines are read before other tasks get a turn.
const LINES_PER_POLL: usize = 64;

/// What becomes of the lines that are not commands.
pub struct GameLines<'a> {
    /// In a match, everyone's commands start with `@`.
    pub in_match: bool,
    /// Where the lines are kept. Without an inbox, they are dropped.
    pub inbox: Option<&'a mut Inbox>,
}

impl Client {
    /// Reads up to the next command. `None` is the end of input.
    pub fn poll_command(
        &mut self,
        cx: &mut Context<'_>,
        mut game_lines: GameLines<'_>,
        now: Instant,
    ) -> Poll<Option<Command>> {
        for _ in 0..LINES_PER_POLL {
            if self.ended.is_some() {
                return Poll::Ready(None);
            }
            let line = self.link.poll_line(cx, now);
            let most = self.services.config.limits.ignored_bytes as u64;
            if self.flood_meter.ignored_bytes(self.link.bytes_read()) > most {
                let description =
                    format!("sent more than {most} bytes that were neither replies nor commands");
                self.stop_reading(Violation::new("flood", description));
                return Poll::Ready(None);
            }
            let Some(line) = ready!(line) else {
                self.ended = Some("disconnected".into());
                return Poll::Ready(None);
            };
            self.flood_meter.count_line();
            if let Some(command) = self.dispatch_line(line, &mut game_lines) {
                return Poll::Ready(Some(command));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// Notes that a line of the client's has been taken as a reply.
    pub fn credit_reply(&mut self) {
        self.flood_meter.credit_reply(self.link.bytes_read());
    }

    /// Returns the command on this line, if it is one. A game line goes to the inbox.
    fn dispatch_line(
        &mut self,
        line: Result<String, Unreadable>,
        game_lines: &mut GameLines<'_>,
    ) -> Option<Command> {
        let speaks_game = game_lines.in_match || !self.may_omit_at_sign();
        let game_line = match line {
            Err(why) if speaks_game => why.to_string(),
            Err(why) => {
                let advice = format!("cannot read {why}; send short lines of UTF-8");
                self.tell(&Control::error("bad-line", advice));
                return None;
            }
            Ok(line) if self.kind == ClientKind::Raw => line,
            Ok(line) if speaks_game => match ClientLine::parse(line) {
                ClientLine::Game(game_line) => game_line,
                ClientLine::Command(command) => return self.read_command(&command),
            },
            Ok(line) if line.is_empty() => return None,
            Ok(line) => return self.read_command(&line),
        };
        if let Some(inbox) = &mut game_lines.inbox
            && let Err(violation) = inbox.keep(game_line, &self.services, self.link.origin())
        {
            self.stop_reading(violation);
        }
        None
    }

    /// Parses a command. If it is malformed or comes too fast, sends the error and returns `None`.
    pub fn read_command(&mut self, line: &str) -> Option<Command> {
        // Any site can have a browser send a request here, with commands as its body. Of its lines,
        // this is the first that the site cannot make too long to be read.
        if line.starts_with("Host: ") {
            let description = "sent a request for a web page, and the site has another port";
            self.stop_reading(Violation::new("bad-line", description));
            return None;
        }
        let command = Command::parse(line);
        if !self.command_rate.allows(command.as_ref().ok()) {
            let most = self.services.config.limits.commands_per_second;
            let advice = format!("more than {most} commands a second; wait, and send it again");
            self.tell(&Control::error("too-fast", advice));
            return None;
        }
        self.flood_meter.credit_command(line);
        match command {
            Ok(command) => {
                self.infer_kind(line, &command);
                Some(command)
            }
            Err(error) => {
                self.tell(&error.into());
                None
            }
        }
    }

    /// Learns from how a command was written whether the client is a person or a program.
    fn infer_kind(&mut self, line: &str, command: &Command) {
        let has_at_sign = line.starts_with('@');
        if self.kind == ClientKind::Undecided && matches!(command, Command::Play(_)) {
            self.kind = if has_at_sign && self.presentation != Presentation::Values {
                ClientKind::Program
            } else {
                ClientKind::Person
            };
        }
        // The site's pages write every command with an `@`.
        self.may_want_plain_view |= !has_at_sign && !self.is_person();
        let seems_person = self.is_person() || !has_at_sign || command.is_personal();
        self.set_availability(Availability {
            is_person: seems_person && self.kind != ClientKind::Program,
            ..self.availability
        });
        // A person's first command may be `who`, which must find them.
        if *command == Command::Who && self.presence.name().is_none() {
            self.listen_in(Some(&Channel::Lobby));
        }
    }

    /// Whether a line without an `@`, typed in manual play, looks like a command.
    pub fn is_bare_command(&self, line: &str) -> bool {
        self.may_omit_at_sign() && !matches!(Command::parse(line), Err(BadCommand::Unknown(_)))
    }

    /// A page's move must never be taken for a command, even if it comes after the match's end.
    fn may_omit_at_sign(&self) -> bool {
        matches!(self.kind, ClientKind::Undecided | ClientKind::Person)
            && self.presentation != Presentation::Values
    }
}
