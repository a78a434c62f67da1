//! One client, in a match or outside one: what its lines mean, and the limits on them.

use std::fmt::Display;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use matchline_protocol::{ClientLine, Control, Name, Unreadable, VerbPhrase, escape_game_line};

use super::command::{BadCommand, Command};
use super::inbox::{Inbox, Offence};
use super::input_limits::{CommandRate, FloodMeter};
use super::lists;
use super::person::help;
use super::person::last_match::LastMatch;
use crate::games::{Game, Screen};
use crate::lobby::Ticket;
use crate::net::Link;
use crate::runner::LONGEST_STEP;
use crate::server::coordinator::{Availability, Channel, Mailbox, Message, Presence};
use crate::server::services::Services;

/// How many lines are read before other tasks get a turn.
const LINES_PER_POLL: usize = 64;
/// A person with this many bytes unread misses talk, so that others cannot get it disconnected.
const MOST_UNREAD_FOR_TALK: usize = 64 << 10;

pub struct Client {
    pub services: Arc<Services>,
    pub link: Link,
    pub presence: Presence,
    /// Whether it plays by hand.
    pub manual: bool,
    pub command_rate: CommandRate,
    /// For talk, and for challenges to people.
    pub talk_rate: DefaultDirectRateLimiter,
    /// Those whose challenges it has been told of.
    pub known_challengers: Vec<Ticket>,
    /// Not kept for a program.
    pub last_match: Option<LastMatch>,
    /// It has been told when house bots fill a public queue.
    pub knows_house_wait: bool,
    availability: Availability,
    /// How many bytes it may leave unread.
    most_unread: usize,
    mailbox: Mailbox,
    style: Style,
    flood_meter: FloodMeter,
    /// Why no more is read.
    ended: Option<VerbPhrase>,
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

/// What becomes of the lines that are not commands.
pub struct GameLines<'a> {
    /// In a match, everyone's commands start with `@`.
    pub in_match: bool,
    /// Without one, they are dropped.
    pub inbox: Option<&'a mut Inbox>,
}

impl Client {
    pub fn new(services: Arc<Services>, link: Link, style: Style) -> Self {
        let (presence, mailbox) = Presence::new(services.coordinator.clone());
        Self {
            link,
            presence,
            manual: false,
            command_rate: CommandRate::new(services.config.limits.commands_per_second),
            talk_rate: RateLimiter::direct(Quota::per_minute(
                services.config.chat.lines_per_minute,
            )),
            known_challengers: Vec::new(),
            last_match: None,
            knows_house_wait: false,
            availability: Availability::default(),
            most_unread: services.config.limits.unread_bytes,
            mailbox,
            style,
            flood_meter: FloodMeter::default(),
            ended: None,
            services,
        }
    }

    pub fn style(&self) -> Style {
        self.style
    }

    /// Whether it has shown that it is a person. Until then it may be an adapter that is logging
    /// in.
    pub fn is_person(&self) -> bool {
        self.availability.is_person
    }

    /// Notes the game in which it takes any challenge, if there is one.
    pub fn set_open_game(&mut self, open_game: Option<&'static str>) {
        self.set_availability(Availability {
            open_game,
            ..self.availability
        });
    }

    fn set_availability(&mut self, availability: Availability) {
        if std::mem::replace(&mut self.availability, availability) != availability {
            self.services
                .coordinator
                .set_availability(self.presence.id(), availability);
        }
    }

    pub fn check_guest(&self) -> Result<(), Control> {
        if self.services.config.accounts.guests || self.presence.is_registered() {
            return Ok(());
        }
        let advice = "only registered names may play here; log in with your token, or give the \
                      adapter --name";
        Err(Control::error("no-guests", advice))
    }

    pub fn ended(&self) -> Option<&VerbPhrase> {
        self.ended.as_ref()
    }

    pub fn tell(&mut self, line: &Control) {
        if self.style != Style::Raw {
            self.link.send(line.as_str());
            self.link.send("\n");
        }
    }

    /// Sets the limits for a match of this game, which hold until the next `play`.
    pub fn fit_limits_to(&mut self, game: &Game) {
        let limits = &self.services.config.limits;
        // A doubled `@` is not counted against a line.
        self.link.set_line_limit(
            game.line_bytes
                .map_or(0, |bytes| bytes + 1)
                .max(limits.line_bytes),
        );
        // One step of a referee's may be all for this client.
        let step_bytes = if game.has_referee_program() {
            LONGEST_STEP
        } else {
            0
        };
        self.most_unread = limits.unread_bytes.saturating_add(step_bytes);
    }

    /// Queues whole game lines, so that none can pass for a control line.
    pub fn send_game_lines(&mut self, lines: &str) {
        if self.style == Style::Raw || !lines.contains('@') {
            self.link.send(lines);
            return;
        }
        for line in lines.split_inclusive('\n') {
            self.link.send(&escape_game_line(line));
        }
    }

    pub fn explain(&mut self, text: impl Display) {
        if self.style != Style::Raw {
            let mut screen = Screen::default();
            screen.explain(text);
            self.link.send(screen.as_str());
        }
    }

    /// Answers a command if it only asks something, and says whether it did.
    pub fn inform(&mut self, command: &Command) -> bool {
        match (command, help::information(command, &self.services)) {
            (Command::Rooms, _) => self.list(&lists::rooms(&self.services)),
            (Command::Tournaments, _) => self.list(&lists::tournaments(&self.services)),
            (_, None) => return false,
            (_, Some(Err(error))) => self.tell(&error),
            (_, Some(Ok(text))) => {
                self.explain(text);
                self.tell(&Control::new("ok"));
            }
        }
        true
    }

    pub fn list(&mut self, entries: &[Control]) {
        for entry in entries {
            self.tell(entry);
        }
        self.tell(&Control::new("ok"));
    }

    pub fn has_too_much_unread(&self) -> bool {
        self.link.backlog() > self.most_unread
    }

    pub fn flush(&mut self, cx: &mut Context<'_>, now: Instant) {
        self.link.flush(cx, now);
        if self.has_too_much_unread() {
            let description = format!("left more than {} bytes unread", self.most_unread);
            self.cut(Offence::new("unread-output", description));
            self.close();
            cx.waker().wake_by_ref();
        }
    }

    /// The next message from the coordinator, if one is there. A new connection is taken up on the
    /// way, and the talk in `channel` is shown.
    pub fn next_message(
        &mut self,
        cx: &mut Context<'_>,
        channel: Option<&Channel>,
        now: Instant,
    ) -> Option<Message> {
        loop {
            match self.mailbox.take(cx)? {
                Message::Resume(resumption) => self.link.resume(*resumption, now),
                Message::Said(said) => {
                    let (place, line) = &*said;
                    if self.is_person()
                        && channel == Some(place)
                        && self.link.backlog() < MOST_UNREAD_FOR_TALK
                    {
                        self.tell(line);
                    }
                }
                message => return Some(message),
            }
        }
    }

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
                self.cut(Offence::new("flood", description));
                return Poll::Ready(None);
            }
            let Some(line) = ready!(line) else {
                self.ended = Some("disconnected".into());
                return Poll::Ready(None);
            };
            self.flood_meter.count_line();
            if let Some(command) = self.sort_line(line, &mut game_lines) {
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

    /// Returns a command, and deals with any other line.
    fn sort_line(
        &mut self,
        line: Result<String, Unreadable>,
        game_lines: &mut GameLines<'_>,
    ) -> Option<Command> {
        let speaks_game = game_lines.in_match || matches!(self.style, Style::Program | Style::Raw);
        let game_line = match line {
            Err(why) if speaks_game => why.to_string(),
            Err(why) => {
                self.tell(&Control::error(
                    "bad-line",
                    format!("cannot read {why}; send short lines of UTF-8"),
                ));
                return None;
            }
            Ok(line) if self.style == Style::Raw => line,
            Ok(line) if speaks_game => match ClientLine::parse(line) {
                ClientLine::Game(game_line) => game_line,
                ClientLine::Command(command) => return self.read_command(&command),
            },
            Ok(line) if line.is_empty() => return None,
            Ok(line) => return self.read_command(&line),
        };
        if let Some(inbox) = &mut game_lines.inbox
            && let Err(offence) = inbox.keep(game_line, &self.services, self.link.origin())
        {
            self.cut(offence);
        }
        None
    }

    /// Reads a command, or answers it with the reason why not.
    pub fn read_command(&mut self, line: &str) -> Option<Command> {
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
                if self.style == Style::Undecided && matches!(command, Command::Play(_)) {
                    self.style = if line.starts_with('@') {
                        Style::Program
                    } else {
                        Style::Person
                    };
                }
                let seems_person =
                    self.is_person() || !line.starts_with('@') || command.is_personal();
                self.set_availability(Availability {
                    is_person: seems_person && self.style != Style::Program,
                    ..self.availability
                });
                Some(command)
            }
            Err(error) => {
                self.tell(&error.into());
                None
            }
        }
    }

    /// Whether a line without an `@`, typed in manual play, looks like a command.
    pub fn is_bare_command(&self, line: &str) -> bool {
        self.style != Style::Program && !matches!(Command::parse(line), Err(BadCommand::Unknown(_)))
    }

    /// Stops reading from a client. Lines already in its inbox still count.
    pub fn cut(&mut self, Offence { code, description }: Offence) {
        if self.ended.is_none() {
            let name = self.presence.name().map(Name::as_str);
            tracing::info!(connection = self.presence.id(), name, code, "{description}");
            self.tell(&Control::error(
                code,
                format!("this client {description}, so the server reads no more from it"),
            ));
            self.ended = Some(description);
        }
    }

    pub fn count_failed_login(&mut self) {
        if !self.services.failed_logins.allows(self.link.origin()) {
            self.cut(Offence::new(
                "too-many-logins",
                "failed to log in too often; wait a minute",
            ));
        }
    }

    pub fn kick(&mut self) {
        self.tell(&Control::error(
            "kicked",
            "the organiser has disconnected this player",
        ));
        self.ended = Some("was removed by the organiser".into());
        self.close();
    }

    pub fn quit(&mut self) {
        self.ended = Some("quit".into());
        self.close();
    }

    /// Ends any wait, frees the name, says goodbye and closes. Closing twice does nothing.
    pub fn close(&mut self) {
        self.presence.leave();
        self.presence.free_name();
        self.tell(&Control::new("bye"));
        if let Some(closing) = self.link.close() {
            self.services.goodbyes.spawn(closing);
        }
    }
}
