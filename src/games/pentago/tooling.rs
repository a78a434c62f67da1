//! Pentago in `play` and `check`.

use clap::{Arg, ArgMatches, Command, value_parser};

use super::lines::{BoardReader, Illegal, RawMove};
use crate::games::TrialMatch;
use crate::games::tooling::{Lineup, LineupEntry, Tooling, advice_on_field_count};

pub const TOOLING: Tooling = Tooling {
    arguments,
    lineup,
    directory_bots: false,
    takes_names: true,
    own_name: |_| None,
    has_opening_block: false,
    variety: "add --set opening=4 to start each pair of games from random moves",
    trials: &[
        TrialMatch {
            seat: 0,
            settings: "",
        },
        TrialMatch {
            seat: 1,
            settings: "",
        },
        TrialMatch {
            seat: 0,
            settings: "opening=6",
        },
        TrialMatch {
            seat: 1,
            settings: "opening=8",
        },
    ],
    long_match: 18,
    diagnose,
    harmless_slips: &[],
};

fn arguments(command: Command) -> Command {
    let time = Arg::new("time")
        .short('t')
        .long("time")
        .value_name("MS")
        .value_parser(value_parser!(u64))
        .help("Each player's bank");
    let required = |id: &'static str, help: &'static str| Arg::new(id).required(true).help(help);
    let command_help = "Its command, as one string for the shell; or house, or house-random";
    let example = "Example:\n  matchline play pentago --games 200 New './new --depth 3' Old ./old";
    command
        .arg(time)
        .arg(required("NAME1", "The first player's name"))
        .arg(required("CMD1", command_help))
        .arg(required("NAME2", "The second player's name"))
        .arg(required("CMD2", "Its command"))
        .after_help(example)
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let word = |id| matches.get_one::<String>(id).cloned();
    let contender = |(name, line)| LineupEntry::Command {
        name: word(name),
        line: word(line).unwrap_or_default(),
    };
    let mut lineup = Lineup {
        contenders: [("NAME1", "CMD1"), ("NAME2", "CMD2")].map(contender).into(),
        ..Lineup::default()
    };
    if let Some(time) = matches.get_one::<u64>("time") {
        lineup.settings.set("time", time);
    }
    Ok(lineup)
}

fn diagnose(prompt: &str, line: &str) -> Option<&'static str> {
    let mut reader = BoardReader::default();
    let board = prompt.lines().find_map(|row| reader.read(row))?;
    let Ok(reply) = line.parse::<RawMove>() else {
        if line.split_ascii_whitespace().count() == 4 {
            return Some("print each of the four fields as a whole number, in digits alone");
        }
        return Some(advice_on_field_count(line));
    };
    let mirrored = RawMove {
        x: reply.y,
        y: reply.x,
        ..reply
    };
    match reply.check(board).err()? {
        Illegal::Taken { .. } if mirrored.check(board).is_ok() => Some(
            "x and y may be swapped, since the mirrored cell is free: print the column first, \
             then the row, both from 0",
        ),
        Illegal::Taken { .. } => {
            Some("choose a cell that shows as -; the cell at x y is character x of row y")
        }
        Illegal::OffBoard | Illegal::Quadrant | Illegal::Direction => {
            Some("all four numbers count from 0")
        }
    }
}
