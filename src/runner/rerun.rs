//! Runs a referee's program again, on the replies of a finished match.

use std::future::poll_fn;

use anyhow::{Context, anyhow, bail};
use matchline_protocol::Name;
use serde_json::{Map, Value};

use super::folder_process::StartOptions;
use super::journal::{Entry, EntryKind};
use super::playback::play_back;
use super::referee_process::{RefereeError, RefereeProcess};
use crate::games::{Outcome, Rules, Table};
use crate::uptime::Uptime;

/// The keys of a step that a referee may leave out when nobody watches.
const KEYS_FOR_PEOPLE: [&str; 5] = ["frames", "hint", "choices", "log", "secret"];

pub struct Rerun {
    /// Absent if the journal ends before the match does.
    pub outcome: Option<Outcome>,
    /// The number, from 1, of the first step that is not the recorded one.
    pub first_difference: Option<usize>,
    /// Whether the process had refereed an earlier match.
    pub was_reused: bool,
}

/// Fails if the referee does, or if it asks for other replies than the journal has.
pub async fn rerun(
    rules: &Rules,
    players: &[Name],
    seed: u64,
    journal: &str,
    options: StartOptions,
) -> anyhow::Result<Rerun> {
    let program = rules.setup.program();
    let program = program.context("a built-in game has no folder; leave out --game")?;
    let is_unwatched = options.is_unwatched;
    let referee = RefereeProcess::new(program, rules.clock, players, seed, options);
    let mut referee = referee.context(
        "an engine goes by its own clock, so it cannot be run again on stored lines; leave out \
         --game",
    )?;
    let uptime = Uptime::start()?;
    let mut table = Table::new(rules, players, seed);
    let mut steps = 0;
    let mut first_difference = None;
    for (line, entry) in journal.split_inclusive('\n').zip(Entry::read_all(journal)) {
        let divergence =
            || anyhow!("after step {steps}, the referee no longer follows the recorded match");
        let Some(Entry {
            kind: EntryKind::Step(recorded),
            ..
        }) = entry
        else {
            play_back(&mut table, line).map_err(|_| divergence())?;
            continue;
        };
        if !table.awaits_step() {
            return Err(divergence());
        }
        steps += 1;
        table.deliver(|_, _| {});
        if let Some(request) = table.take_request() {
            referee.request(&request);
        }
        let taken = poll_fn(|cx| referee.poll_step(cx, uptime.now()))
            .await
            .and_then(|step| match table.step(&step) {
                Ok(_) => Ok(step),
                Err(why) => Err(RefereeError::invalid_step(step, why)),
            });
        match taken {
            Ok(step) if compared(&step, is_unwatched) == compared(recorded, is_unwatched) => {}
            Ok(_) => first_difference = first_difference.or(Some(steps)),
            Err(error) => bail!("at step {steps}, {}", referee.diagnose(error).await),
        }
    }
    let rerun = Rerun {
        outcome: table.outcome().cloned(),
        first_difference,
        was_reused: referee.is_reused(),
    };
    referee.release();
    Ok(rerun)
}

/// The part of a step that must not differ.
fn compared(step: &str, is_unwatched: bool) -> Map<String, Value> {
    let mut step: Map<String, Value> = serde_json::from_str(step).unwrap_or_default();
    step.retain(|key, _| !is_unwatched || !KEYS_FOR_PEOPLE.contains(&key.as_str()));
    step
}
