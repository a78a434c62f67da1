//! What a client is sent: control lines, game lines and answers, in the view that it has chosen.

use std::fmt::Display;

use matchline_protocol::{Control, escape_game_line};

use super::{Client, ClientKind};
use crate::games::{Game, Presentation, Screen};
use crate::server::coordinator::Channel;
use crate::server::session::command::Command;
use crate::server::session::lists;
use crate::server::session::person::{help, plain_view};

impl Client {
    pub fn presentation(&self) -> Presentation {
        self.presentation
    }

    pub fn set_values_view(&mut self, is_on: bool) -> Control {
        self.presentation = if is_on {
            Presentation::Values
        } else {
            Presentation::Protocol
        };
        Control::new("ok")
    }

    pub fn set_plain_view(&mut self, is_on: bool) -> Result<Control, Control> {
        if is_on && (self.kind == ClientKind::Program || self.link.resume_state().is_some()) {
            let why = "the plain view is for people, and this connection has acted as a program";
            return Err(Control::error("bad-command", why));
        }
        self.may_want_plain_view = false;
        Ok(if is_on {
            self.presentation = Presentation::Plain;
            Control::new("ok").text("From now on you read plain text; plain off ends that.")
        } else {
            self.presentation = Presentation::Protocol;
            Control::new("ok")
        })
    }

    pub fn tell(&mut self, line: &Control) {
        if self.presentation == Presentation::Plain {
            let is_in_room = matches!(self.listens_in(), Some(Channel::Room(_)));
            if let Some(sentence) = plain_view::sentence(line, is_in_room) {
                self.link.send(&(sentence + "\n"));
            }
        } else if self.kind != ClientKind::Raw {
            self.link.send(line.as_str());
            self.link.send("\n");
        }
    }

    /// Queues whole game lines, so that none can pass for a control line.
    pub fn send_game_lines(&mut self, lines: &str) {
        if self.kind == ClientKind::Raw || memchr::memchr(b'@', lines.as_bytes()).is_none() {
            self.link.send(lines);
            return;
        }
        for line in lines.split_inclusive('\n') {
            self.link.send(&escape_game_line(line));
        }
    }

    pub fn show(&mut self, screen: &Screen) {
        self.link.send(screen.text(self.presentation));
    }

    /// Sends text that has no values to stand in for it, such as help or a referee's hints.
    pub fn explain(&mut self, text: impl Display) {
        if self.kind != ClientKind::Raw {
            let mut screen = Screen::default();
            screen.explain(text);
            self.link.send(screen.text(match self.presentation {
                Presentation::Values => Presentation::Protocol,
                chosen => chosen,
            }));
        }
    }

    /// Answers a command if it only asks something, and returns whether it did. `playing` is the
    /// game of the client's match, if it is in one.
    pub fn answer_query(&mut self, command: &Command, playing: Option<&Game>) -> bool {
        let config = &self.services.config;
        match command {
            Command::Rooms(None) => self.list(&lists::rooms(&self.services)),
            Command::Rooms(Some(name)) => match lists::room(&self.services, name) {
                Ok(line) => self.list(&[line]),
                Err(error) => self.tell(&error),
            },
            Command::Tournaments => {
                self.list(&lists::tournaments(&self.services, &self.presence.viewer()))
            }
            Command::Games => self.answer(help::games(&config.catalogue)),
            Command::Who => self.answer(self.services.coordinator.who(&self.presence.viewer())),
            Command::Help(topic) => match help::help(topic.as_deref(), playing, config) {
                Ok(text) => self.answer(text),
                Err(error) => self.tell(&error),
            },
            _ => return false,
        }
        true
    }

    fn answer(&mut self, text: String) {
        self.explain(text);
        self.end_answer();
    }

    pub fn list(&mut self, entries: &[Control]) {
        for entry in entries {
            self.tell(entry);
        }
        self.end_answer();
    }

    fn end_answer(&mut self) {
        if self.presentation != Presentation::Plain {
            self.tell(&Control::new("ok"));
        }
    }
}
