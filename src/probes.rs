//! Parts of the server that `benches/` times on their own. Each function returns seconds for one piece of work.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::Name;

use crate::games::{self, Outcome, Random, Rules, Settings, Table};
use crate::lobby::{self, Lobby, Policy, Request, Ticket, TicketId, Venue};
use crate::runner::{Record, VenueKind};
use crate::store::{Change, Filter, Finished, Folder, Reader, Retention, Writer};
use crate::tournament::{Event, Format, Output, Plan, Tournament};

fn rules(game: &str, settings: &str) -> anyhow::Result<Rules> {
    Ok(Rules::new(games::find(game)?, Settings::parse(settings.split_whitespace())?)?)
}

fn ticket(number: usize, rating: f64, now: Instant) -> Ticket {
    Ticket {
        id: TicketId { connection: number as u64, number: 0 },
        name: Name::resembling("p", number + 1),
        rating,
        since: now,
    }
}

/// A tick of tanks that drive, turn and shoot, in every arena and until the first falls, with all lines written and read.
pub fn tankode_tick(seats: usize) -> anyhow::Result<f64> {
    const ORDERS: [&str; 4] = ["1 1/2 -1/3 1 1", "+ - 1/360 1/40 1/2", "-1 0 1 -0.25 0", "= + 0/1 -1/120 1/1"];
    let (rules, players) = (
        rules("tankode", &format!("seats={seats}"))?,
        (1..=seats).map(|seat| Name::resembling("p", seat)).collect::<Vec<_>>(),
    );
    let (start, mut ticks) = (Instant::now(), 0);
    for seed in 0..100 {
        let mut table = Table::new(&rules, &players, seed);
        (0..seats).for_each(|seat| _ = table.reply(seat, "tank red red red red red red", 0));
        while table.outcome().is_none() {
            let mut asked = 0u32;
            table.deliver(|seat, mail| asked |= u32::from(black_box(mail).prompted) << seat);
            if asked.count_ones() < seats as u32 {
                break;
            }
            for seat in 0..seats {
                anyhow::ensure!(table.reply(seat, black_box(ORDERS[(ticks / 90 + seat) % ORDERS.len()]), 0).is_ok());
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
        Policy { house_after: Some(Duration::from_secs(30)), most_rooms: 0, most_house_matches: 256 },
    );
    let (now, mut random) = (Instant::now(), Random::new(1, "ratings"));
    for number in 0..players {
        lobby.join(ticket(number, random.below(1 << 30) as f64, now), Request::Public(rules.game), now)?;
    }
    lobby.tick(now + Duration::from_secs(10));
    let pairings = std::iter::from_fn(|| lobby.poll_event()).filter(|event| matches!(event, lobby::Event::Paired(_)));
    anyhow::ensure!(pairings.count() == players / 2);
    Ok(now.elapsed().as_secs_f64() / (players / 2) as f64)
}

/// The slowest round of a whole Swiss.
pub fn swiss_round(entrants: usize) -> anyhow::Result<f64> {
    let (now, mut random, mut slowest) = (Instant::now(), Random::new(1, "results"), 0f64);
    let plan = Plan {
        name: "cup".parse()?,
        game: "pentago".into(),
        format: Format::Swiss,
        games: 1,
        rounds: None,
        settings: Settings::default(),
        wait_ms: 0,
    };
    let mut tournament = Tournament::create(plan, now)?;
    (0..entrants).try_for_each(|number| tournament.arrive(ticket(number, 0.0, now), now))?;
    let mut start = Instant::now();
    tournament.start(|_| 0.0, 1, now)?;
    while let Some(output) = tournament.poll_output() {
        slowest = slowest.max(std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64());
        if let Output::Play(pairing) = output
            && let Venue::Tournament { fixture, .. } = pairing.venue
        {
            let outcome = Outcome::ranked("", String::new(), &[random.below(5), random.below(5)]);
            tournament.match_ended(fixture, Event::played(fixture, 0, &pairing.names(), &outcome), now);
            pairing.tickets().try_for_each(|ticket| tournament.arrive(ticket.clone(), now))?;
        }
    }
    Ok(slowest)
}

/// A page of 50 matches from the middle of the history, averaged over the filters, with this many stored.
pub async fn match_page(folder: &Path, stored: u64) -> anyhow::Result<f64> {
    let writer = Writer::open(&Folder::claim(folder)?, Retention::default())?;
    let reader = Reader::open(folder)?;
    for id in reader.last_match()? + 1..=stored {
        let record = Record {
            id,
            game: games::names()[id as usize % 3].into(),
            rules_version: 1,
            venue: VenueKind::Room,
            tournament: (id % 15 == 0).then(|| Name::resembling("cup", 1)),
            rated: false,
            started_ms: 0,
            duration_ms: 0,
            settings: Settings::default(),
            seed: id,
            players: vec![Name::resembling("p", 1 + id as usize % 50), Name::resembling("guest", 1)],
            outcome: Outcome::ranked("resign", String::new(), &[1, 0]),
            used_ms: vec![0, 0],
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
    let middle = || Filter { before: Some(stored / 2), ..Filter::default() };
    let (game, player, tournament) = (Some("mafia"), "p-6".parse::<Name>().ok(), "cup".parse::<Name>().ok());
    // The last two find nothing, which is the hardest thing to find.
    let filters = [
        (middle(), 50),
        (Filter { game, ..middle() }, 50),
        (Filter { player: player.clone(), ..middle() }, 50),
        (Filter { tournament: tournament.clone(), ..middle() }, 50),
        (Filter { game, player: player.clone(), ..middle() }, 50),
        (Filter { player, tournament: tournament.clone(), ..middle() }, 50),
        (Filter { player: "p-7".parse().ok(), tournament: tournament.clone(), ..middle() }, 0),
        (Filter { game, tournament, ..middle() }, 0),
    ];
    let start = Instant::now();
    for (filter, found) in filters.iter().cycle().take(400) {
        anyhow::ensure!(reader.matches(filter, 50)?.len() == *found);
    }
    Ok(start.elapsed().as_secs_f64() / 400.0)
}
