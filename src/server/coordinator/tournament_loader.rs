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
/// Bounds the sum of their [`Tournament::size`]s. It is room for one of the largest, and the rest.
const MOST_SIZE_AT_REST: usize = 250_000;
/// Two, so that a small tournament need not wait for a large one.
const REPLAY_THREADS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

pub(super) struct TournamentLoader {
    folder: PathBuf,
    catalogue: Catalogue,
    pool: BlockingPool,
    /// The loaded tournaments that are at rest, with their sizes. The one that was used last is at
    /// the back.
    at_rest: Mutex<VecDeque<(Name, usize)>>,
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

    /// Notes the use of a tournament that is at rest. Returns those that must now be unloaded.
    pub fn note_use(&self, name: &Name, size: usize) -> Vec<Name> {
        let mut at_rest = self.at_rest.lock();
        at_rest.retain(|(other, _)| other != name);
        let mut total = size + at_rest.iter().map(|(_, size)| size).sum::<usize>();
        let mut unused = Vec::new();
        while (at_rest.len() >= MOST_LOADED_AT_REST || total > MOST_SIZE_AT_REST)
            && let Some((oldest, size)) = at_rest.pop_front()
        {
            total -= size;
            unused.push(oldest);
        }
        at_rest.push_back((name.clone(), size));
        unused
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_tournament_pushes_out_as_many_as_it_needs_the_room_of() {
        let loader = TournamentLoader::new(&Config::default());
        let pushed_out = |name: &str, size| -> Vec<String> {
            let unused = loader.note_use(&name.parse().unwrap(), size);
            unused.iter().map(Name::to_string).collect()
        };
        for name in ["a", "b", "c", "a"] {
            assert!(pushed_out(name, 60_000).is_empty());
        }
        assert_eq!(pushed_out("large", 180_000), ["b", "c"]);
    }
}
