//! Carries one match between the server and a bot.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use matchline_bot_process::{Bot, FailedRun, MatchDetails, Transcript};
use matchline_protocol::{Control, LONGEST_LINE, ServerLine, escape_game_line};

use crate::connection::Connection;

/// How many lines the bot may be ahead of the server. Past that it blocks, as it would on a pipe.
const WINDOW: usize = 256;

pub struct Relay {
    pub bot: Bot,
    transcript: Option<Transcript>,
    /// What the bot printed before its match began.
    early: VecDeque<String>,
    /// Known once the match has begun.
    pub match_id: Option<String>,
    is_out: bool,
    output_ended: bool,
    lines_heard: usize,
    /// How many of the bot's lines the server has said that it took, in a game whose replies may
    /// have many.
    lines_taken: usize,
    text_lines_said: usize,
    /// Counted apart, because some games skip blank lines, which must not use up the window of the
    /// others.
    blank_lines_said: usize,
}

pub enum RelayEvent {
    /// A control line that is not the relay's business.
    Control(Control),
    /// The bot's output ended before its match began.
    BotEndedEarly,
    FailedRun(FailedRun),
    Disconnected,
}

impl Relay {
    pub fn new(mut bot: Bot, transcript: Option<Transcript>) -> Self {
        // The server knows the game's limit, and judges by that.
        bot.set_line_limit(LONGEST_LINE);
        Self {
            bot,
            transcript,
            early: VecDeque::new(),
            match_id: None,
            is_out: false,
            output_ended: false,
            lines_heard: 0,
            lines_taken: 0,
            text_lines_said: 0,
            blank_lines_said: 0,
        }
    }

    pub fn poll(&mut self, cx: &mut Context<'_>, server: &mut Connection) -> Poll<RelayEvent> {
        let mut event = self.poll_server(cx, server);
        self.bot.flush(cx);
        if event.is_pending() {
            event = self.poll_bot(cx, Some(server));
        }
        server.flush(cx);
        event
    }

    fn poll_server(&mut self, cx: &mut Context<'_>, server: &mut Connection) -> Poll<RelayEvent> {
        loop {
            match std::task::ready!(server.poll_next(cx)) {
                None => return Poll::Ready(RelayEvent::Disconnected),
                Some(ServerLine::Game(mut line)) => {
                    self.lines_heard += 1;
                    line.push('\n');
                    self.bot.send(&line);
                }
                Some(ServerLine::Control(line)) if line.word() == "taken" => {
                    self.lines_taken = line
                        .field("lines")
                        .and_then(|lines| lines.parse().ok())
                        .unwrap_or_default();
                }
                Some(ServerLine::Control(line)) => {
                    if let Some(transcript) = &self.transcript {
                        transcript.log('#', line.as_str());
                    }
                    match line.word() {
                        "start" => self.start(&line, server),
                        "out" => self.is_out = true,
                        _ => {}
                    }
                    return Poll::Ready(RelayEvent::Control(line));
                }
            }
        }
    }

    fn start(&mut self, line: &Control, server: &mut Connection) {
        self.match_id = Some(line.field("match").unwrap_or_default().into());
        self.bot.announce(MatchDetails::from_start_line(line));
        for line in self.early.drain(..) {
            server.send(&escape_game_line(&line));
        }
        if self.output_ended {
            server.send("@hangup");
        }
    }

    /// Reads the bot. Before the match there need be no server.
    pub fn poll_bot(
        &mut self,
        cx: &mut Context<'_>,
        server: Option<&mut Connection>,
    ) -> Poll<RelayEvent> {
        let mut server = server.filter(|_| self.match_id.is_some());
        while !self.output_ended && !self.is_out && self.has_window() {
            match (self.bot.poll_line(cx), &mut server) {
                (Poll::Pending, _) => break,
                (Poll::Ready(Some(line)), server) => {
                    if line.is_empty() {
                        self.blank_lines_said += 1;
                    } else {
                        self.text_lines_said += 1;
                    }
                    match server {
                        Some(server) => server.send(&escape_game_line(&line)),
                        None => self.early.push_back(line),
                    }
                }
                (Poll::Ready(None), server) => {
                    self.output_ended = true;
                    let Some(server) = server else {
                        return Poll::Ready(RelayEvent::BotEndedEarly);
                    };
                    server.send("@hangup");
                }
            }
        }
        match self.bot.next_failed_run() {
            Some(failed_run) => Poll::Ready(RelayEvent::FailedRun(failed_run)),
            None => Poll::Pending,
        }
    }

    fn has_window(&self) -> bool {
        let is_near_its_prompts = self.text_lines_said < self.lines_heard + WINDOW
            && self.blank_lines_said < 4 * self.lines_heard + WINDOW;
        is_near_its_prompts
            || self.text_lines_said + self.blank_lines_said < self.lines_taken + WINDOW
    }

    pub fn has_replied(&self) -> bool {
        self.text_lines_said + self.blank_lines_said > 0
    }
}
