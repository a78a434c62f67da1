//! The command `watch`, which tells a match as text.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc;
use matchline_protocol::Control;
use tokio_util::task::AbortOnDropHandle;

use crate::runner::Record;
use crate::server::services::Services;
use crate::spectate::LiveMatch;

/// How often a live match is checked for more of its story.
const GLANCE: Duration = Duration::from_millis(250);
/// The most lines that are sent at once. More could pass the limit on unread output before the
/// client has had a chance to read.
const MOST_LINES: usize = 1000;

/// Dropping it stops the watching.
pub struct Watch {
    pub news: mpsc::UnboundedReceiver<News>,
    _follower: Option<AbortOnDropHandle<()>>,
}

pub enum News {
    Story(String),
    /// The `@watched` line. Nothing follows it.
    End(Control),
}

struct Teller {
    id: u64,
    news: mpsc::UnboundedSender<News>,
}

pub async fn watch(services: Arc<Services>, id: u64) -> Result<Watch, Control> {
    let (sender, news) = mpsc::unbounded();
    let teller = Teller { id, news: sender };
    if let Some(live) = services.coordinator.live_match(id) {
        let follower = AbortOnDropHandle::new(tokio::spawn(teller.follow(services, live)));
        return Ok(Watch {
            news,
            _follower: Some(follower),
        });
    }
    let recount = |record: Record, journal: &str| {
        let story = record.replay(journal)?.story().to_owned();
        Ok((story, record.outcome.text))
    };
    let (story, ending) = match services.replay(id, recount).await {
        Ok(Some(recounted)) => recounted,
        Ok(None) => {
            let advice = format!("there is no match {id}; type who");
            return Err(Control::error("unknown-match", advice));
        }
        Err(why) => {
            let text = format!("cannot show match {id}: {why}");
            return Err(Control::error("unknown-match", text));
        }
    };
    teller.tell(&story);
    teller.end(&ending);
    Ok(Watch {
        news,
        _follower: None,
    })
}

impl Teller {
    async fn follow(self, services: Arc<Services>, live: Arc<LiveMatch>) {
        let players: Vec<_> = live.players.iter().map(|name| name.as_str()).collect();
        self.tell(&format!(
            "Watching {} between {}. Type leave to stop.",
            live.rules.game.name,
            players.join(", ")
        ));
        if live.is_hidden() {
            self.tell("Seeing it would help the players, so it is told when it is over.");
        }
        let mut bytes_told = 0;
        loop {
            // Read before the story, so that no part of the story can come after the ending.
            let ending = live.ending.get();
            let followed = live.clone();
            let story = services
                .spectator_pool
                .run(move || followed.story(bytes_told))
                .await;
            let story = story.flatten().unwrap_or_default();
            self.tell(&story);
            bytes_told += story.len();
            if let Some(ending) = ending {
                self.end(ending);
                return;
            }
            tokio::time::sleep(GLANCE).await;
        }
    }

    fn tell(&self, story: &str) {
        let shown = match story.rmatch_indices('\n').nth(MOST_LINES) {
            Some((cut, _)) => format!("(The site has what came before this.){}", &story[cut..]),
            None => story.into(),
        };
        if !shown.is_empty() {
            let _ = self.news.unbounded_send(News::Story(shown));
        }
    }

    fn end(&self, ending: &str) {
        let line = Control::new("watched").with("match", self.id).text(ending);
        let _ = self.news.unbounded_send(News::End(line));
    }
}
