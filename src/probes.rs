//! Parts of the server that `checks/benches/` times on their own. Each function returns seconds for
//! one piece of work.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::catalogue::Catalogue;
use crate::games::{BUILT_IN, Outcome, Random, Rules, Settings, Table};
use crate::lobby::{self, Lobby, Policy, Request, Ticket, TicketId, Venue};
use crate::runner::{Record, VenueKind};
use crate::store::{Change, Filter, Finished, Folder, Reader, Retention, Writer};
use crate::tournament::{Action, Event, Format, Plan, Tournament};

fn rules(game: &str, settings: &str) -> anyhow::Result<Rules> {
    Ok(Rules::new(
        Catalogue::default().find(game)?,
        Settings::parse(settings.split_whitespace())?,
    )?)
}

fn ticket(number: usize, rating: f64, now: Instant) -> Ticket {
    Ticket {
        id: TicketId {
            connection: number as u64,
            number: 0,
        },
        name: Name::resembling("p", number + 1),
        is_registered: true,
        rating,
        since: now,
    }
}

/// A tick of tanks that drive, turn and shoot, in every arena and until the first falls, with all
/// lines written and read.
pub fn tankode_tick(seats: usize) -> anyhow::Result<f64> {
    const ORDERS: [&str; 4] = [
        "1 1/2 -1/3 1 1",
        "+ - 1/360 1/40 1/2",
        "-1 0 1 -0.25 0",
        "= + 0/1 -1/120 1/1",
    ];
    let rules = rules("tankode", &format!("seats={seats}"))?;
    let players: Vec<_> = (1..=seats)
        .map(|seat| Name::resembling("p", seat))
        .collect();
    let start = Instant::now();
    let mut ticks = 0;
    for seed in 0..100 {
        let mut table = Table::new(&rules, &players, seed);
        for seat in 0..seats {
            anyhow::ensure!(table.reply(seat, "tank red red red red red red", 0).is_ok());
        }
        while table.outcome().is_none() {
            let mut asked = 0u32;
            table.deliver(|seat, mail| asked |= u32::from(black_box(mail).prompted) << seat);
            if asked.count_ones() < seats as u32 {
                break;
            }
            for seat in 0..seats {
                anyhow::ensure!(
                    table
                        .reply(
                            seat,
                            black_box(ORDERS[(ticks / 90 + seat) % ORDERS.len()]),
                            0
                        )
                        .is_ok()
                );
            }
            ticks += 1;
        }
    }
    Ok(start.elapsed().as_secs_f64() / ticks as f64)
}

/// A pairing, when this many players of scattered ratings come to the public queue at once.
pub fn queue_pairing(players: usize) -> anyhow::Result<f64> {
    let rules = Arc::new(rules("pentago", "")?);
    let mut lobby = Lobby::new(
        [rules.clone()],
        Policy {
            house_after: Some(Duration::from_secs(30)),
            most_rooms: 0,
            most_house_matches: 256,
        },
    );
    let now = Instant::now();
    let mut random = Random::new(1, "ratings");
    for number in 0..players {
        lobby.join(
            ticket(number, random.below(1 << 30) as f64, now),
            Request::Public(rules.game),
            now,
        )?;
    }
    lobby.tick(now + Duration::from_secs(10));
    let pairings = std::iter::from_fn(|| lobby.poll_decision())
        .filter(|event| matches!(event, lobby::Decision::Paired(_)));
    anyhow::ensure!(pairings.count() == players / 2);
    Ok(now.elapsed().as_secs_f64() / (players / 2) as f64)
}

/// The slowest round of a whole Swiss.
pub fn swiss_round(entrants: usize) -> anyhow::Result<f64> {
    let now = Instant::now();
    let mut random = Random::new(1, "results");
    let mut slowest = 0f64;
    let plan = Plan::new("cup".parse()?, "pentago", Format::Swiss);
    let mut tournament = Tournament::create(plan, &Default::default(), now)?;
    (0..entrants).try_for_each(|number| tournament.arrive(ticket(number, 0.0, now), now))?;
    let mut start = Instant::now();
    tournament.start(|_| 0.0, 1, now)?;
    while let Some(action) = tournament.poll_action() {
        slowest = slowest.max(
            std::mem::replace(&mut start, Instant::now())
                .elapsed()
                .as_secs_f64(),
        );
        if let Action::Play(pairing) = action
            && let Venue::Tournament { fixture, .. } = pairing.venue
        {
            let outcome = Outcome::ranked("", String::new(), &[random.below(5), random.below(5)]);
            tournament.match_ended(
                fixture,
                Event::played(fixture, 0, &pairing.names(), &outcome),
                now,
            );
            pairing
                .tickets()
                .try_for_each(|ticket| tournament.arrive(ticket.clone(), now))?;
        }
    }
    Ok(slowest)
}

/// A whole knockout with ten games to a tie, and for each event the calls that its director makes.
/// Every match that can start does, and lasts from one to two seconds of a virtual time in which
/// the director ticks.
pub fn knockout_directing(entrants: usize) -> anyhow::Result<f64> {
    const TICK: Duration = Duration::from_millis(200);
    let start = Instant::now();
    let mut now = start;
    let mut next_tick = now + TICK;
    let mut random = Random::new(1, "results");
    let plan = Plan {
        games: 10,
        ..Plan::new("cup".parse()?, "pentago", Format::Knockout)
    };
    let mut tournament = Tournament::create(plan, &Default::default(), now)?;
    let publish = |tournament: &Tournament| drop(black_box(Arc::new(tournament.headline())));
    let arrive = |tournament: &mut Tournament, ticket, now| {
        black_box(tournament.crowd());
        tournament.arrive(ticket, now).map(|()| publish(tournament))
    };
    (0..entrants).try_for_each(|number| arrive(&mut tournament, ticket(number, 0.0, now), now))?;
    tournament.start(|_| 0.0, 1, now)?;
    // By the time of their end, and their fixture.
    let mut matches = BTreeMap::new();
    while tournament.needs_ticks() {
        while let Some(action) = tournament.poll_action() {
            if let Action::Play(pairing) = action
                && let Venue::Tournament { fixture, .. } = pairing.venue
            {
                matches.insert(
                    (
                        now + Duration::from_millis(1000 + random.below(1000) as u64),
                        fixture,
                    ),
                    pairing,
                );
            }
        }
        if let Some(first) = matches
            .first_entry()
            .filter(|first| first.key().0 < next_tick)
        {
            let ((end, fixture), pairing) = first.remove_entry();
            now = end;
            let outcome = Outcome::ranked("", String::new(), &[random.below(5), random.below(5)]);
            tournament.match_ended(
                fixture,
                Event::played(fixture, 0, &pairing.names(), &outcome),
                now,
            );
            publish(&tournament);
            pairing
                .tickets()
                .try_for_each(|ticket| arrive(&mut tournament, ticket.clone(), now))?;
        } else {
            now = next_tick;
            next_tick += TICK;
            tournament.tick(now);
            publish(&tournament);
        }
    }
    anyhow::ensure!(tournament.headline().decided >= 10 * (entrants - 1));
    Ok(start.elapsed().as_secs_f64())
}

/// A page of 50 matches from the middle of the history, averaged over the filters, with this many
/// stored.
pub async fn match_page(folder: &Path, stored: u64) -> anyhow::Result<f64> {
    let writer = Writer::open(&Folder::claim(folder)?, Retention::default())?;
    let reader = Reader::open(folder)?;
    for id in reader.last_match()? + 1..=stored {
        let record = Record {
            id,
            game: BUILT_IN[id as usize % 3].name.into(),
            rules_version: 1,
            venue: VenueKind::Room,
            tournament: (id % 15 == 0).then(|| Name::resembling("cup", 1)),
            rated: false,
            started_ms: 0,
            duration_ms: 0,
            settings: Settings::default(),
            seed: id,
            players: vec![
                Name::resembling("p", 1 + id as usize % 50),
                Name::resembling("guest", 1),
            ],
            outcome: Outcome::ranked("resign", String::new(), &[1, 0]),
            used_ms: vec![0, 0],
            provenance: None,
            diagnosis: None,
            round_trips_ms: Vec::new(),
            versions: Vec::new(),
            void: false,
        };
        let receipt = writer.submit(Change::Match(Box::new(Finished {
            record,
            journal: String::new(),
            registered: vec![true, false],
            event: None,
        })));
        if id % 20_000 == 0 || id == stored {
            receipt.stored().await;
        }
    }
    let middle = || Filter {
        before: Some(stored / 2),
        ..Filter::default()
    };
    let game = Some("mafia".to_owned());
    let player = "p-6".parse::<Name>().ok();
    let tournament = "cup".parse::<Name>().ok();
    // The last two find nothing, which is the hardest thing to find.
    let filters = [
        (middle(), 50),
        (
            Filter {
                game: game.clone(),
                ..middle()
            },
            50,
        ),
        (
            Filter {
                player: player.clone(),
                ..middle()
            },
            50,
        ),
        (
            Filter {
                tournament: tournament.clone(),
                ..middle()
            },
            50,
        ),
        (
            Filter {
                game: game.clone(),
                player: player.clone(),
                ..middle()
            },
            50,
        ),
        (
            Filter {
                player,
                tournament: tournament.clone(),
                ..middle()
            },
            50,
        ),
        (
            Filter {
                player: "p-7".parse().ok(),
                tournament: tournament.clone(),
                ..middle()
            },
            0,
        ),
        (
            Filter {
                game,
                tournament,
                ..middle()
            },
            0,
        ),
    ];
    let start = Instant::now();
    for (filter, found) in filters.iter().cycle().take(400) {
        anyhow::ensure!(reader.page_of_matches(filter, 50)?.records.len() == *found);
    }
    Ok(start.elapsed().as_secs_f64() / 400.0)
}

/// A sandbox's first process is the program that made the sandbox, which here is the benchmark.
pub fn act_as_sandbox_if_started_so() {
    #[cfg(target_os = "linux")]
    if let Some(status) = crate::worker::sandbox::run_if_first_process() {
        std::process::exit(i32::from(status != std::process::ExitCode::SUCCESS));
    }
}

/// A hosted bot that exits at once, from its archive until nothing is left of its sandbox.
#[cfg(target_os = "linux")]
pub async fn sandbox_run(runs: u32) -> anyhow::Result<f64> {
    let bubblewrap = crate::worker::sandbox::Bubblewrap::new(&[])?;
    let cores = crate::worker::sandbox::claim_cores(Some(1))?;
    let idler = crate::worker::sandbox::Idler::new()?;
    let start = Instant::now();
    for _ in 0..runs {
        idler.run(&bubblewrap, cores[0].number).await?;
    }
    Ok(start.elapsed().as_secs_f64() / f64::from(runs))
}

#[cfg(not(target_os = "linux"))]
pub async fn sandbox_run(_runs: u32) -> anyhow::Result<f64> {
    anyhow::bail!("the sandbox needs Linux")
}
