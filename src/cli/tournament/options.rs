//! The options that `create`, `edit` and `clone` share.

use std::time::Duration;

use anyhow::Context;
use matchline_protocol::{Name, parse_duration};

use super::times::{TypedTime, parse_deadline, parse_start};
use crate::games::Settings;
use crate::tournament::{Format, PlanChanges, Variation};

#[derive(clap::Args)]
pub struct PlanOptions {
    /// How many matches two opponents play when they meet, with the seats alternating [default: 1]
    #[arg(long, value_name = "N")]
    games: Option<u32>,
    /// How many rounds, for swiss, tables and swiss-tables only
    ///
    /// A Swiss has by default as many as a knockout: 3 for 5 to 8 entrants, 4 for 9 to 16, and so
    /// on. swiss-tables has twice as many.
    ///
    /// At tables, a round is one match for each entrant, and the default is 10. There --games only
    /// multiplies: --rounds 5 --games 2 gives everyone 10 matches, and --games 4 alone gives 4.
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// A setting for every match, such as time=5000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Put a setting back to the game's default
    #[arg(long, value_name = "KEY")]
    unset: Vec<String>,
    /// A setting with a list of values, each of which everyone plays equally often
    ///
    /// A pairing plays --games matches with each value. At tables, the values take turns by round.
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Option<Variation>,
    /// How long an entrant may be away before it forfeits [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    wait: Option<Duration>,
    /// An opponent for everyone in a gauntlet: a registered player, house or house-random
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_baseline)]
    baseline: Vec<Name>,
    /// Hold each round after the first until `tournament next`
    #[arg(long, value_name = "yes|no")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    round_at_a_time: Option<bool>,
    /// Start by itself: at 18:00, at "2030-05-01 18:00", in 10m, or never
    #[arg(long, value_name = "TIME", value_parser = parse_start)]
    start_at: Option<TypedTime>,
    /// Play the bots that were handed in, and no connections
    #[arg(long, value_name = "yes|no")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    hosted: Option<bool>,
    /// Take the versions that were handed in by then: 18:00, "2030-05-01 18:00", 10m, or never
    /// [default: the start]
    ///
    /// A time is in this machine's zone, unless it ends in an offset such as -05:00, or in a zone
    /// such as [America/New_York].
    #[arg(long, value_name = "TIME", value_parser = parse_deadline)]
    deadline: Option<TypedTime>,
    /// Draw the seeding from this number and not from the ratings; the same hosted versions then
    /// also play the same deals
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// Changes to a plan that exists.
#[derive(clap::Args)]
pub struct ChangeOptions {
    /// How entrants are paired
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    pub options: PlanOptions,
}

impl PlanOptions {
    /// Says how each time was understood.
    pub fn confirmations(&self) -> Vec<String> {
        let times = [
            ("--deadline", &self.deadline),
            ("--start-at", &self.start_at),
        ];
        times
            .into_iter()
            .filter_map(|(option, time)| time.as_ref()?.confirmation(option))
            .collect()
    }

    pub fn changes(self) -> anyhow::Result<PlanChanges> {
        let wait_ms = self
            .wait
            .map(|wait| wait.as_millis().try_into())
            .transpose()
            .context("--wait is too long")?;
        Ok(PlanChanges {
            games: self.games,
            rounds: self.rounds,
            set: Settings::parse(self.set)?,
            unset: self.unset,
            vary: self.vary,
            wait_ms,
            baselines: Some(self.baseline).filter(|baselines| !baselines.is_empty()),
            round_at_a_time: self.round_at_a_time,
            start: self.start_at.as_ref().map(TypedTime::setting),
            hosted: self.hosted,
            deadline: self.deadline.as_ref().map(TypedTime::setting),
            seed: self.seed,
            ..PlanChanges::default()
        })
    }
}

impl ChangeOptions {
    pub fn changes(self) -> anyhow::Result<PlanChanges> {
        Ok(PlanChanges {
            format: self.format,
            ..self.options.changes()?
        })
    }
}

fn parse_baseline(text: &str) -> anyhow::Result<Name> {
    Ok(text.trim().parse()?)
}
