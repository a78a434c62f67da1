//! The command `watch`, which tells a match as text.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc;
use matchline_protocol::Control;
use tokio_util::task::AbortOnDropHandle;

use crate::access::{Sealed, Viewer};
use crate::runner::Record;
use crate::server::services::Services;
use crate::spectate::LiveMatch;

/// How often a live match is checked for more of its story.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The most that is sent at once. More could pass the limit on unread output before the client has
/// had a chance to read.
const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 100 << 10;

/// Dropping it stops the watching.
pub struct Watch {
    pub events: mpsc::UnboundedReceiver<WatchEvent>,
    _follower: Option<AbortOnDropHandle<()>>,
}

pub enum WatchEvent {
    Story(String),
    /// The `@watched` line. Nothing follows it.
    End(Control),
}

struct StorySender {
    id: u64,
    events: mpsc::UnboundedSender<WatchEvent>,
}

pub async fn watch(services: Arc<Services>, id: u64, viewer: Viewer) -> Result<Watch, Control> {
    let (sender, events) = mpsc::unbounded();
    let story_sender = StorySender { id, events: sender };
    if let Some(live) = services.coordinator.live_match(id) {
        live.ensure_shown_to(&viewer)
            .map_err(|why| Control::error("unknown-match", why))?;
        if live.is_sealed {
            return Err(Control::error("unknown-match", Sealed(id)));
        }
        let follower = AbortOnDropHandle::new(tokio::spawn(story_sender.follow(services, live)));
        return Ok(Watch {
            events,
            _follower: Some(follower),
        });
    }
    let replay_story = |record: Record, journal: &str| {
        let story = record.replay(journal)?.story().to_owned();
        Ok((story, record.outcome.text))
    };
    let (story, outcome_text) = match services.replay(id, &viewer, replay_story).await {
        Ok(Some(replayed)) => replayed,
        Ok(None) => {
            let advice = format!("there is no match {id}; type who");
            return Err(Control::error("unknown-match", advice));
        }
        Err(why) => {
            let text = format!("cannot show match {id}: {why}");
            return Err(Control::error("unknown-match", text));
        }
    };
    story_sender.tell(&story);
    story_sender.end(&outcome_text);
    Ok(Watch {
        events,
        _follower: None,
    })
}

impl StorySender {
    async fn follow(self, services: Arc<Services>, live: Arc<LiveMatch>) {
        let players: Vec<_> = live.players.iter().map(|name| name.as_str()).collect();
        self.tell(&format!(
            "Watching {} between {}. Type leave to stop.",
            live.rules.game.name,
            players.join(", ")
        ));
        if !live.rules.game.has_turns() {
            self.tell("This game has no live picture. Its result is told when it is over.");
        } else if live.is_hidden() {
            self.tell("Seeing it would help the players, so it is told when it is over.");
        }
        let mut bytes_told = 0;
        loop {
            // Read before the story, so that no part of the story can come after the outcome.
            let outcome_text = live.outcome_text.get();
            let followed = live.clone();
            let story = services
                .spectator_pool
                .run(move || followed.story(bytes_told))
                .await;
            let story = story.flatten().unwrap_or_default();
            self.tell(&story);
            bytes_told += story.len();
            if let Some(outcome_text) = outcome_text {
                self.end(outcome_text);
                return;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    fn tell(&self, story: &str) {
        let line_ends = story.rmatch_indices('\n').map(|(end, _)| end);
        let cut = (line_ends.enumerate())
            .find(|&(lines, end)| lines == MOST_LINES || story.len() - end > MOST_BYTES);
        let shown = match cut {
            Some((_, cut)) => format!("(The site has what came before this.){}", &story[cut..]),
            None => story.into(),
        };
        if !shown.is_empty() {
            let _ = self.events.unbounded_send(WatchEvent::Story(shown));
        }
    }

    fn end(&self, outcome_text: &str) {
        let line = Control::new("watched")
            .with("match", self.id)
            .text(outcome_text);
        let _ = self.events.unbounded_send(WatchEvent::End(line));
    }
}
