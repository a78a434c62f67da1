//! Plays many local games, several at a time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Barrier, mpsc};

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::loaded::LoadedPrograms;
use super::local_bot::LocalBot;
use super::played::{GameSeed, PlayedGame};
use super::schedule::Schedule;
use super::setup::GameSetup;

pub struct Series {
    pub setup: GameSetup,
    pub bots: Vec<LocalBot>,
    /// Without one, everyone plays in every game.
    pub schedule: Option<Schedule>,
    pub first: GameSeed,
    pub games: u64,
    pub jobs: usize,
}

struct IndexedGame {
    /// Its place in the series, from 0.
    index: u64,
    game: PlayedGame,
}

impl Series {
    /// Plays until the games are done, `receive` breaks, or `stop` is cancelled. No process is left
    /// when it returns.
    ///
    /// Games are received in their order, not as they end, or a series cut short would favour short
    /// games.
    pub fn play(
        &self,
        stop: &CancellationToken,
        mut receive: impl FnMut(PlayedGame) -> anyhow::Result<ControlFlow<()>>,
    ) -> anyhow::Result<()> {
        let next_index = &AtomicU64::new(0);
        let stop = &stop.child_token();
        let (sender, results) = mpsc::channel();
        let jobs = self.jobs.min(self.games.try_into().unwrap_or(usize::MAX));
        let all_copied = &Barrier::new(jobs);
        std::thread::scope(|scope| {
            let _stop_the_jobs = stop.drop_guard_ref();
            // No sender is left here, so `results` ends when the last job does.
            for sender in vec![sender; jobs] {
                scope.spawn(move || {
                    if let Err(error) = self.run_job(all_copied, next_index, stop, &sender) {
                        let _ = sender.send(Err(error));
                    }
                });
            }
            let mut waiting = BTreeMap::new();
            let mut received = 0;
            for result in results {
                let IndexedGame { index, game } = result?;
                waiting.insert(index, game);
                while let Some(game) = waiting.remove(&received) {
                    received += 1;
                    if receive(game)?.is_break() {
                        return Ok(());
                    }
                }
            }
            Ok(())
        })
    }

    /// A job has a thread and a runtime to itself, so that starting its processes holds up no other
    /// game's clock.
    fn run_job(
        &self,
        all_copied: &Barrier,
        next_index: &AtomicU64,
        stop: &CancellationToken,
        results: &mpsc::Sender<anyhow::Result<IndexedGame>>,
    ) -> anyhow::Result<()> {
        let copied = self.bots_for_job();
        // A new process would inherit a file that another job is writing, which then cannot be run.
        all_copied.wait();
        let (bots, _scratch) = copied?;
        let games = async {
            let mut loaded = LoadedPrograms::default();
            loop {
                let index = next_index.fetch_add(1, Ordering::Relaxed);
                if index >= self.games {
                    break;
                }
                let table = self.table_of(index, &bots);
                let seed = self.first.after(index, table.len());
                let is_watched = self.setup.watched.includes(index);
                let game = self.setup.play(&table, seed, is_watched, &mut loaded);
                let game = game.await?;
                let _ = results.send(Ok(IndexedGame { index, game }));
                tokio::task::yield_now().await;
            }
            Ok(())
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime
            .block_on(stop.run_until_cancelled(games))
            .unwrap_or(Ok(()))
    }

    /// Also returns the folder that holds the copies of the directory bots.
    fn bots_for_job(&self) -> anyhow::Result<(Vec<LocalBot>, TempDir)> {
        let mut bots = self.bots.clone();
        let scratch = TempDir::new()?;
        if self.games > 1 {
            LocalBot::copy_directories(&mut bots, scratch.path())?;
        }
        Ok((bots, scratch))
    }

    /// The bots that play in the game with this index.
    fn table_of(&self, index: u64, bots: &[LocalBot]) -> Vec<LocalBot> {
        let Some(schedule) = &self.schedule else {
            return bots.to_vec();
        };
        let table = schedule.table_of(index, self.first.seed);
        table.iter().map(|&bot| bots[bot].clone()).collect()
    }
}
