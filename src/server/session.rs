//! One client: what its lines mean, and the limits on them.
//!
//! A session is owned by its own task in the foyer, and by the match's task while it has a seat.

use std::fmt::Display;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::channel::mpsc;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use matchline_protocol::{Control, Name, Unreadable, unescape_game_line};
use tokio_util::task::AbortOnDropHandle;

use super::command::Command;
use super::help;
use super::hub::Hub;
use super::inbox::{Holding, Inbox};
use super::roster::Message;
use crate::config::Speaks;
use crate::games::Screen;
use crate::lobby::TicketId;
use crate::net::{Link, Pass};

/// What a line costs besides its bytes, so that a flood of blank lines is stopped as soon as any other.
const LINE_OVERHEAD: u64 = 64;
/// How many lines are read before other tasks get a turn.
const LINES_PER_POLL: usize = 64;
/// A burst may hold this many seconds' worth of commands.
const BURST_SECONDS: std::num::NonZeroU32 = std::num::NonZeroU32::new(4).unwrap();

pub struct Session {
    pub hub: Arc<Hub>,
    pub id: u64,
    pub link: Link,
    pub messages: mpsc::UnboundedReceiver<Message>,
    pub name: Option<Name>,
    pub is_registered: bool,
    /// The one that it waits in.
    pub tournament: Option<Name>,
    pub style: Style,
    pub stage: Stage,
    pub manual: bool,
    /// The task that follows a match for it.
    pub watching: Option<AbortOnDropHandle<()>>,
    pub tickets: u64,
    pub inbox: Inbox,
    /// Commands that were behind a person's moves when the match ended, the first last.
    pub typed_ahead: Vec<String>,
    pub keeps_blank_lines: bool,
    /// Why no more is read, as a sentence without its subject.
    pub ended: Option<String>,
    /// Each match earns a hangup and one other command, so that the rate never limits honest play.
    pub free_command: bool,
    pub free_hangup: bool,
    /// It has been told a result, and has sent no command since to show that it heard.
    pub may_miss_result: bool,
    /// Its place among the house matches of its address.
    pub house_pass: Option<Pass>,
    pub holding: Holding,
    command_rate: DefaultDirectRateLimiter,
    lines_read: u64,
    /// What had been read when a line last counted for something.
    last_useful: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// It has not yet asked to play.
    Undecided,
    Person,
    /// Only its `@` lines are commands.
    Program,
    /// On a game's own port: no commands, and no `@` lines.
    Raw,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Idle,
    Waiting(TicketId),
    Watching(TicketId),
    Playing,
    /// In a match, but with nothing more to say in it.
    Silent,
}

impl Session {
    pub fn open(hub: &Arc<Hub>, link: Link, speaks: Speaks) {
        let (id, messages) = hub.state().roster.open();
        let rate = hub.config.limits.commands_per_second;
        let session = Box::new(Self {
            hub: hub.clone(),
            id,
            link,
            messages,
            name: None,
            is_registered: false,
            tournament: None,
            style: Style::Undecided,
            stage: Stage::Idle,
            manual: false,
            watching: None,
            tickets: 0,
            inbox: Inbox::default(),
            typed_ahead: Vec::new(),
            keeps_blank_lines: false,
            ended: None,
            free_command: false,
            free_hangup: false,
            may_miss_result: false,
            house_pass: None,
            holding: Holding::default(),
            command_rate: RateLimiter::direct(Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS))),
            lines_read: 0,
            last_useful: 0,
        });
        hub.sessions.spawn(session.greet(speaks));
    }

    pub fn tell(&mut self, line: &Control) {
        if self.style != Style::Raw {
            self.link.send(line.as_str());
            self.link.send("\n");
        }
    }

    pub fn explain(&mut self, text: impl Display) {
        if self.style != Style::Raw {
            let mut screen = Screen::default();
            screen.explain(text);
            self.link.send(screen.as_str());
        }
    }

    pub fn answer(&mut self, answer: Result<Control, Control>) {
        self.tell(&answer.unwrap_or_else(|error| error));
    }

    /// Answers the commands that only ask something, which is allowed at any time, and returns any other.
    pub fn inform(&mut self, command: Command) -> Option<Command> {
        let text = match command {
            Command::Help(topic) => help::help(topic.as_deref()),
            Command::Games => Ok(help::games()),
            Command::Who => Ok(self.hub.who()),
            other => return Some(other),
        };
        let answer = text.map(|text| self.explain(text)).map(|()| Control::new("ok"));
        self.answer(answer);
        None
    }

    pub fn flush(&mut self, cx: &mut Context<'_>) {
        self.link.flush(cx);
        let most = self.hub.config.limits.unread_bytes;
        if self.link.backlog() > most {
            self.cut("unread-output", format!("left more than {most} bytes unread"));
            self.close();
            cx.waker().wake_by_ref();
        }
    }

    /// Reads up to the next command, and puts game lines in the inbox. `None` is the end of input.
    pub fn poll_command(&mut self, cx: &mut Context<'_>) -> Poll<Option<Command>> {
        while let Some(line) = self.typed_ahead.pop() {
            if let Some(command) = self.accept(&line) {
                return Poll::Ready(Some(command));
            }
        }
        for _ in 0..LINES_PER_POLL {
            if self.ended.is_some() {
                return Poll::Ready(None);
            }
            let (line, most) = (self.link.poll_line(cx), self.hub.config.limits.ignored_bytes as u64);
            if self.effort().saturating_sub(self.last_useful) > most {
                self.cut("flood", format!("sent more than {most} bytes that were neither replies nor commands"));
                return Poll::Ready(None);
            }
            match std::task::ready!(line) {
                None => self.ended = Some("disconnected".into()),
                Some(line) => {
                    self.lines_read += 1;
                    if let Some(command) = self.sort(line) {
                        return Poll::Ready(Some(command));
                    }
                }
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// Notes that the client's input is doing some good.
    pub fn was_useful(&mut self) {
        self.last_useful = self.effort();
    }

    fn effort(&self) -> u64 {
        self.link.bytes_read() + self.lines_read * LINE_OVERHEAD
    }

    fn sort(&mut self, line: Result<String, Unreadable>) -> Option<Command> {
        let speaks_game = matches!(self.style, Style::Program | Style::Raw) || self.is_in_match();
        match line {
            Err(why) if speaks_game => self.keep(why.to_string()),
            Err(why) => self.tell(&Control::error("bad-line", format!("cannot read {why}; send short lines of UTF-8"))),
            Ok(line) if self.style == Style::Raw => self.keep(line),
            Ok(line) if speaks_game => match unescape_game_line(line) {
                Ok(game_line) => self.keep(game_line),
                Err(command) => return self.accept(&command),
            },
            Ok(line) if line.is_empty() => {}
            Ok(line) => return self.accept(&line),
        }
        None
    }

    pub fn is_in_match(&self) -> bool {
        matches!(self.stage, Stage::Playing | Stage::Silent)
    }

    fn keep(&mut self, line: String) {
        let wanted = match self.stage {
            Stage::Idle | Stage::Watching(_) => false,
            Stage::Waiting(_) | Stage::Playing => self.keeps_blank_lines || !line.is_empty(),
            // A person may still type commands without the `@`.
            Stage::Silent => self.manual,
        };
        if !wanted {
            return;
        }
        let most = self.hub.config.limits.lines_ahead;
        if !self.holding.add(line.len(), || self.hub.input_gate.admit(self.link.address()).ok()) {
            let most = self.hub.config.limits.input_megabytes_per_address;
            self.cut("flood", format!("took its address past {most} MiB of game lines in unfinished matches"));
        } else if !self.inbox.push(line, most) {
            self.cut(
                "too-far-ahead",
                format!("sent more than {most} lines, or their size in bytes, before they were asked for"),
            );
        }
    }

    /// Reads a command, or answers it with the reason why not.
    pub fn accept(&mut self, line: &str) -> Option<Command> {
        let command = Command::parse(line);
        let is_free = if command == Ok(Command::Hangup) {
            std::mem::take(&mut self.free_hangup)
        } else {
            std::mem::take(&mut self.free_command)
        };
        if !is_free && self.command_rate.check().is_err() {
            let most = self.hub.config.limits.commands_per_second;
            self.tell(&Control::error(
                "too-fast",
                format!("more than {most} commands a second; wait, and send it again"),
            ));
            return None;
        }
        self.last_useful += line.len() as u64 + 2 + LINE_OVERHEAD;
        let command = command.map_err(|error| self.tell(&error.into())).ok()?;
        if self.style == Style::Undecided && matches!(command, Command::Play(_)) {
            self.style = if line.starts_with('@') { Style::Program } else { Style::Person };
        }
        Some(command)
    }

    /// Stops reading from a client. Lines already in the inbox still count.
    pub fn cut(&mut self, code: &str, offence: String) {
        if self.ended.is_none() {
            tracing::info!(connection = self.id, name = self.name.as_ref().map(Name::as_str), code, "{offence}");
            self.tell(&Control::error(code, format!("this client {offence}, so the server reads no more from it")));
            self.ended = Some(offence);
        }
    }

    pub fn kick(&mut self) {
        self.tell(&Control::error("kicked", "the organiser has disconnected this player"));
        (self.ended, self.inbox) = (Some("was removed by the organiser".into()), Inbox::default());
        self.close();
    }

    /// Frees the name, says goodbye and closes. Closing twice does nothing.
    pub fn close(&mut self) {
        self.hub.state().roster.rename(self.id, None);
        self.tell(&Control::new("bye"));
        self.link.close().map(|closing| self.hub.sessions.spawn(closing));
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.leave();
        self.hub.state().roster.close(self.id);
    }
}
