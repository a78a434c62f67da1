//! The process that knows the rules of a game from a folder.

use matchline_protocol::Name;

use super::engine::EngineProcess;
use super::folder_process::StartOptions;
use super::referee_process::RefereeProcess;
use crate::games::{ProgramKind, Rules, TimeControl};

/// Nothing is started until a runner polls it.
pub enum GameProcess {
    Referee(Box<RefereeProcess>),
    Engine(Box<EngineProcess>),
}

impl GameProcess {
    /// `None` for a built-in game.
    pub fn new(
        rules: &Rules,
        clock: TimeControl,
        players: &[Name],
        seed: u64,
        options: StartOptions,
    ) -> Option<Self> {
        let program = rules.setup.program()?;
        Some(match program.kind {
            ProgramKind::Referee { .. } => {
                Self::Referee(RefereeProcess::new(program, clock, players, seed, options)?.into())
            }
            ProgramKind::Engine { .. } => {
                Self::Engine(EngineProcess::new(program, clock, players, seed, options)?.into())
            }
        })
    }
}
