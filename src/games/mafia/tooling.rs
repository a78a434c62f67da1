//! Mafia in `play` and `check`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::games::tooling::{Lineup, LineupEntry, Tooling, give_names, names_option};
use crate::games::{Level, TrialMatch};

pub const TOOLING: Tooling = Tooling {
    arguments,
    lineup,
    directory_bots: true,
    takes_names: false,
    own_name: |_| None,
    has_opening_block: true,
    variety: "leave the roles to the seed",
    trials: &[
        TrialMatch {
            seat: 0,
            settings: TRIAL_SETTINGS,
        },
        TrialMatch {
            seat: 1,
            settings: TRIAL_SETTINGS,
        },
        TrialMatch {
            seat: 2,
            settings: TRIAL_SETTINGS,
        },
        TrialMatch {
            seat: 3,
            settings: TRIAL_SETTINGS,
        },
    ],
    long_match: 300,
    diagnose: |_, _| None,
    harmless_slips: &["vote-on-day-0", "dead-target"],
};

const TRIAL_SETTINGS: &str =
    "rounds=5 days=4 seats=7 roles=mafia,cop,doctor,villager,mafia,villager,villager";

const EXAMPLES: &str = "\
Examples:
  matchline play mafia examples --seats 7
  matchline play mafia 'python3 examples/mafia.py' house-random --seats 7";

fn arguments(command: Command) -> Command {
    let players = Arg::new("players")
        .value_name("PLAYERS_DIR|CMD")
        .num_args(1..)
        .required_unless_present("seats")
        .value_parser(value_parser!(PathBuf))
        .help(
            "A folder in which each subdirectory that has a `run` is a player, or one such \
             directory; a command that speaks blocks, as one string; or house, or house-random",
        );
    command
        .arg(players)
        .arg(names_option())
        .after_help(EXAMPLES)
}

fn lineup(matches: &ArgMatches) -> anyhow::Result<Lineup> {
    let words: Vec<&PathBuf> = matches.get_many("players").into_iter().flatten().collect();
    let mut contenders = Vec::new();
    for word in &words {
        let line = word.to_string_lossy().into_owned();
        let is_house = Level::from_house_name(line.trim()).is_some();
        let is_alone = words.len() == 1;
        if is_house && !(is_alone && word.is_dir()) {
            contenders.push(LineupEntry::Command { name: None, line });
        } else if word.is_dir() || (is_alone && !could_be_a_command(&line)) {
            contenders.extend(directory_bots(word)?);
        } else {
            contenders.push(LineupEntry::Command {
                name: Some(name_of_command(&line)),
                line,
            });
        }
    }
    give_names(&mut contenders, matches)?;
    Ok(Lineup {
        contenders,
        ..Lineup::default()
    })
}

/// Whether a lone argument may be a command. If not, it is probably a mistyped folder.
fn could_be_a_command(line: &str) -> bool {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = std::env::split_paths(&search_path).chain([PathBuf::new()]);
    let program = format!("{line}{}", std::env::consts::EXE_SUFFIX);
    line.contains(' ')
        || Path::new(line).is_file()
        || folders.any(|folder| folder.join(&program).is_file())
}

/// Names a bot after the first existing file in its command, so that `python3 bots/ann.py` is
/// `ann`. If there is none, the bot is named after its program.
fn name_of_command(line: &str) -> String {
    let mut words = line.split_whitespace().map(Path::new);
    let named_after = words
        .clone()
        .find(|word| word.is_file())
        .or_else(|| words.next());
    named_after
        .and_then(Path::file_stem)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn directory_bots(folder: &Path) -> anyhow::Result<Vec<LineupEntry>> {
    let cannot_read = || format!("cannot read the players in {}", folder.display());
    let is_bot = |path: &Path| path.join("run").is_file();
    let entries = folder.read_dir().with_context(cannot_read)?;
    let mut players: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_bot(path))
        .collect();
    if players.is_empty() && is_bot(folder) {
        let path = folder.canonicalize().with_context(cannot_read)?;
        return Ok(vec![LineupEntry::Directory {
            name: None,
            path,
            folder: None,
        }]);
    }
    ensure!(
        !players.is_empty(),
        "no subdirectory of {} has a `run`; name the folder that holds the bots' directories",
        folder.display()
    );
    players.sort();
    let contender = |path| LineupEntry::Directory {
        name: None,
        path,
        folder: Some(folder.into()),
    };
    Ok(players.into_iter().map(contender).collect())
}
