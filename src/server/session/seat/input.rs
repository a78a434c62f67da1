//! Takes a seated client's replies from what it has sent, and carries out the commands among them.

use std::task::{Context, Poll};
use std::time::Instant;

use matchline_protocol::{Control, quote};

use super::RemoteSeat;
use crate::runner::{Input, Notice, Seat};
use crate::server::session::client::GameLines;
use crate::server::session::command::Command;
use crate::server::session::person::talk::{hearers, say};

/// How often `@taken` is sent. It is half the number of lines by which an adapter lets its bot be
/// ahead.
const LINES_PER_RECEIPT: usize = 128;

impl RemoteSeat {
    pub(super) fn next_input(
        &mut self,
        cx: &mut Context<'_>,
        asked: bool,
        now: Instant,
    ) -> Option<Input> {
        if self.by_hand.is_some() || self.client.link.has_lost_prompt() {
            self.news.raise();
        }
        let reply = match self.news.take(cx) {
            Some(waker) => self.next_reply_with_news(&mut Context::from_waker(&waker), asked, now),
            None => self.next_reply(asked),
        };
        if let Some(line) = reply {
            self.count_taken_line();
            Some(Input::Line(line))
        } else if self.is_resigning {
            self.is_resigning = false;
            Some(Input::Resigned)
        } else {
            None
        }
    }

    fn next_reply_with_news(
        &mut self,
        cx: &mut Context<'_>,
        asked: bool,
        now: Instant,
    ) -> Option<String> {
        self.handle_messages(cx, now);
        // A guide may answer for a person all match long, and the connection must still be read.
        if let Some(by_hand) = &self.by_hand
            && by_hand.guide_reply.is_some()
        {
            self.read(cx, now);
        }
        // A line that is in the inbox came before any command that is not yet read.
        if let Some(reply) = self.next_reply(asked) {
            self.news.raise();
            return Some(reply);
        }
        self.read(cx, now);
        self.next_reply(asked)
    }

    fn count_taken_line(&mut self) {
        if let Some(taken) = &mut self.lines_taken {
            *taken += 1;
            if taken.is_multiple_of(LINES_PER_RECEIPT) {
                let receipt = Control::new("taken").with("lines", taken);
                self.client.tell(&receipt);
            }
        }
    }

    fn read(&mut self, cx: &mut Context<'_>, now: Instant) {
        // A person who is out may still type commands without the `@`.
        let keeps_lines = !self.is_out || self.client.manual;
        loop {
            let game_lines = GameLines {
                in_match: true,
                inbox: keeps_lines.then_some(&mut self.booking.inbox),
            };
            let Poll::Ready(Some(command)) = self.client.poll_command(cx, game_lines, now) else {
                return;
            };
            self.run_command(command);
        }
    }

    fn next_reply(&mut self, asked: bool) -> Option<String> {
        if self.by_hand.is_some() {
            self.next_typed_reply(asked)
        } else if asked {
            self.booking.inbox.pop()
        } else {
            None
        }
    }

    /// Works through what a person has typed, where commands need no `@`.
    fn next_typed_reply(&mut self, asked: bool) -> Option<String> {
        if asked && let Some(answer) = self.by_hand.as_mut()?.guide_reply.take() {
            return Some(answer);
        }
        while !self.is_resigning {
            let by_hand = self.by_hand.as_mut()?;
            let inbox = &mut self.booking.inbox;
            let is_command = by_hand.is_command(&self.client, inbox.first()?, asked);
            if !is_command && !asked && !self.is_out {
                let urgent = by_hand.hold(&mut self.client, inbox)?;
                self.run_command_line(&urgent);
                continue;
            }
            let line = by_hand.pop(inbox)?;
            if is_command {
                self.run_command_line(&line.text);
            } else if asked {
                if line.was_held {
                    let text = format!("Playing what you typed earlier: {}", quote(&line.text));
                    let note = Control::new("info").with("playing", "held").text(text);
                    self.client.tell(&note);
                }
                by_hand.may_have_meant_talk = looks_like_talk(&line.text);
                match by_hand.guide.interpret(&line.text) {
                    Ok(reply) => return Some(reply),
                    Err(why) => self.notify(Notice::TryAgain(&why)),
                }
            }
        }
        None
    }

    fn run_command_line(&mut self, line: &str) {
        if let Some(command) = self.client.read_command(line) {
            self.run_command(command);
        }
    }

    fn set_plain_view(&mut self, is_on: bool) {
        let (Ok(answer) | Err(answer)) = self.client.set_plain_view(is_on);
        self.client.tell(&answer);
        if let Some(prompt) = self.by_hand.as_ref().and_then(|it| it.open_prompt.as_ref())
            && is_on
            && !self.is_out
        {
            self.client.show(prompt);
        }
    }

    fn run_command(&mut self, command: Command) {
        if self.client.answer_query(&command, Some(self.booking.game)) {
            return;
        }
        let answer = match command {
            Command::Say(_) if self.is_out => {
                let advice = "you are out, and could give secrets away; wait for the end";
                Control::error("no-chat", advice)
            }
            Command::Say(_)
                if let Some(by_hand) = &self.by_hand
                    && let Some(objection) = by_hand.guide.objection_to_talk() =>
            {
                Control::error("no-chat", objection)
            }
            Command::Plain(is_on) => return self.set_plain_view(is_on),
            Command::Say(speech) => {
                let channel = self.channel();
                let (Ok(line) | Err(line)) = say(&mut self.client, channel.as_ref(), &speech);
                line
            }
            Command::Hearers => {
                let channel = self.channel();
                let (Ok(line) | Err(line)) = hearers(&self.client, channel.as_ref());
                line
            }
            Command::Undo if let Some(by_hand) = &mut self.by_hand => {
                let dropped = by_hand.undo(&mut self.booking.inbox);
                Control::new("ok").with("dropped", dropped)
            }
            Command::Resign => {
                self.is_resigning = true;
                self.has_resigned = true;
                Control::new("ok")
            }
            Command::Hangup => {
                self.hung_up = true;
                Control::new("ok")
            }
            Command::Quit => {
                self.client.tell(&Control::new("ok"));
                self.client.quit();
                return;
            }
            _ => {
                let advice = if self.has_resigned || self.is_out {
                    "your match goes on until the others have played; wait for its end, or quit"
                } else {
                    "you are in a match; play it out, or type @resign"
                };
                Control::error("in-match", advice)
            }
        };
        self.client.tell(&answer);
    }
}

/// Whether a line is `say` and a word, which may have been meant as talk rather than as a move.
fn looks_like_talk(line: &str) -> bool {
    match Command::parse(line) {
        Ok(Command::Say(speech)) => speech.text.starts_with(char::is_alphabetic),
        _ => false,
    }
}
