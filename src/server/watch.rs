//! `watch`: a match as text.

use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Control;
use tokio_util::task::AbortOnDropHandle;

use super::hub::Hub;
use super::roster::Message;
use super::session::{Session, Stage};
use crate::lobby::TicketId;
use crate::runner::Record;
use crate::spectate::LiveMatch;

const GLANCE: Duration = Duration::from_millis(250);
/// More at once could pass the limit on unread output before the client has had a chance to read.
const MOST_LINES: usize = 1000;

struct Watcher {
    hub: Arc<Hub>,
    ticket: TicketId,
    id: u64,
}

impl Session {
    pub async fn watch(&mut self, id: u64) -> Result<Control, Control> {
        let watcher = Watcher { hub: self.hub.clone(), ticket: self.next_ticket(), id };
        let (ticket, live) = (watcher.ticket, self.hub.live_match(id));
        match live {
            Some(live) => self.watching = Some(AbortOnDropHandle::new(tokio::spawn(watcher.follow(live)))),
            None => watcher
                .recount()
                .await
                .ok_or_else(|| Control::error("unknown-match", format!("there is no match {id}; type who")))?,
        }
        self.stage = Stage::Watching(ticket);
        Ok(Control::new("ok").with("match", id))
    }
}

impl Watcher {
    async fn follow(self, live: Arc<LiveMatch>) {
        let players: Vec<_> = live.players.iter().map(|name| name.as_str()).collect();
        self.show(&format!("Watching {} between {}. Type leave to stop.", live.rules.game.name, players.join(", ")));
        if live.is_hidden() {
            self.show("Seeing it would help the players, so it is told when it is over.");
        }
        let mut shown = 0;
        loop {
            let (ending, live) = (live.ending.get().cloned(), live.clone());
            let news = self.hub.spectating.run(move || live.story(shown)).await.flatten().unwrap_or_default();
            self.show(&news);
            shown += news.len();
            match ending {
                Some(ending) => return self.end(&ending),
                None => tokio::time::sleep(GLANCE).await,
            }
        }
    }

    async fn recount(self) -> Option<()> {
        let tell =
            |record: Record, journal: &str| Ok((record.replay(journal)?.story().to_owned(), record.outcome.text));
        let (story, ending) = self.hub.replay(self.id, tell).await.ok()??;
        self.show(&story);
        self.end(&ending);
        Some(())
    }

    fn show(&self, text: &str) {
        let shown = match text.rmatch_indices('\n').nth(MOST_LINES) {
            Some((cut, _)) => format!("(The site has what came before this.){}", &text[cut..]),
            None => text.into(),
        };
        if !shown.is_empty() {
            self.hub.state().roster.send(self.ticket.connection, Message::Story(self.ticket, shown));
        }
    }

    fn end(&self, ending: &str) {
        let line = Control::new("watched").with("match", self.id).text(ending);
        self.hub.state().roster.send(self.ticket.connection, Message::Watched(self.ticket, line));
    }
}
