//! Many local games, several at a time.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use tokio_util::sync::CancellationToken;

use super::participant::Participant;
use super::played::{GameSeed, PlayedGame};
use super::schedule::Schedule;
use super::setup::GameSetup;

pub struct Series {
    pub setup: GameSetup,
    pub participants: Vec<Participant>,
    /// Without one, everyone plays in every game.
    pub schedule: Option<Schedule>,
    pub first: GameSeed,
    pub games: u64,
    pub jobs: usize,
}

type Report = anyhow::Result<(u64, PlayedGame)>;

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
        let next = &AtomicU64::new(0);
        let stop = &stop.child_token();
        let (sender, reports) = mpsc::channel();
        std::thread::scope(|scope| {
            let _stop_the_jobs = stop.drop_guard_ref();
            for sender in vec![sender; self.jobs.min(self.games.try_into().unwrap_or(usize::MAX))] {
                scope.spawn(move || {
                    if let Err(error) = self.job(next, stop, &sender) {
                        let _ = sender.send(Err(error));
                    }
                });
            }
            let mut early = BTreeMap::new();
            let mut received = 0;
            for report in reports {
                let (index, game) = report?;
                early.insert(index, game);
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

    /// A job has a thread and a runtime to itself, so that starting its processes holds up no other
    /// game's clock.
    fn job(
        &self,
        next: &AtomicU64,
        stop: &CancellationToken,
        reports: &mpsc::Sender<Report>,
    ) -> anyhow::Result<()> {
        let mut participants = self.participants.clone();
        let scratch = tempfile::tempdir()?;
        if self.games > 1 {
            Participant::relocate(&mut participants, scratch.path())?;
        }
        let games = async {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= self.games {
                    break;
                }
                let table = match &self.schedule {
                    Some(schedule) => schedule
                        .table_of(index, self.first.seed)
                        .iter()
                        .map(|&bot| participants[bot].clone())
                        .collect(),
                    None => participants.clone(),
                };
                let game = self
                    .setup
                    .play(&table, self.first.after(index, table.len()))
                    .await?;
                let _ = reports.send(Ok((index, game)));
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
}
