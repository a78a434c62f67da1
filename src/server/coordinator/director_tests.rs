//! The director between a tournament, its entrants' mailboxes, the slots and the store.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;

use super::tournament_handle::TournamentHandle;
use super::{Mailbox, Message, Presence, add_tournament};
use crate::games::BUILT_IN;
use crate::hosting::{Version, VersionStatus};
use crate::lobby::Dismissal;
use crate::server::hosting::slots::test_slot::TestSlot;
use crate::server::test_server::{TestServer, name};
use crate::store::Reader;
use crate::tournament::{Format, Phase, Plan, Tournament};

struct TestEntrant {
    presence: Presence,
    mailbox: Mailbox,
}

impl TestEntrant {
    fn register(server: &TestServer, player: &str) -> Self {
        let (mut presence, mailbox) = Presence::new(server.services.coordinator.clone());
        presence.register(name(player)).unwrap();
        Self { presence, mailbox }
    }

    async fn enter(server: &TestServer, player: &str) -> Self {
        let mut entrant = Self::register(server, player);
        let cup = name("cup");
        let joining = entrant.presence.join_tournament(BUILT_IN[0], &cup);
        joining.await.unwrap();
        entrant
    }

    /// The next message other than `Queued`.
    async fn next_message(&mut self) -> Message {
        loop {
            let next = poll_fn(|cx| self.mailbox.take(cx).map_or(Poll::Pending, Poll::Ready));
            match next.await {
                Message::Queued { .. } => {}
                message => return message,
            }
        }
    }
}

fn plan() -> Plan {
    Plan::new(name("cup"), "pentago", Format::RoundRobin)
}

fn add(server: &TestServer, plan: Plan) -> anyhow::Result<TournamentHandle> {
    let services = &server.services;
    let tournament = Tournament::create(plan, &services.config.catalogue, services.uptime.now())?;
    add_tournament(&services.coordinator, tournament)
}

async fn start(server: &TestServer, cup: &TournamentHandle) {
    let coordinator = server.services.coordinator.clone();
    cup.change(move |cup, now| coordinator.start_tournament(cup, now))
        .await
        .unwrap();
}

async fn phase(cup: &TournamentHandle) -> Phase {
    cup.change(|cup, _| Ok(cup.headline().state)).await.unwrap()
}

#[tokio::test]
async fn a_name_in_use_and_an_entrant_of_another_game_are_refused() {
    let server = TestServer::open("");
    add(&server, plan()).unwrap();
    let same_name = Plan {
        name: name("CUP"),
        ..plan()
    };
    let refusal = add(&server, same_name).err().unwrap().to_string();
    assert!(refusal.starts_with("there is a tournament CUP already"));

    let mut ann = TestEntrant::register(&server, "ann");
    let refusal = ann
        .presence
        .join_tournament(BUILT_IN[1], &name("cup"))
        .await
        .unwrap_err();
    assert_eq!(refusal.to_string(), "cup is a pentago tournament");
}

#[tokio::test]
async fn a_gauntlet_is_public_or_private_by_the_time_that_the_order_is_answered() {
    let server = TestServer::open("");
    let gauntlet = Plan {
        baselines: vec![name("house")],
        ..Plan::new(name("cup"), "pentago", Format::Gauntlet)
    };
    let cup = add(&server, gauntlet).unwrap();
    for is_public in [true, false].repeat(50) {
        // The second change keeps the director busy after the first.
        let publishing = cup.change(move |cup, now| cup.publish(is_public, now));
        let checking = publishing.map(|_| assert_eq!(cup.headline().private, !is_public));
        tokio::join!(checking, cup.caught_up());
    }
}

#[tokio::test]
async fn at_its_set_time_it_starts_and_calls_the_players() {
    let mut server = TestServer::open("");
    let cup = add(&server, plan()).unwrap();
    let mut entrants = [
        TestEntrant::enter(&server, "ann").await,
        TestEntrant::enter(&server, "bob").await,
    ];
    let timed = Plan {
        start_at_ms: Some(0),
        ..plan()
    };
    cup.change(|cup, now| cup.edit(timed, &Default::default(), now))
        .await
        .unwrap();
    for entrant in &mut entrants {
        assert!(matches!(entrant.next_message().await, Message::Seated(..)));
    }
    let mut players = server.reservations.next().await.unwrap().pairing.names();
    players.sort_by_key(ToString::to_string);
    assert_eq!(players, [name("ann"), name("bob")]);
}

#[tokio::test]
async fn an_entrant_is_sent_away_only_once_the_reason_is_on_disk() {
    let server = TestServer::open("");
    let cup = add(&server, plan()).unwrap();
    let mut ann = TestEntrant::enter(&server, "ann").await;
    let other_writer =
        rusqlite::Connection::open(server.folder.path().join("matchline.db")).unwrap();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    cup.change(|cup, now| cup.cancel(now)).await.unwrap();
    cup.caught_up().await;
    assert!(ann.next_message().now_or_never().is_none());

    drop(other_writer);
    assert!(matches!(
        ann.next_message().await,
        Message::Dismissed {
            reason: Dismissal::TournamentOver,
            ..
        }
    ));
    let reader = Reader::open(server.folder.path()).unwrap();
    let stored = reader.tournament(&name("cup")).unwrap();
    assert_eq!(stored.headline().state, Phase::Cancelled);
}

#[tokio::test]
async fn a_panic_costs_only_the_request_that_caused_it() {
    let server = TestServer::open("");
    let cup = add(&server, plan()).unwrap();
    let failure = cup.change::<()>(|_, _| panic!("a bug in an order")).await;
    assert_eq!(
        failure.unwrap_err().to_string(),
        "the server failed; see its log"
    );
    assert_eq!(phase(&cup).await, Phase::Open);
}

#[tokio::test]
async fn nobody_forfeits_while_the_server_turns_players_away() {
    for (is_closing, expected) in [(false, Phase::Finished), (true, Phase::Running)] {
        let server = TestServer::open("");
        let cup = add(&server, plan()).unwrap();
        let _ann = TestEntrant::enter(&server, "ann").await;
        cup.change(|cup, now| cup.enter(&[name("absentee")], now))
            .await
            .unwrap();
        start(&server, &cup).await;
        if is_closing {
            server.services.coordinator.stop_pairing();
        }
        // The absentee has been away for longer than the wait, unless the director excuses it. One
        // change makes that so and the next looks, since the director excuses before each.
        let wait = Duration::from_millis(plan().wait_ms);
        cup.change(move |cup, now| {
            cup.restart_waits(now - wait);
            Ok(())
        })
        .await
        .unwrap();
        cup.change(|cup, now| {
            cup.tick(now);
            Ok(())
        })
        .await
        .unwrap();
        assert_eq!(phase(&cup).await, expected);
    }
}

#[tokio::test]
async fn a_hosted_tournament_asks_for_slots_while_it_runs_and_plays_when_they_come() {
    let mut server = TestServer::open("hosting.slots = 0");
    let services = server.services.clone();
    for author in ["ann", "bob", "cy"] {
        let version = server.hand_in(author, author).await;
        services.versions.publish_verdict(Version {
            status: VersionStatus::Ready,
            ..version
        });
    }
    let hosted = Plan {
        hosted: true,
        ..plan()
    };
    let cup = add(&server, hosted).unwrap();
    // The director asks for slots after each batch of requests, and so before the next batch.
    let slots_wanted = async || {
        cup.caught_up().await;
        services.slot_pool.load().wanted
    };
    start(&server, &cup).await;
    assert_eq!(slots_wanted().await, 6);
    cup.change(|cup, now| cup.pause(now)).await.unwrap();
    assert_eq!(slots_wanted().await, 0);

    start(&server, &cup).await;
    let _workers = [
        TestSlot::join(&services.slot_pool),
        TestSlot::join(&services.slot_pool),
    ];
    let reservation = server.reservations.next().await.unwrap();
    assert_eq!(reservation.pairing.versions(), [Some(1), Some(1)]);
    assert_eq!(services.slot_pool.load().busy, 2);
}

#[tokio::test]
async fn after_a_restart_it_goes_on_from_the_store() {
    let server = TestServer::open("");
    let cup = add(&server, plan()).unwrap();
    cup.change(|cup, now| cup.enter(&[name("ann"), name("bob")], now))
        .await
        .unwrap();
    start(&server, &cup).await;

    let server = server.restart("").await;
    let _ann = TestEntrant::enter(&server, "ann").await;
    let mut bob = TestEntrant::enter(&server, "bob").await;
    assert!(matches!(bob.next_message().await, Message::Seated(..)));
}
