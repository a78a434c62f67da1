//! Times the search for stored matches.

use std::path::Path;
use std::time::Instant;

use matchline_protocol::Name;

use crate::access::Viewer;
use crate::games::{BUILT_IN, Outcome, Settings};
use crate::runner::{Record, VenueKind};
use crate::store::{Change, Filter, Finished, Folder, Reader, Retention, Writer};

const PAGES_TIMED: usize = 400;

struct TimedSearch {
    filter: Filter,
    /// How many matches its page must have.
    found: usize,
}

/// A page of 50 matches from the middle of the history, averaged over the filters. The folder is
/// first filled up to `stored` matches.
pub async fn match_page(folder: &Path, stored: u64) -> anyhow::Result<f64> {
    let writer = Writer::open(&Folder::claim(folder)?, Retention::default())?;
    let reader = Reader::open(folder)?;
    for id in reader.last_match()? + 1..=stored {
        let finished = Finished {
            record: record(id),
            journal: String::new(),
            registered: vec![true, false],
            event: None,
        };
        let receipt = writer.submit(Change::Match(Box::new(finished)));
        if id % 20_000 == 0 || id == stored {
            receipt.stored().await;
        }
    }
    let searches = searches(stored / 2);
    let start = Instant::now();
    for search in searches.iter().cycle().take(PAGES_TIMED) {
        let page = reader.page_of_matches(&search.filter, &Viewer::owner(), 50)?;
        anyhow::ensure!(page.records.len() == search.found);
    }
    Ok(start.elapsed().as_secs_f64() / PAGES_TIMED as f64)
}

fn record(id: u64) -> Record {
    Record {
        id,
        game: BUILT_IN[id as usize % 3].name.into(),
        rules_version: 1,
        venue: VenueKind::Room,
        tournament: id.is_multiple_of(15).then(|| Name::resembling("cup", 1)),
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
        replay_extension: None,
        diagnosis: None,
        round_trips_ms: Vec::new(),
        versions: Vec::new(),
        is_erased: false,
        void: false,
    }
}

fn searches(before: u64) -> [TimedSearch; 8] {
    let search = |game: Option<&str>, player: Option<&str>, tournament: Option<&str>, found| {
        let filter = Filter {
            before: Some(before),
            game: game.map(String::from),
            player: player.and_then(|name| name.parse().ok()),
            tournament: tournament.and_then(|name| name.parse().ok()),
            ..Filter::default()
        };
        TimedSearch { filter, found }
    };
    let game = Some("mafia");
    let player = Some("p-6");
    let tournament = Some("cup");
    [
        search(None, None, None, 50),
        search(game, None, None, 50),
        search(None, player, None, 50),
        search(None, None, tournament, 50),
        search(game, player, None, 50),
        search(None, player, tournament, 50),
        // These two find nothing, which is the slowest case.
        search(None, Some("p-7"), tournament, 0),
        search(game, None, tournament, 0),
    ]
}
