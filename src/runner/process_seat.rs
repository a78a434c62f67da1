//! A local process in a seat.

use std::task::{Context, Poll, ready};
use std::time::Instant;

use matchline_bot_process::Bot;
use matchline_protocol::MAX_LINE;

use super::{Input, Notice, Seat, skipping_blank_lines};
use crate::games::Game;

type WarningCallback = Box<dyn Fn(&'static str, &str) + Send>;

pub struct Warning {
    pub kind: &'static str,
    pub text: String,
}

pub struct ProcessSeat {
    pub bot: Bot,
    blank_answers: bool,
    /// The first warning of each kind.
    pub warnings: Vec<Warning>,
    /// The callback for each of `warnings`, as it arises.
    pub on_warning: WarningCallback,
    /// Whether any reply had text.
    pub has_spoken: bool,
    /// How many runs of a directory bot gave no answer because something went wrong.
    pub failed_runs: usize,
}

impl ProcessSeat {
    pub fn new(mut bot: Bot, game: &Game) -> Self {
        bot.set_line_limit(game.line_bytes.unwrap_or(MAX_LINE));
        Self {
            bot,
            blank_answers: game.blank_answers,
            warnings: Vec::new(),
            on_warning: Box::new(|_, _| ()),
            has_spoken: false,
            failed_runs: 0,
        }
    }

    fn poll_line(&mut self, cx: &mut Context<'_>) -> Poll<Input> {
        let line = ready!(self.bot.poll_line(cx));
        self.has_spoken |= line.as_ref().is_some_and(|line| !line.is_empty());
        if let Some(failed_run) = self.bot.next_failed_run() {
            self.failed_runs += 1;
            self.notify(Notice::Warning {
                kind: failed_run.kind,
                text: &failed_run.text,
            });
        }
        Poll::Ready(line.map_or_else(Input::program_ended, Input::Line))
    }
}

impl Seat for ProcessSeat {
    fn send(&mut self, lines: &str, _prompted: bool) {
        self.bot.send(lines);
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        self.bot.flush(cx);
        if !asked {
            Poll::Pending
        } else if self.blank_answers {
            self.poll_line(cx)
        } else {
            skipping_blank_lines(cx, |cx| self.poll_line(cx))
        }
    }

    fn notify(&mut self, notice: Notice<'_>) {
        if let Notice::Warning { kind, text } = notice
            && self.warnings.iter().all(|known| known.kind != kind)
        {
            // The runner can only guess why a reply is overdue.
            let text = if kind == "overdue" {
                format!(
                    "its first reply is overdue; it {}",
                    self.bot.explain_silence()
                )
            } else {
                text.into()
            };
            (self.on_warning)(kind, &text);
            self.warnings.push(Warning { kind, text });
        }
    }
}
