//! Replays a tournament that is at rest when it is asked for, and bounds how many stay in memory.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use matchline_protocol::Name;
use parking_lot::Mutex;

use crate::blocking_pool::BlockingPool;
use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::store::Reader;
use crate::tournament::Tournament;

/// Each hand-in and each author's page asks about the five latest tournaments of its game, so this
/// leaves room for those of several games.
pub(super) const MOST_LOADED_AT_REST: usize = 32;
/// Two, so that a small tournament need not wait for a large one.
const REPLAY_THREADS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

pub(super) struct TournamentLoader {
    folder: PathBuf,
    catalogue: Catalogue,
    pool: BlockingPool,
    /// The loaded tournaments that are at rest, the one that was used last at the back.
    at_rest: Mutex<VecDeque<Name>>,
}

pub(super) struct LoadedTournament {
    pub tournament: Box<Tournament>,
    pub has_summary: bool,
}

impl TournamentLoader {
    pub fn new(config: &Config) -> Self {
        Self {
            folder: config.data().into(),
            catalogue: config.catalogue.clone(),
            pool: BlockingPool::new(REPLAY_THREADS),
            at_rest: Mutex::default(),
        }
    }

    /// All of its events must be stored.
    pub async fn load(&self, name: Name) -> anyhow::Result<LoadedTournament> {
        let (folder, catalogue) = (self.folder.clone(), self.catalogue.clone());
        let replay = move || {
            let reader = Reader::open(&folder)?;
            let mut tournament = reader.tournament(&name)?;
            tournament.load_rules(&catalogue);
            Ok(LoadedTournament {
                tournament: Box::new(tournament),
                has_summary: reader.has_summary(&name)?,
            })
        };
        self.pool.run(replay).await.context("its replay failed")?
    }

    /// Notes the use of a tournament that is at rest. Returns one that must now be unloaded.
    pub fn note_use(&self, name: &Name) -> Option<Name> {
        let mut at_rest = self.at_rest.lock();
        at_rest.retain(|other| other != name);
        at_rest.push_back(name.clone());
        let is_full = at_rest.len() > MOST_LOADED_AT_REST;
        at_rest.pop_front_if(|_| is_full)
    }
}
