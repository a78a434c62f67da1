//! Sample matches, and short ways to open a test's database.

use rusqlite::Connection;
use tempfile::TempDir;

use crate::access::Viewer;
use crate::games::{Outcome, Random, Settings};
use crate::runner::{Record, VenueKind};
use crate::store::*;

pub fn finished(id: u64, rated: bool, journal: String) -> Change {
    let record = Record {
        id,
        game: "pentago".into(),
        rules_version: 1,
        venue: VenueKind::Public,
        tournament: None,
        rated,
        started_ms: 0,
        duration_ms: 0,
        settings: Settings::default(),
        seed: u64::MAX,
        players: vec!["ann".parse().unwrap(), "bob".parse().unwrap()],
        outcome: Outcome::ranked("resign", String::new(), &[1, 0]),
        used_ms: vec![0, 0],
        provenance: None,
        replay_extension: None,
        diagnosis: None,
        round_trips_ms: Vec::new(),
        versions: Vec::new(),
        is_erased: false,
        void: false,
    };
    Change::Match(Box::new(Finished {
        record,
        journal,
        registered: vec![true, rated],
        event: None,
    }))
}

pub fn connect(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join(schema::FILE)).unwrap()
}

pub fn open(folder: &TempDir, retention: Retention) -> Writer {
    Writer::open(&Folder::claim(folder.path()).unwrap(), retention).unwrap()
}

pub fn file_bytes(folder: &TempDir) -> u64 {
    std::fs::read_dir(folder.path())
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum()
}

/// A journal that takes about 400 kB when it is compressed.
pub fn long_journal() -> String {
    noise(46_000)
}

/// Text that hardly compresses.
pub fn noise(words: usize) -> String {
    let mut random = Random::new(0, "noise");
    (0..words).map(|_| random.word().to_string()).collect()
}

pub fn reader(folder: &TempDir) -> Reader {
    Reader::open(folder.path()).unwrap()
}

pub fn ids(folder: &TempDir, filter: &Filter) -> Vec<u64> {
    let page = reader(folder)
        .page_of_matches(filter, &Viewer::owner(), 99)
        .unwrap();
    page.records.iter().map(|record| record.id).collect()
}
