//! Many local games, several at a time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use tokio_util::sync::CancellationToken;

use super::{Entrant, Fixture, Game, GameSeed};

pub struct Series {
    pub fixture: Fixture,
    pub entrants: Vec<Entrant>,
    pub first: GameSeed,
    pub games: u64,
    pub jobs: usize,
}

type Report = anyhow::Result<(u64, Game)>;

impl Series {
    /// Plays until the games are done, `receive` breaks, or `stop` is cancelled. No process is left when it returns.
    ///
    /// Games are received in their order, not as they end, or a series cut short would favour short games.
    pub fn play(
        &self,
        stop: &CancellationToken,
        mut receive: impl FnMut(Game) -> anyhow::Result<ControlFlow<()>>,
    ) -> anyhow::Result<()> {
        let (next, stop, (sender, reports)) = (&AtomicU64::new(0), &stop.child_token(), mpsc::channel());
        std::thread::scope(|scope| {
            let _stop_the_jobs = stop.drop_guard_ref();
            for sender in vec![sender; self.jobs.min(self.games.try_into().unwrap_or(usize::MAX))] {
                scope.spawn(move || self.job(next, stop, &sender).unwrap_or_else(|error| _ = sender.send(Err(error))));
            }
            let (mut early, mut received) = (BTreeMap::new(), 0);
            for report in reports {
                early.extend([report?]);
                while let Some(game) = early.remove(&received) {
                    received += 1;
                    if receive(game)?.is_break() {
                        return Ok(());
                    }
                }
            }
            Ok(())
        })
    }

    /// A job has a thread and a runtime to itself, so that starting its processes holds up no other game's clock.
    fn job(&self, next: &AtomicU64, stop: &CancellationToken, reports: &mpsc::Sender<Report>) -> anyhow::Result<()> {
        let (mut entrants, scratch) = (self.entrants.clone(), tempfile::tempdir()?);
        if self.games > 1 {
            Entrant::relocate(&mut entrants, scratch.path())?;
        }
        let games = async {
            for index in
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < self.games)
            {
                let game = self.fixture.play(&entrants, self.first.after(index, entrants.len())).await?;
                let _ = reports.send(Ok((index, game)));
                tokio::task::yield_now().await;
            }
            Ok(())
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(stop.run_until_cancelled(games)).unwrap_or(Ok(()))
    }
}
