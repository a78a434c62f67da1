//! Fills a data folder with finished tournaments, as a server that has run for years has them.

use std::path::Path;
use std::time::Instant;

use super::pairing::ticket;
use crate::games::{Outcome, Random};
use crate::lobby::Venue;
use crate::store::{Change, Folder, Retention, Writer};
use crate::tournament::{Action, Event, Format, Plan, Tournament};

/// Stores the events of `count` tournaments of Pentago, named `cup0` and so on, with random
/// results. `format` is as the command line spells it. The matches themselves are not stored.
pub async fn store_finished_tournaments(
    folder: &Path,
    count: usize,
    format: &str,
    entrants: usize,
) -> anyhow::Result<()> {
    let format =
        <Format as clap::ValueEnum>::from_str(format, false).map_err(anyhow::Error::msg)?;
    let writer = Writer::open(&Folder::claim(folder)?, Retention::default())?;
    let mut random = Random::new(1, "results");
    let mut last_match = 0;
    for number in 0..count {
        let plan = Plan::new(format!("cup{number}").parse()?, "pentago", format);
        let name = plan.name.clone();
        for event in play_out(plan, entrants, &mut random, &mut last_match)? {
            writer.submit(Change::Tournament(name.clone(), event));
        }
        writer
            .submit(Change::MatchNumbers(last_match))
            .stored()
            .await;
    }
    writer.close().await
}

fn play_out(
    plan: Plan,
    entrants: usize,
    random: &mut Random,
    last_match: &mut u64,
) -> anyhow::Result<Vec<Event>> {
    let now = Instant::now();
    let mut tournament = Tournament::create(plan, &Default::default(), now)?;
    for number in 0..entrants {
        tournament.arrive(ticket(number, now), now)?;
    }
    tournament.start(|_| 0.0, 1, now)?;
    let mut events = Vec::new();
    while tournament.needs_ticks() {
        tournament.tick(now);
        while let Some(action) = tournament.poll_action() {
            if let Action::Log(event) = action {
                events.push(event);
            } else if let Action::Play(pairing) = action
                && let Venue::Tournament { fixture, .. } = pairing.venue
            {
                *last_match += 1;
                let scores = [random.below(5), random.below(5)];
                let outcome = Outcome::ranked("", String::new(), &scores);
                let event = Event::played(fixture, *last_match, &pairing.names(), &outcome);
                events.extend(event.clone());
                tournament.match_ended(fixture, event, now);
                for ticket in pairing.tickets() {
                    tournament.arrive(ticket.clone(), now)?;
                }
            }
        }
    }
    Ok(events)
}
