//! Checks that a seed gives the same match in a long series, where nobody watches and processes may
//! be reused.

use std::sync::Arc;
use std::time::Duration;

use super::finding::{CheckError, Finding};
use super::game_trial::{GameTrial, players};
use crate::games::{LineupEntry, Reuse, Rules};
use crate::local::{GameSeed, GameSetup, LoadedPrograms, LocalBot, Watched};
use crate::runner::{IdleReferees, StartOptions, rerun};
use crate::uptime::Uptime;

const HOUSE_SERIES_GAMES: u64 = 3;

/// A match that a referee has played, and would play the same way again.
#[derive(Clone, Copy)]
pub struct KnownMatch<'a> {
    pub trial: GameTrial<'a>,
    pub journal: &'a str,
}

/// `earlier` is what a referee that can be reused plays first.
pub async fn check_in_series(
    known: KnownMatch<'_>,
    earlier: KnownMatch<'_>,
) -> Result<(), Finding> {
    let unwatched = StartOptions {
        is_unwatched: true,
        ..StartOptions::default()
    };
    if !known.run_again(unwatched).await.is_same {
        return Err(Finding::new(
            r#"with "frames": false in the opening, the referee played another match"#,
            "leave out only frames, hint, choices, log and secret, and draw nothing random for them",
        ));
    }
    if known.trial.rules.reuse() == Reuse::Nothing {
        return Ok(());
    }
    let idle = IdleReferees::default();
    let reusing = || StartOptions {
        idle: Some(idle.clone()),
        ..StartOptions::default()
    };
    earlier.run_again(reusing()).await;
    let again = known.run_again(reusing()).await;
    if !again.is_same {
        Err(Finding::new(
            "after an earlier match, the referee played this one differently",
            "set up all of a match from its opening, or remove reuse from game.toml",
        ))
    } else if !again.was_reused {
        Err(Finding::new(
            "the referee took no other opening after its `end`",
            "after `end`, print nothing and read the next opening, or remove reuse from game.toml",
        ))
    } else {
        Ok(())
    }
}

/// Plays a short series as `play` does, and each later game again in new processes. It is for house
/// bots that are known to follow their seed when they start afresh.
pub async fn check_house_in_series(rules: Rules) -> Result<(), CheckError> {
    let random_bot = |_| LineupEntry::Command {
        name: None,
        line: "house-random".into(),
    };
    let lineup = (0..rules.seats).map(random_bot).collect();
    let bots = LocalBot::enrol(rules.game, lineup, rules.seats, Duration::ZERO, &|_, _| ()).await?;
    let setup = GameSetup {
        rules,
        watched: Watched::NoGame,
        linger: None,
        save: None,
        warn: Arc::new(|_, _, _| ()),
        uptime: Uptime::start()?,
    };
    let mut loaded = LoadedPrograms::default();
    for seed in 1..=HOUSE_SERIES_GAMES {
        let game_seed = GameSeed { seed, rotation: 0 };
        let in_series = setup.play(&bots, game_seed, false, &mut loaded).await?;
        if seed == 1 {
            continue;
        }
        let mut none_loaded = LoadedPrograms::default();
        let alone = setup.play(&bots, game_seed, false, &mut none_loaded);
        if alone.await?.fingerprint() != in_series.fingerprint() {
            return Err(CheckError::Found(Finding::new(
                format!(
                    "game {seed} of a series of house bots is not the game that its seed gives"
                ),
                "as each match begins, let a house bot start afresh and take its seed from \
                 house_seed in the match file, or remove reuse from game.toml",
            )));
        }
    }
    Ok(())
}

struct RunAgain {
    is_same: bool,
    was_reused: bool,
}

impl KnownMatch<'_> {
    async fn run_again(self, options: StartOptions) -> RunAgain {
        let GameTrial { rules, seed, .. } = self.trial;
        let again = rerun(rules, &players(rules.seats), seed, self.journal, options).await;
        RunAgain {
            is_same: (again.as_ref()).is_ok_and(|again| again.first_difference.is_none()),
            was_reused: again.is_ok_and(|again| again.was_reused),
        }
    }
}
