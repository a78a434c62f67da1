//! Tankode in `play` and `check`.

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::identity::Identity;
use super::units::TICKS_PER_SECOND;
use crate::games::{Contender, Lineup, Workshop};

pub const WORKSHOP: Workshop = Workshop {
    arguments,
    lineup,
    directory_bots: false,
    own_name: |line| Some(line.parse::<Identity>().ok()?.label),
    variety: "leave the arena and the starts to the seed",
    trials: &[(0, "ticks=1200 arena=plaza"), (1, "ticks=1200 seats=4 arena=pillars")],
    long_match: 12_000,
    diagnose: |_, _| None,
    harmless_slips: &[],
};

fn arguments(command: Command) -> Command {
    let option = |name: &'static str, short, value| Arg::new(name).long(name).short(short).value_name(value);
    command
        .mut_arg("games", |games| games.short('n').visible_alias("nbattles"))
        .arg(option("size", 's', "WxH").help("A rectangular field, in place of an arena"))
        .arg(
            option("time-limit", 't', "SECONDS")
                .value_parser(value_parser!(f64))
                .help("The length of a battle, in game time"),
        )
        .arg(
            option("obstacle", 'o', "POLYGONS")
                .action(ArgAction::Append)
                .help("Convex polygons, as x,y,x,y,x,y;x,y,..."),
        )
        .arg(
            Arg::new("CMD")
                .required(true)
                .num_args(1..)
                .help("A command for each tank, as one string; or house, or house-random"),
        )
        .after_help("Example:\n  matchline play tankode -n 20 ./my-tank house")
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let all = |id| matches.get_many::<String>(id).into_iter().flatten().cloned();
    let mut lineup = Lineup {
        contenders: all("CMD").map(|line| Contender::Command { name: None, line }).collect(),
        ..Lineup::default()
    };
    for (id, key) in [("size", "field"), ("obstacle", "obstacles")] {
        let value = all(id).collect::<Vec<_>>().join(";").replace(' ', "").to_ascii_lowercase();
        if !value.is_empty() {
            lineup.settings.set(key, value);
        }
    }
    if let Some(seconds) = matches.get_one::<f64>("time-limit") {
        lineup.settings.set("ticks", (seconds * f64::from(TICKS_PER_SECOND)).round());
    }
    Ok(lineup)
}
