//! A session in a match.

use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::StreamExt;
use matchline_protocol::Control;

use super::command::{BadCommand, Command};
use super::inbox::Inbox;
use super::roster::Message;
use super::session::{Session, Stage, Style};
use crate::games::{Guide, Rules, Screen};
use crate::runner::{Input, Notice, Pace, Seat};

pub struct RemoteSeat {
    pub session: Box<Session>,
    /// Present in manual play.
    guide: Option<Box<dyn Guide>>,
    /// What the guide answered for the person.
    standing_answer: Option<String>,
    /// The client has said that no more game lines will come.
    hung_up: bool,
    /// Takes effect after a reply that came before it.
    resigned: bool,
    /// Each kind of warning is given once in a match.
    warned: Vec<&'static str>,
    early_line_warning: Option<&'static str>,
}

impl RemoteSeat {
    pub fn new(mut session: Box<Session>, rules: &Rules, start: Control) -> Self {
        session.tell(&start);
        session.link.lifeline().into_iter().for_each(|lifeline| lifeline.renew_grace());
        (session.stage, session.free_hangup) = (Stage::Playing, true);
        let guide = session.manual.then(|| rules.setup.guide());
        let early_line_warning = rules.game.early_line_warning.filter(|_| session.style == Style::Program);
        Self {
            session,
            guide,
            standing_answer: None,
            hung_up: false,
            resigned: false,
            warned: Vec::new(),
            early_line_warning,
        }
    }

    /// Tells the client how its match ended, and sends it back to the foyer.
    pub fn dismiss(self, end: &Control, epilogue: &str) {
        let mut session = self.session;
        if self.guide.is_some() {
            session.explain(epilogue);
            while let Some(line) = session.inbox.pop() {
                if is_command(&session, &line) {
                    session.typed_ahead.push(line);
                }
            }
            session.typed_ahead.reverse();
        }
        session.tell(end);
        session.become_idle();
        (session.free_command, session.may_miss_result) = (true, true);
        if session.style == Style::Raw || session.hub.state().closing { session.close() } else { session.enter_foyer() }
    }

    fn obey(&mut self, command: Command) {
        let session = &mut self.session;
        let Some(command) = session.inform(command) else { return };
        if !matches!(command, Command::Resign | Command::Hangup | Command::Quit) {
            return session.tell(&Control::error("in-match", "you are in a match; play it out, or type @resign"));
        }
        session.tell(&Control::new("ok"));
        match command {
            Command::Resign => self.resigned = true,
            Command::Hangup => self.hung_up = true,
            _ => {
                session.ended = Some("quit".into());
                session.close();
            }
        }
    }

    /// Works through what a person has typed, where commands need no `@`.
    fn typed_input(&mut self, asked: bool) -> Option<Input> {
        if asked && let Some(answer) = self.standing_answer.take() {
            return Some(Input::Line(answer));
        }
        while !self.resigned {
            let (guide, session) = (self.guide.as_mut()?, &mut self.session);
            let line = session.inbox.first()?;
            let is_command = is_command(session, line) && !(asked && guide.claims(line));
            if !is_command && !asked && session.stage != Stage::Silent {
                return None;
            }
            let line = session.inbox.pop()?;
            if is_command {
                session.accept(&line).into_iter().for_each(|command| self.obey(command));
            } else if asked {
                match guide.interpret(&line) {
                    Ok(line) => return Some(Input::Line(line)),
                    Err(why) => self.notify(Notice::TryAgain(&why)),
                }
            }
        }
        None
    }

    fn next_input(&mut self, cx: &mut Context<'_>, asked: bool) -> Option<Input> {
        while let Poll::Ready(Some(message)) = self.session.messages.poll_next_unpin(cx) {
            match message {
                Message::Abort => return Some(Input::Aborted),
                Message::Resume(wire, got) => self.session.link.resume(*wire, got),
                Message::Kick => self.session.kick(),
                _ => {}
            }
        }
        // A line that is in the inbox came before any command that is not yet read.
        let mut has_read = false;
        loop {
            let input = match self.guide {
                Some(_) => self.typed_input(asked),
                None => asked.then(|| self.session.inbox.pop()).flatten().map(Input::Line),
            };
            if input.is_some() || std::mem::replace(&mut has_read, true) {
                return input;
            }
            while let Poll::Ready(Some(command)) = self.session.poll_command(cx) {
                self.obey(command);
            }
        }
    }
}

impl Seat for RemoteSeat {
    fn send(&mut self, lines: &str, prompted: bool) {
        if let Some(text) = self.early_line_warning.filter(|_| prompted && self.session.inbox.first().is_some()) {
            self.notify(Notice::Warning { kind: "early-line", text });
        }
        let Some(guide) = &mut self.guide else { return self.session.link.send(lines) };
        let mut screen = Screen::default();
        self.standing_answer = guide.present(lines, prompted, &mut screen);
        self.session.link.send(screen.as_str());
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool) -> Poll<Input> {
        let input =
            self.next_input(cx, asked).or_else(|| std::mem::take(&mut self.resigned).then_some(Input::Resigned));
        let session = &mut self.session;
        session.flush(cx);
        if let Some(input) = input {
            session.was_useful();
            return Poll::Ready(input);
        }
        match &session.ended {
            _ if session.inbox.first().is_some() => Poll::Pending,
            Some(why) => Poll::Ready(Input::Ended(why.clone())),
            None if self.hung_up => Poll::Ready(Input::Ended("stopped: its program ended".into())),
            None => Poll::Pending,
        }
    }

    fn notify(&mut self, notice: Notice<'_>) {
        match notice {
            Notice::Warning { kind, .. } if self.warned.contains(&kind) => {}
            Notice::Warning { kind, text } => {
                self.warned.push(kind);
                self.session.tell(&Control::new("info").with("warning", kind).text(text));
            }
            Notice::TryAgain(why) => self.session.explain(format_args!("Try again: {why}")),
            Notice::Out(reason) => {
                self.session.stage = Stage::Silent;
                if self.guide.is_none() {
                    self.session.inbox = Inbox::default();
                }
                self.session.tell(&Control::new("out").with("reason", reason));
                if self.guide.is_some() {
                    self.session.explain(format_args!(
                        "You are out ({reason}). The others play on, and then you see how it ended."
                    ));
                }
            }
        }
    }

    fn pace(&self) -> Pace {
        if self.guide.is_some() { Pace::ByHand } else { Pace::Timed }
    }

    fn excused(&mut self, now: Instant) -> Duration {
        self.session.link.lifeline().map_or(Duration::ZERO, |lifeline| lifeline.excused(now))
    }

    fn insist(&mut self) {
        self.session.link.insist();
    }

    fn may_be_cut_off(&mut self, now: Instant) -> bool {
        self.session.link.may_be_cut_off(now)
    }
}

/// Whether a line without an `@`, typed in manual play, looks like a command.
fn is_command(session: &Session, line: &str) -> bool {
    session.style != Style::Program && !matches!(Command::parse(line), Err(BadCommand::Unknown(_)))
}
