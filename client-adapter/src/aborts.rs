//! What to do when a match is aborted. It is played again, but not without end.

use std::time::Duration;

use anyhow::bail;
use matchline_protocol::Control;

use crate::options::Options;
use crate::output::say;

/// An adapter with a set number of matches stops at this many aborted ones in a row.
const MOST_IN_A_ROW: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct AbortStreak {
    length: u32,
}

impl AbortStreak {
    pub fn end(&mut self) {
        self.length = 0;
    }

    /// Returns the pause before the next try, if one is due, or fails with the cause.
    pub fn add(&mut self, end: &Control, options: &Options) -> anyhow::Result<Option<Duration>> {
        // A tournament limits its own tries, and would take a pause for an absence. Those who
        // challenge a bot decide how often it plays.
        if options.tournament.is_some() || options.accept_challenges {
            return Ok(None);
        }
        self.length += 1;
        let field = |key| end.field(key).unwrap_or_default();
        let cause = format!("{}: {}", field("reason"), field("text"));
        if options.games().is_none() {
            let factor = 2_u32.saturating_pow(self.length - 1);
            let pause = FIRST_PAUSE.saturating_mul(factor).min(LONGEST_PAUSE);
            say(format_args!(
                "the match was aborted ({cause}); trying again in {} s",
                pause.as_secs()
            ));
            return Ok(Some(pause));
        }
        if self.length >= MOST_IN_A_ROW {
            bail!("{MOST_IN_A_ROW} matches in a row were aborted ({cause}); tell the organiser");
        }
        Ok(None)
    }
}
