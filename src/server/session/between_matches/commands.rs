//! What each command does outside a match.

use matchline_protocol::Control;

use super::{BetweenMatches, IDLE, Stage};
use crate::server::session::booking::{Booking, fill};
use crate::server::session::command::Command;
use crate::server::session::keep_alive::pinging;
use crate::server::session::person::challenges;
use crate::server::session::person::talk::{hearers, say};
use crate::server::session::play_request::Verb;
use crate::server::session::watch::watch;
use crate::server::session::{hosting, lists, login, play_commands, resume};

impl BetweenMatches<'_> {
    pub(super) async fn run_command(&mut self, command: Command) {
        // A hangup may have been sent before the result came.
        if matches!(self.stage, Stage::Idle { .. }) && command != Command::Hangup {
            self.stage = IDLE;
        }
        if !self.client.is_admitted() && !command.precedes_login() {
            let advice = "this server is private; log in with your token, or give the adapter \
                          --name and --token";
            return self.client.tell(&Control::error("private", advice));
        }
        if self.client.answer_query(&command, None) {
            return;
        }
        let answer = match command {
            Command::Leave | Command::LeaveWait => {
                if command == Command::Leave && matches!(self.stage, Stage::Idle { .. }) {
                    self.client.table = None;
                }
                self.leave();
                Ok(Control::new("ok"))
            }
            Command::Resign | Command::Hangup | Command::Undo => Err(Control::error(
                "not-in-match",
                "you are not in a match; type help",
            )),
            Command::Plain(on) => self.client.set_plain_view(on),
            Command::View(on) => Ok(self.client.set_values_view(on)),
            Command::Say(speech) => say(self.client, self.channel().as_ref(), &speech),
            Command::Hearers => hearers(self.client, self.channel().as_ref()),
            Command::Decline(name) => challenges::decline(self.client, name.as_deref()),
            Command::Fill(level) => fill(self.client, self.stage.booking(), level),
            Command::Ratings(game) => {
                let services = &self.client.services;
                let reading = lists::ratings(services, &game, self.client.presence.viewer());
                match pinging(&mut self.client.link, &services.uptime, reading).await {
                    Ok(entries) => return self.client.list(&entries),
                    Err(error) => Err(error),
                }
            }
            Command::Manual(true)
                if let Some(booking) = self.stage.booking()
                    && booking.allows_manual_play =>
            {
                booking.inbox.keeps_blank_lines = true;
                self.client.manual = true;
                Ok(Control::new("ok").with("manual", "on"))
            }
            _ if !matches!(self.stage, Stage::Idle { .. }) => Err(Control::error(
                "waiting",
                "you are waiting for a match, or watching one; type leave first",
            )),
            Command::Login { name, token } => login::login(self.client, &name, token.as_deref()),
            Command::Register(name) => login::register(self.client, &name).await,
            Command::Manual(on) => {
                self.client.manual = on;
                Ok(Control::new("ok").with("manual", if on { "on" } else { "off" }))
            }
            Command::Resumable => {
                resume::become_resumable(self.client);
                return;
            }
            Command::Resume { secret, got } => {
                let coordinator = &self.client.services.coordinator;
                match resume::resume(&mut self.client.link, coordinator, &secret, got) {
                    Ok(()) => return,
                    Err(error) => Err(error),
                }
            }
            Command::Hosting => hosting::limits(self.client),
            Command::Submit {
                game,
                bytes,
                is_gzip,
            } => Box::pin(hosting::submit(self.client, &game, bytes, is_gzip)).await,
            Command::Languages => hosting::languages(self.client),
            Command::Verdict { game, version } => {
                Box::pin(hosting::verdict(self.client, &game, version)).await
            }
            Command::Restore { game, version } => {
                Box::pin(hosting::restore(self.client, &game, version)).await
            }
            Command::Log(id) => Box::pin(hosting::log(self.client, id)).await,
            Command::Worker { token, protocol } => {
                match Box::pin(hosting::become_slot(self.client, &token, protocol)).await {
                    Ok(()) => return,
                    Err(error) => Err(error),
                }
            }
            Command::Watch(id) => self.watch(id).await,
            Command::Play(words) => self.play(&words, Verb::Play).await,
            Command::Practice(words) => self.play(&words, Verb::Practice).await,
            Command::Meet(words) => self.play(&words, Verb::Meet).await,
            Command::Join(room) => {
                let booking = play_commands::join(self.client, &room).await;
                self.begin_waiting(booking)
            }
            Command::Challenge { name, words } => {
                let booking = play_commands::challenge(self.client, &name, &words).await;
                self.begin_waiting(booking)
            }
            Command::Accept(name) => {
                let booking = play_commands::accept(self.client, name.as_deref()).await;
                self.wait_at_table(booking)
            }
            Command::Rematch => {
                let booking = play_commands::rematch(self.client).await;
                self.wait_at_table(booking)
            }
            Command::Help(_)
            | Command::Games
            | Command::Who
            | Command::Rooms(_)
            | Command::Tournaments
            | Command::Quit => return,
        };
        let (Ok(line) | Err(line)) = answer;
        self.client.tell(&line);
    }

    async fn watch(&mut self, id: u64) -> Result<Control, Control> {
        let watching = watch(
            self.client.services.clone(),
            id,
            self.client.presence.viewer(),
        );
        let uptime = &self.client.services.uptime;
        self.stage = Stage::Watching(pinging(&mut self.client.link, uptime, watching).await?);
        Ok(Control::new("ok").with("match", id))
    }

    async fn play(&mut self, words: &[String], verb: Verb) -> Result<Control, Control> {
        let booking = play_commands::play(self.client, words, verb).await;
        self.begin_waiting(booking)
    }

    fn begin_waiting(&mut self, booking: Result<Booking, Control>) -> Result<Control, Control> {
        let answer = self.wait_at_table(booking)?;
        self.client.table = None;
        Ok(answer)
    }

    /// A person who has a table stays there until the match starts.
    fn wait_at_table(&mut self, booking: Result<Booking, Control>) -> Result<Control, Control> {
        self.stage = Stage::waiting(booking?);
        Ok(Control::new("ok").with("name", self.client.presence.playing_name()))
    }
}
