//! Checks that a referee plays a match the same way in a long series, where nobody watches and its
//! process may be reused.

use super::finding::Finding;
use super::game_trial::{GameTrial, players};
use crate::games::Reuse;
use crate::runner::{IdleReferees, StartOptions, rerun};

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
