//! Carries one match between the server and a bot.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};

use anyhow::bail;
use matchline_bot_process::{Bot, FailedRun, MatchDetails, Transcript};
use matchline_protocol::{Control, LONGEST_LINE, ServerLine, escape_game_line};

use crate::connection::{Connection, number_field};

/// How many lines the bot may be ahead of the server. Past that it is not read, and so blocks.
const WINDOW: usize = 256;

pub struct Relay {
    pub bot: Bot,
    transcript: Option<Transcript>,
    /// What the bot printed before its match began. It is sent at `@start`.
    early_lines: VecDeque<String>,
    /// Known once the match has begun.
    pub match_id: Option<String>,
    /// Whether the server has sent `@out`, after which the bot is no longer read.
    is_out: bool,
    output_ended: bool,
    lines_from_server: usize,
    /// How many of the bot's lines the server has said that it took, in a game whose replies may
    /// have many.
    lines_taken: usize,
    text_lines_from_bot: usize,
    /// Blank lines are counted apart because some games skip them, and then they must not use up
    /// the window for lines with text.
    blank_lines_from_bot: usize,
}

pub enum RelayEvent {
    /// Any control line but `@taken`.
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
            early_lines: VecDeque::new(),
            match_id: None,
            is_out: false,
            output_ended: false,
            lines_from_server: 0,
            lines_taken: 0,
            text_lines_from_bot: 0,
            blank_lines_from_bot: 0,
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
            match ready!(server.poll_next(cx)) {
                None => return Poll::Ready(RelayEvent::Disconnected),
                Some(ServerLine::Game(mut line)) => {
                    self.lines_from_server += 1;
                    line.push('\n');
                    self.bot.send(&line);
                }
                Some(ServerLine::Control(line)) if line.word() == "taken" => {
                    self.lines_taken = number_field(&line, "lines");
                }
                Some(ServerLine::Control(line)) => {
                    if let Some(transcript) = &self.transcript {
                        transcript.log_note(line.as_str());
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
        for line in self.early_lines.drain(..) {
            server.send(&escape_game_line(&line));
        }
        if self.output_ended {
            server.send("@hangup");
        }
    }

    /// Reads the bot's lines, and sends them on once the match has begun. Until then `server` is
    /// not used, and may be `None`.
    pub fn poll_bot(
        &mut self,
        cx: &mut Context<'_>,
        server: Option<&mut Connection>,
    ) -> Poll<RelayEvent> {
        let mut server = server.filter(|_| self.match_id.is_some());
        while !self.output_ended && !self.is_out && self.is_within_window() {
            match self.bot.poll_line(cx) {
                Poll::Pending => break,
                Poll::Ready(Some(line)) => {
                    if line.is_empty() {
                        self.blank_lines_from_bot += 1;
                    } else {
                        self.text_lines_from_bot += 1;
                    }
                    match &mut server {
                        Some(server) => server.send(&escape_game_line(&line)),
                        None => self.early_lines.push_back(line),
                    }
                }
                Poll::Ready(None) => {
                    self.output_ended = true;
                    let Some(server) = &mut server else {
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

    fn is_within_window(&self) -> bool {
        let is_near_its_prompts = self.text_lines_from_bot < self.lines_from_server + WINDOW
            && self.blank_lines_from_bot < 4 * self.lines_from_server + WINDOW;
        is_near_its_prompts || self.lines_from_bot() < self.lines_taken + WINDOW
    }

    fn lines_from_bot(&self) -> usize {
        self.text_lines_from_bot + self.blank_lines_from_bot
    }

    pub fn has_replied(&self) -> bool {
        self.lines_from_bot() > 0
    }

    /// Stops a bot whose output ended before its match. It may have printed all its moves and
    /// exited, which is allowed. It is an error if it failed, or printed nothing.
    pub async fn check_early_end(&mut self) -> anyhow::Result<()> {
        let has_printed = self.bot.has_printed();
        let exit = self.bot.stop().await;
        if !has_printed || exit.failed() {
            bail!("before any match, your bot {exit}");
        }
        Ok(())
    }
}
