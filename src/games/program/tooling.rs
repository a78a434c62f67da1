//! What `matchline play` and `matchline check` assume about any game that a program referees.

use anyhow::ensure;
use clap::{Arg, ArgMatches, Command};

use crate::games::{Lineup, LineupEntry, Tooling, TrialMatch};

pub const TOOLING: Tooling = Tooling {
    arguments,
    lineup,
    own_name: |_| None,
    directory_bots: false,
    takes_names: true,
    has_opening_block: false,
    variety: "let the referee draw an opening from the seed, or the bots choose at random among \
              equal moves",
    trials: &[
        TrialMatch {
            seat: 0,
            settings: "",
        },
        TrialMatch {
            seat: 1,
            settings: "",
        },
    ],
    long_match: 1,
    diagnose: |_, _| None,
    harmless_slips: &["late"],
};

fn arguments(command: Command) -> Command {
    let bots = Arg::new("bots")
        .value_name("NAME COMMAND")
        .num_args(1..)
        .required(true)
        .help("A name and a command for each bot; house and house-random are the game's own");
    command.arg(bots)
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let words: Vec<&String> = matches.get_many("bots").into_iter().flatten().collect();
    ensure!(
        words.len().is_multiple_of(2),
        "give a name and a command for each bot, with each command in quotes"
    );
    let contender = |pair: &[&String]| LineupEntry::Command {
        name: Some(pair[0].clone()),
        line: pair[1].clone(),
    };
    Ok(Lineup {
        contenders: words.chunks(2).map(contender).collect(),
        ..Lineup::default()
    })
}
