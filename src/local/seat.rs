//! A local process in a seat.

use std::task::{Context, Poll, ready};

use matchline_adapter::Bot;

use crate::runner::{Input, Notice, Seat};

/// So that endless blank lines cannot keep the clock from being read.
const BLANK_LINES_PER_POLL: usize = 64;

type Listener = Box<dyn Fn(&'static str, &str) + Send>;

pub struct ProcessSeat {
    pub bot: Bot,
    blank_answers: bool,
    /// The first of each kind.
    pub warnings: Vec<(&'static str, String)>,
    /// Hears of each of them at once.
    pub listener: Listener,
    /// Whether any reply had text.
    pub has_spoken: bool,
}

impl ProcessSeat {
    pub fn new(bot: Bot, blank_answers: bool) -> Self {
        Self { bot, blank_answers, warnings: Vec::new(), listener: Box::new(|_, _| ()), has_spoken: false }
    }

    pub fn poll_reply(&mut self, cx: &mut Context<'_>) -> Poll<Option<String>> {
        for _ in 0..BLANK_LINES_PER_POLL {
            let line = ready!(self.bot.poll_line(cx));
            self.has_spoken |= line.as_ref().is_some_and(|line| !line.is_empty());
            if let Some(mishap) = self.bot.next_mishap() {
                self.notify(Notice::Warning { kind: mishap.kind, text: &mishap.text });
            }
            if self.blank_answers || line.as_deref() != Some("") {
                return Poll::Ready(line);
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

impl Seat for ProcessSeat {
    fn send(&mut self, lines: &str, _prompted: bool) {
        self.bot.send(lines);
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool) -> Poll<Input> {
        self.bot.flush(cx);
        if !asked {
            return Poll::Pending;
        }
        self.poll_reply(cx)
            .map(|line| line.map_or_else(|| Input::Ended("stopped: its program ended".into()), Input::Line))
    }

    fn notify(&mut self, notice: Notice<'_>) {
        if let Notice::Warning { kind, text } = notice
            && self.warnings.iter().all(|(known, _)| *known != kind)
        {
            (self.listener)(kind, text);
            self.warnings.push((kind, text.into()));
        }
    }
}
