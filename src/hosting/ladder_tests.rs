//! Whether ratings are as good as they claim, when the hosted ladder or the public queue chooses
//! the pairings. `checks/rehearsals/ladder.py` measures the same on a real server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use super::{HostedLadder, RatedBot};
use crate::games::{BUILT_IN, Random, Rules, Settings};
use crate::lobby::{Lobby, LobbyDecision, Pairing, Policy, Request, Ticket, TicketId};
use crate::rating::Rating;
use crate::rating::simulation::{SimulatedLadder, free_for_all};

const BOTS: usize = 24;
const FIELDS: u64 = 12;

fn name(bot: usize) -> Name {
    bot.to_string().parse().unwrap()
}

/// The ratings' errors in units of their stated uncertainty, for bots that are `step` Elo apart.
fn scatter(step: f64, play: impl Fn(&[f64], &mut Random) -> Vec<Rating>) -> f64 {
    let mut squared_errors = 0.0;
    let mut variances = 0.0;
    for seed in 0..FIELDS {
        let mut random = Random::new(seed, "scatter");
        let mut skills: Vec<_> = (0..BOTS).map(|bot| step * bot as f64).collect();
        random.shuffle(&mut skills);
        let ratings = play(&skills, &mut random);
        let errors = || {
            ratings
                .iter()
                .zip(&skills)
                .map(|(rating, skill)| rating.rating - skill)
        };
        let mean_error = errors().sum::<f64>() / BOTS as f64;
        squared_errors += errors()
            .map(|error| (error - mean_error).powi(2))
            .sum::<f64>();
        variances += ratings
            .iter()
            .map(|rating| rating.uncertainty.powi(2))
            .sum::<f64>();
    }
    f64::sqrt(squared_errors / variances)
}

fn play_hosted_ladder(seats: usize, skills: &[f64], random: &mut Random) -> Vec<Rating> {
    let mut scheduler = HostedLadder::default();
    let mut ladder = SimulatedLadder::of(BOTS);
    ladder.ratings.fill(Rating::NEW_VERSION);
    loop {
        let bot = |(bot, &rating)| RatedBot {
            name: name(bot),
            version: 1,
            rating,
        };
        let bots: Vec<_> = ladder.ratings.iter().enumerate().map(bot).collect();
        let Some(table) = scheduler.next_table(&bots, seats) else {
            return ladder.ratings;
        };
        scheduler.record_table(&table.iter().map(|&bot| &bots[bot]).collect::<Vec<_>>());
        ladder.play(&table, skills, free_for_all, random);
    }
}

/// Every bot queues again as soon as its match is over, until they have 40 matches each.
fn play_public_queue(skills: &[f64], random: &mut Random) -> Vec<Rating> {
    let rules = Rules::new(BUILT_IN[0], Settings::default()).unwrap();
    let policy = Policy {
        house_after: None,
        most_rooms: 0,
        most_house_matches: 0,
    };
    let mut lobby = Lobby::new([Arc::new(rules)], policy);
    let mut ladder = SimulatedLadder::of(BOTS);
    let mut now = Instant::now();
    let mut free: Vec<_> = (0..BOTS).collect();
    let mut playing = Vec::<(Instant, Pairing)>::new();
    let mut matches = 0;
    while matches < 20 * BOTS {
        for bot in free.drain(..) {
            let id = TicketId {
                connection: bot as u64,
                number: 0,
            };
            let ticket = Ticket {
                id,
                name: name(bot),
                is_registered: true,
                since: now,
            };
            lobby
                .join(ticket, Request::Public(BUILT_IN[0]), now)
                .unwrap();
        }
        now += Duration::from_millis(50);
        lobby.tick(now);
        while let Some(decision) = lobby.poll_decision() {
            if let LobbyDecision::Paired(pairing) = decision {
                playing.push((
                    now + Duration::from_millis(random.below(1000) as u64),
                    pairing,
                ));
            }
        }
        for (_, pairing) in playing.extract_if(.., |(end, _)| *end <= now) {
            let table: Vec<_> = pairing
                .tickets()
                .map(|ticket| ticket.id.connection as usize)
                .collect();
            ladder.play(&table, skills, free_for_all, random);
            lobby.finished(&pairing, now);
            free.extend(table);
            matches += 1;
        }
    }
    ladder.ratings
}

#[test]
fn hosted_bots_scatter_by_their_stated_uncertainty() {
    for (seats, step) in [(2, 0.0), (2, 20.0), (2, 50.0), (6, 0.0), (6, 20.0)] {
        let ratio = scatter(step, |skills, random| {
            play_hosted_ladder(seats, skills, random)
        });
        println!("hosted, {seats} seats, {step} Elo apart: {ratio:.2}");
        assert!((0.8..1.25).contains(&ratio), "{ratio}");
    }
}

#[test]
fn players_in_the_public_queue_scatter_by_their_stated_uncertainty() {
    for step in [0.0, 20.0, 30.0] {
        let ratio = scatter(step, play_public_queue);
        println!("the queue, {step} Elo apart: {ratio:.2}");
        assert!((0.8..1.25).contains(&ratio), "{ratio}");
    }
}
