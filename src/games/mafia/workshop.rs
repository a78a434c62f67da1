//! Mafia in `play` and `check`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::games::{Contender, Lineup, Workshop};

pub const WORKSHOP: Workshop = Workshop {
    arguments,
    lineup,
    directory_bots: true,
    own_name: |_| None,
    variety: "leave the roles to the seed",
    trials: &[(0, CAST), (1, CAST), (2, CAST), (3, CAST)],
    long_match: 300,
    diagnose: |_, _| None,
    harmless_slips: &["vote-on-day-0", "dead-target"],
};

const CAST: &str = "rounds=5 days=4 seats=7 roles=mafia,cop,doctor,villager,mafia,villager,villager";

fn arguments(command: Command) -> Command {
    let players = Arg::new("PLAYERS_DIR").required_unless_present("seats").value_parser(value_parser!(PathBuf));
    command
        .arg(players.help("Each subdirectory that has a `run` is a player"))
        .after_help("Example:\n  matchline play mafia examples --seats 7")
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let Some(folder) = matches.get_one::<PathBuf>("PLAYERS_DIR") else { return Ok(Lineup::default()) };
    let entries = folder.read_dir().with_context(|| format!("cannot read the players in {}", folder.display()))?;
    let mut players: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.join("run").is_file()).collect();
    ensure!(
        !players.is_empty(),
        "no subdirectory of {} has a `run`; name the folder that holds the bots' directories",
        folder.display()
    );
    players.sort();
    Ok(Lineup { contenders: players.into_iter().map(Contender::Directory).collect(), ..Lineup::default() })
}
