//! One client, in a match or outside one: its state, what it is sent, and how it is closed.

mod input;
mod output;
mod unread_limit;

use std::sync::Arc;
use std::task::Context;
use std::time::Instant;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use matchline_protocol::{Control, Name, VerbPhrase};

use super::inbox::Violation;
use super::input_limits::{CommandRate, FloodMeter};
use super::person::last_match::LastMatch;
use crate::games::{Game, Presentation};
use crate::lobby::Ticket;
use crate::net::Link;
use crate::server::coordinator::{Availability, Channel, Listening, Mailbox, Message, Presence};
use crate::server::services::Services;
pub use input::GameLines;
use unread_limit::UnreadLimit;

/// A person with this many bytes unread misses talk, so that others cannot get it disconnected.
const MOST_UNREAD_FOR_TALK: usize = 64 << 10;

pub struct Client {
    pub services: Arc<Services>,
    pub link: Link,
    pub presence: Presence,
    /// Whether the client plays by hand.
    pub manual: bool,
    pub command_rate: CommandRate,
    /// For talk, and for challenges to people.
    pub talk_rate: DefaultDirectRateLimiter,
    /// The players whose challenges the client has been told of.
    pub known_challengers: Vec<Ticket>,
    /// The present or latest match, for `rematch`. It is not kept for a program.
    pub last_match: Option<LastMatch>,
    /// The finished match whose players a person still talks to.
    pub table: Option<u64>,
    /// Whether the client has been told when house bots fill a public queue.
    pub knows_house_wait: bool,
    /// Whether the client is a person at a terminal who has yet to hear of the plain view.
    pub may_want_plain_view: bool,
    presentation: Presentation,
    availability: Availability,
    listening: Option<Listening>,
    unread_limit: UnreadLimit,
    mailbox: Mailbox,
    kind: ClientKind,
    flood_meter: FloodMeter,
    /// Why no more is read from the client, once that is so.
    ended: Option<VerbPhrase>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ClientKind {
    /// The client has not yet sent `play`.
    Undecided,
    Person,
    /// Only the lines that start with `@` are commands.
    Program,
    /// On a game's own port: no commands, and no `@` lines.
    Raw,
}

impl Client {
    pub fn new(services: Arc<Services>, link: Link, kind: ClientKind) -> Self {
        let (presence, mailbox) = Presence::new(services.coordinator.clone());
        let talk_quota = Quota::per_minute(services.config.chat.lines_per_minute);
        Self {
            link,
            presence,
            manual: false,
            command_rate: CommandRate::new(services.config.limits.commands_per_second),
            talk_rate: RateLimiter::direct(talk_quota),
            known_challengers: Vec::new(),
            last_match: None,
            table: None,
            knows_house_wait: false,
            may_want_plain_view: false,
            presentation: Presentation::Protocol,
            availability: Availability::default(),
            listening: None,
            unread_limit: UnreadLimit::new(services.config.limits.unread_bytes),
            mailbox,
            kind,
            flood_meter: FloodMeter::default(),
            ended: None,
            services,
        }
    }

    pub fn kind(&self) -> ClientKind {
        self.kind
    }

    /// Whether the client has shown that it is a person. Until then it may be an adapter that is
    /// logging in.
    pub fn is_person(&self) -> bool {
        self.availability.is_person
    }

    /// Records the game in which the client takes any challenge, if there is one.
    pub fn set_open_game(&mut self, open_game: Option<&'static str>) {
        self.set_availability(Availability {
            open_game,
            ..self.availability
        });
    }

    fn set_availability(&mut self, availability: Availability) {
        if self.availability != availability {
            self.availability = availability;
            let coordinator = &self.services.coordinator;
            coordinator.set_availability(self.presence.id(), availability);
        }
    }

    fn listens_in(&self) -> Option<&Channel> {
        self.listening.as_ref().map(|listening| &listening.channel)
    }

    /// Lets those who talk know where this client would hear them. A person who has not logged in
    /// becomes a guest, so that friends can list and challenge them.
    fn listen_in(&mut self, channel: Option<&Channel>) {
        let channel = channel.filter(|_| self.is_person() && self.is_admitted());
        let listening = channel.map(|channel| Listening {
            channel: channel.clone(),
            name: self.presence.take_name(),
        });
        if self.listening != listening {
            self.listening.clone_from(&listening);
            let coordinator = &self.services.coordinator;
            coordinator.set_listening(self.presence.id(), listening);
        }
    }

    /// Whether the client may be told anything. On a private server it must log in first.
    pub fn is_admitted(&self) -> bool {
        !self.services.config.accounts.private || self.presence.is_registered()
    }

    pub fn check_guest(&self) -> Result<(), Control> {
        if self.services.config.accounts.allows_guests() || self.presence.is_registered() {
            return Ok(());
        }
        let advice = "only registered names may play here; log in with your token, or give the \
                      adapter --name";
        Err(Control::error("no-guests", advice))
    }

    pub fn ended(&self) -> Option<&VerbPhrase> {
        self.ended.as_ref()
    }

    /// The limit holds until the next `play`.
    pub fn fit_line_limit_to(&mut self, game: &Game) {
        let limits = &self.services.config.limits;
        // A doubled `@` is not counted against a line.
        let game_limit = game.line_bytes.map_or(0, |bytes| bytes + 1);
        self.link.set_line_limit(game_limit.max(limits.line_bytes));
    }

    pub fn begin_match(&mut self, game: &Game) {
        // A tournament may keep rules with other limits than those of the game as it is served.
        self.fit_line_limit_to(game);
        self.unread_limit.begin_match(game.has_referee_program());
        self.table = None;
        self.presence.use_ticket();
        self.command_rate.match_began();
    }

    /// `send` must queue only what is the game's doing, and no answer that the client can bring
    /// about.
    pub fn crediting_to_game(&mut self, send: impl FnOnce(&mut Self)) {
        let before = self.link.backlog();
        send(self);
        self.unread_limit.allow_for(self.link.backlog() - before);
    }

    pub fn has_too_much_unread(&self) -> bool {
        self.link.backlog() > self.unread_limit.bytes()
    }

    pub fn flush(&mut self, cx: &mut Context<'_>, now: Instant) {
        self.link.flush(cx, now);
        self.unread_limit.note_backlog(self.link.backlog());
        if self.has_too_much_unread() {
            let description = format!("left more than {} bytes unread", self.unread_limit.bytes());
            self.stop_reading(Violation::new("unread-output", description));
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
        self.listen_in(channel);
        loop {
            match self.mailbox.take(cx)? {
                Message::Resume(resumption) => self.link.resume(*resumption, now),
                Message::Said(said) => {
                    if (self.listens_in()).is_some_and(|own| own.hears(&said.channel))
                        && self.link.backlog() < MOST_UNREAD_FOR_TALK
                    {
                        self.tell(&said.line);
                    }
                }
                message => return Some(message),
            }
        }
    }

    /// Stops reading from a client. Lines already in its inbox still count.
    pub fn stop_reading(&mut self, Violation { code, description }: Violation) {
        if self.ended.is_none() {
            let name = self.presence.name().map(Name::as_str);
            tracing::info!(connection = self.presence.id(), name, code, "{description}");
            let text = format!("this client {description}, so the server reads no more from it");
            self.tell(&Control::error(code, text));
            self.ended = Some(description);
        }
    }

    pub fn count_failed_login(&mut self) {
        if !self.services.failed_logins.allows(self.link.origin()) {
            let description = "failed to log in too often; wait a minute";
            self.stop_reading(Violation::new("too-many-logins", description));
        }
    }

    pub fn kick(&mut self) {
        let text = "the organiser has disconnected this player";
        self.tell(&Control::error("kicked", text));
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
            self.services.session_tasks.spawn(closing);
        }
    }
}
