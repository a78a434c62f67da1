//! Tournaments that are at rest: which are in memory, and what they do when they are not.

use serde_json::{Value, json};

use super::TournamentHandle;
use super::tournament_loader::MOST_LOADED_AT_REST;
use crate::games::Outcome;
use crate::server::organiser::{Author, Order, Organiser};
use crate::server::test_server::{TestServer, name};
use crate::store::{Change, Reader};
use crate::tournament::{
    Action, Dealer, EligibleBots, Event, Format, HostedEntry, Phase, Plan, ReportQuery, Tournament,
};

/// Stores a hosted tournament in which `winner` beat `loser` in match 1, each with version 1.
fn store_finished(server: &TestServer, cup: &str, winner: &str, loser: &str) {
    let services = &server.services;
    let now = services.uptime.now();
    let plan = Plan {
        hosted: true,
        ..Plan::new(name(cup), "pentago", Format::RoundRobin)
    };
    let entry = |player| HostedEntry {
        name: services.coordinator.register_author(&name(player)).unwrap(),
        version: 1,
        submitted_ms: 0,
        is_baseline: false,
    };
    let field = EligibleBots {
        as_of_ms: 1,
        bots: [winner, loser].map(entry).into(),
    };
    let mut tournament = Tournament::create(plan, &services.config.catalogue, now).unwrap();
    tournament.enter_hosted_bots(&field, now).unwrap();
    tournament.deal(&mut Dealer::new(0), 1, &field, 2, now);
    tournament.start(|_| 0.0, 1, now).unwrap();
    tournament.begin_hosted(2);
    while let Some(action) = tournament.poll_action() {
        let event = match action {
            Action::Log(event) => event,
            Action::Play(_) => {
                let outcome = Outcome::ranked("", String::new(), &[1, 0]);
                let played = Event::played(0, 1, &[name(winner), name(loser)], &outcome);
                tournament.match_ended(0, played.clone(), now);
                played.unwrap()
            }
            Action::Dismiss { .. } => continue,
        };
        services.store.submit(Change::Tournament(name(cup), event));
    }
}

/// The first start writes the summaries, and the second goes by them.
async fn restart_twice(server: TestServer) -> TestServer {
    server.restart("").await.restart("").await
}

fn handle(server: &TestServer, cup: &str) -> TournamentHandle {
    server.services.coordinator.tournament(&name(cup)).unwrap()
}

async fn report(cup: &TournamentHandle) -> Value {
    let reading = cup.read_snapshot(|it| Ok(json!(it.report(&ReportQuery::default()))));
    reading.await.unwrap()
}

fn has_summary(server: &TestServer, cup: &str) -> bool {
    let reader = Reader::open(server.folder.path()).unwrap();
    reader.has_summary(&name(cup)).unwrap()
}

#[tokio::test]
async fn a_start_lists_them_unloaded_and_only_those_last_read_stay_in_memory() {
    let server = TestServer::open("");
    for number in 0..=MOST_LOADED_AT_REST {
        store_finished(&server, &format!("cup{number}"), "ann", "bob");
    }
    let server = restart_twice(server).await;
    let cups = server.services.coordinator.tournaments();
    for (number, cup) in cups.iter().enumerate() {
        assert_eq!(cup.name.as_str(), format!("cup{number}"));
        assert_eq!(
            (cup.headline().state, cup.headline().decided),
            (Phase::Finished, 1)
        );
        assert!(!cup.is_loaded());
    }
    let first_report = report(&cups[0]).await;
    assert_eq!(first_report["champion"], "ann");
    for cup in &cups {
        cup.caught_up().await;
    }
    cups[0].until_unloaded().await;
    assert!(cups[1..].iter().all(TournamentHandle::is_loaded));
    assert_eq!(report(&cups[0]).await, first_report);
    cups[1].until_unloaded().await;
}

#[tokio::test]
async fn one_that_is_reopened_stays_loaded_and_loses_its_summary_until_it_is_over_again() {
    let server = TestServer::open("");
    store_finished(&server, "cup", "ann", "bob");
    let server = restart_twice(server).await;
    assert!(has_summary(&server, "cup"));
    let cup = handle(&server, "cup");
    cup.change(|cup, now| cup.void(1, now)).await.unwrap();
    cup.unload();
    assert_eq!(report(&cup).await["state"], "paused");

    let server = server.restart("").await;
    let cup = handle(&server, "cup");
    assert!(cup.is_loaded() && !has_summary(&server, "cup"));
    cup.change(|cup, now| cup.cancel(now)).await.unwrap();
    cup.caught_up().await;
    server.services.store.submit(Change::Barrier).stored().await;
    assert!(has_summary(&server, "cup"));
    let server = server.restart("").await;
    assert_eq!(handle(&server, "cup").headline().state, Phase::Cancelled);
}

#[tokio::test]
async fn an_erasure_loads_only_those_that_name_the_player_and_leaves_no_trace() {
    let server = TestServer::open("");
    store_finished(&server, "hers", "zuleika", "bob");
    store_finished(&server, "other", "ann", "bob");
    let server = restart_twice(server).await;
    let reader = Reader::open(server.folder.path()).unwrap();
    let needs = reader.version_needs().unwrap();
    assert!(needs[&name("hers")].pinned.contains(&(name("zuleika"), 1)));

    let organiser = Organiser::new(server.services.clone(), tokio::runtime::Handle::current());
    let erasure = Order::ErasePlayers(vec![name("zuleika")]);
    organiser
        .carry_out(erasure, Author::CommandLine)
        .await
        .unwrap();
    assert!(!handle(&server, "other").is_loaded());
    let erased = report(&handle(&server, "hers")).await;
    assert_eq!(erased["versions"], json!({ "bob": 1 }));
    assert_eq!(erased["standings"][0]["points"], 1.0);

    let server = restart_twice(server).await;
    assert_eq!(report(&handle(&server, "hers")).await, erased);
    let file = std::fs::read(server.folder.path().join("matchline.db")).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("zuleika"));
}
