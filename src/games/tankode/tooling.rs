//! Tankode in `play` and `check`.

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::appearance::Appearance;
use super::lines::BadOrder;
use super::tank::TankOrder;
use super::units::TICKS_PER_SECOND;
use crate::games::TrialMatch;
use crate::games::tooling::{
    Lineup, LineupEntry, Tooling, advice_on_field_count, give_names, names_option,
};

pub const TOOLING: Tooling = Tooling {
    arguments,
    lineup,
    directory_bots: false,
    takes_names: false,
    own_name: |line| Some(line.parse::<Appearance>().ok()?.label),
    has_opening_block: false,
    variety: "leave the arena and the starts to the seed",
    trials: &[
        TrialMatch {
            seat: 0,
            settings: "ticks=1200 arena=plaza",
        },
        TrialMatch {
            seat: 1,
            settings: "ticks=1200 seats=4 arena=pillars",
        },
    ],
    long_match: 12_000,
    diagnose,
    harmless_slips: &[],
};

fn arguments(command: Command) -> Command {
    let option =
        |name: &'static str, short, value| Arg::new(name).long(name).short(short).value_name(value);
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
        .arg(names_option())
        .arg(
            Arg::new("CMD")
                .required(true)
                .num_args(1..)
                .help("A command for each tank, as one string; or house, or house-random"),
        )
        .after_help("Example:\n  matchline play tankode -n 20 ./my-tank house")
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let all = |id| {
        matches
            .get_many::<String>(id)
            .into_iter()
            .flatten()
            .cloned()
    };
    let mut lineup = Lineup {
        contenders: all("CMD")
            .map(|line| LineupEntry::Command { name: None, line })
            .collect(),
        ..Lineup::default()
    };
    give_names(&mut lineup.contenders, matches)?;
    for (id, key) in [("size", "field"), ("obstacle", "obstacles")] {
        let value = all(id)
            .collect::<Vec<_>>()
            .join(";")
            .replace(' ', "")
            .to_ascii_lowercase();
        if !value.is_empty() {
            lineup.settings.set(key, value);
        }
    }
    if let Some(seconds) = matches.get_one::<f64>("time-limit") {
        let ticks = (seconds * f64::from(TICKS_PER_SECOND)).round();
        lineup.settings.set("ticks", ticks);
    }
    Ok(lineup)
}

fn diagnose(prompt: &str, line: &str) -> Option<&'static str> {
    // The first line has no prompt, and its errors need no further advice.
    if prompt.trim().is_empty() {
        return None;
    }
    match line.parse::<TankOrder>().err()? {
        BadOrder::FieldCount(_) => Some(advice_on_field_count(line)),
        BadOrder::BadField(_) if line.replace(", ", " ").parse::<TankOrder>().is_ok() => {
            Some("put only spaces between the fields")
        }
        BadOrder::BadField(_) if line.replace(',', ".").parse::<TankOrder>().is_ok() => {
            Some("write decimals with a point, not a comma: format numbers in the C locale")
        }
        BadOrder::BadField(_) => None,
    }
}
