//! Matches whose game or player panics.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_protocol::{Control, Name};
use tempfile::TempDir;
use tokio::sync::oneshot;

use super::run_all;
use crate::games::{BUILT_IN, Guide, Level, Referee, Rules, Settings, Setup};
use crate::lobby::Request;
use crate::runner::{Input, MatchStart, Seat};
use crate::server::coordinator::{Message, Presence};
use crate::server::player::Player;
use crate::server::services::Services;
use crate::server::test_server::TestServer;

struct BrokenGame;

impl Setup for BrokenGame {
    fn referee(&self, _: &[Name], _: u64) -> Box<dyn Referee> {
        panic!("a bug in a game")
    }

    fn guide(&self) -> Box<dyn Guide> {
        panic!("a bug in a game")
    }
}

/// Resigns at once, unless it panics as the match begins.
struct Quitter {
    panics: bool,
    end: oneshot::Sender<Control>,
}

impl Seat for Quitter {
    fn send(&mut self, _: &str, _: bool) {}

    fn poll(&mut self, _: &mut Context<'_>, _: bool, _: Instant) -> Poll<Input> {
        Poll::Ready(Input::Resigned)
    }
}

impl Player for Quitter {
    fn round_trip(&mut self) -> Option<Duration> {
        None
    }

    fn start(&mut self, _: &MatchStart<'_>, _: bool) {
        assert!(!self.panics, "a bug in a session");
    }

    fn set_guide(&mut self, _: Box<dyn Guide>) {}

    fn explain(&mut self, _: &str) {}

    fn keep_alive(&mut self, _: &mut Context<'_>, _: Instant) {}

    fn dismiss(self: Box<Self>, end: &Control, _: &str) {
        self.end.send(end.clone()).unwrap();
    }

    fn call_off(self: Box<Self>) {}
}

/// A server with room for one house match.
fn open() -> (Arc<Services>, TempDir) {
    let TestServer {
        services,
        reservations,
        folder,
    } = TestServer::open("limits.house_matches = 1");
    tokio::spawn(run_all(services.clone(), reservations));
    (services, folder)
}

fn working_rules() -> Rules {
    Rules::new(BUILT_IN[0], Settings::default()).unwrap()
}

/// Returns the reason in the player's `@end`, if it gets one.
async fn play_the_house(services: &Services, rules: Rules, panics: bool) -> Option<String> {
    let (mut presence, mut mailbox) = Presence::new(services.coordinator.clone());
    let request = Request::House {
        rules: rules.into(),
        level: Level::Random,
        seat: 0,
    };
    presence.join_lobby(BUILT_IN[0], request).unwrap();
    let (end, ended) = oneshot::channel();
    loop {
        let next = std::future::poll_fn(|cx| mailbox.take(cx).map_or(Poll::Pending, Poll::Ready));
        if let Message::Seated(_, handover) = next.await {
            assert!(handover.send(Box::new(Quitter { panics, end })).is_ok());
            return Some(ended.await.ok()?.field("reason")?.into());
        }
    }
}

#[tokio::test]
async fn a_panic_in_a_game_aborts_its_own_match_and_no_other() {
    let (services, _folder) = open();
    let broken = Rules {
        setup: Box::new(BrokenGame),
        ..working_rules()
    };
    let reason = play_the_house(&services, broken, false).await;
    assert_eq!(reason.unwrap(), "server-error");
    let reason = play_the_house(&services, working_rules(), false).await;
    assert_eq!(reason.unwrap(), "resign");
}

#[tokio::test]
async fn a_panic_as_a_match_begins_gives_its_places_back() {
    let (services, _folder) = open();
    assert_eq!(play_the_house(&services, working_rules(), true).await, None);
    assert_eq!(services.coordinator.counts().live_matches, 0);
    let reason = play_the_house(&services, working_rules(), false).await;
    assert_eq!(reason.unwrap(), "resign");
}
