//! Carries one match between the server and a bot.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use matchline_adapter::{Bot, Mishap, Transcript};
use matchline_protocol::{Control, escape_game_line};

use crate::connection::{Connection, Heard};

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
    /// Lines with and without text. Some games skip blank lines, so those must not use up the window of the others.
    lines_said: [usize; 2],
}

pub enum Event {
    /// A control line that is not the relay's business.
    Control(Control),
    /// The bot's output ended before its match began.
    BotEndedEarly,
    Mishap(Mishap),
    Disconnected,
}

impl Relay {
    pub fn new(bot: Bot, transcript: Option<Transcript>) -> Self {
        Self {
            bot,
            transcript,
            early: VecDeque::new(),
            match_id: None,
            is_out: false,
            output_ended: false,
            lines_heard: 0,
            lines_said: [0; 2],
        }
    }

    pub fn poll(&mut self, cx: &mut Context<'_>, server: &mut Connection) -> Poll<Event> {
        let mut event = self.poll_server(cx, server);
        self.bot.flush(cx);
        if event.is_pending() {
            event = self.poll_bot(cx, Some(server));
        }
        server.flush(cx);
        event
    }

    fn poll_server(&mut self, cx: &mut Context<'_>, server: &mut Connection) -> Poll<Event> {
        loop {
            match std::task::ready!(server.poll_next(cx)) {
                None => return Poll::Ready(Event::Disconnected),
                Some(Heard::Game(mut line)) => {
                    self.lines_heard += 1;
                    line.push('\n');
                    self.bot.send(&line);
                }
                Some(Heard::Control(line)) => {
                    self.transcript.iter().for_each(|transcript| transcript.log('#', line.as_str()));
                    match line.word() {
                        "start" => self.start(&line, server),
                        "out" => self.is_out = true,
                        _ => {}
                    }
                    return Poll::Ready(Event::Control(line));
                }
            }
        }
    }

    fn start(&mut self, line: &Control, server: &mut Connection) {
        self.match_id = Some(line.field("match").unwrap_or_default().into());
        self.early.drain(..).for_each(|line| server.send(&escape_game_line(&line)));
        if self.output_ended {
            server.send("@hangup");
        }
    }

    /// Reads the bot. Before the match there need be no server.
    pub fn poll_bot(&mut self, cx: &mut Context<'_>, server: Option<&mut Connection>) -> Poll<Event> {
        let mut server = server.filter(|_| self.match_id.is_some());
        while !self.output_ended && !self.is_out && self.has_window() {
            match (self.bot.poll_line(cx), &mut server) {
                (Poll::Pending, _) => break,
                (Poll::Ready(Some(line)), server) => {
                    self.lines_said[usize::from(line.is_empty())] += 1;
                    match server {
                        Some(server) => server.send(&escape_game_line(&line)),
                        None => self.early.push_back(line),
                    }
                }
                (Poll::Ready(None), server) => {
                    self.output_ended = true;
                    let Some(server) = server else { return Poll::Ready(Event::BotEndedEarly) };
                    server.send("@hangup");
                }
            }
        }
        self.bot.next_mishap().map_or(Poll::Pending, |mishap| Poll::Ready(Event::Mishap(mishap)))
    }

    fn has_window(&self) -> bool {
        let [with_text, blank] = self.lines_said;
        with_text < self.lines_heard + WINDOW && blank < 4 * self.lines_heard + WINDOW
    }

    pub fn has_replied(&self) -> bool {
        self.lines_said != [0; 2]
    }
}
